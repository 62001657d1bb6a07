/** What the Meddle and Traffic views share: both change drivers as they drive. */

import { Dashboard } from "../../../../view/web/js/dashboard.js";
import { STATES } from "../../../../view/web/js/states.js";
import { ICONS } from "../icons.js";
import { toast } from "../toast.js";
import { action } from "../widgets.js";

/** @import { LiveStage } from "../live/stage.js" */
/** @import { RoomLink } from "../room-link.js" */
/** @import { Commands, Topics } from "./messages.js" */
/** @typedef {RoomLink<Omit<Topics, "choice" | "command">, Omit<Commands, "use" | "send">>} TuningRoom */
/** @typedef {ReturnType<typeof focusOf>} Focus */

/**
 * Calls `listener` with the car in focus, at most once for each picture that is drawn.
 * @param {LiveStage} stage
 * @param {(focus: Focus) => void} listener
 */
export function onFocus(stage, listener) {
  let waiting = false;
  stage.onFrame(() => {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      if (stage.frame) listener(focusOf(stage.frame, stage.cars[stage.frame.focus]));
    });
  });
}

/**
 * @param {import("../live/frame.js").Frame} frame
 * @param {import("../../../../view/web/js/live-car.js").LiveCar} car
 */
function focusOf({ rays, activations, lapTimeS }, { speedMps, steering, pedal, state, contacts }) {
  const degrees = (/** @type {number} */ angle) =>
    (Math.atan2(Math.sin(angle), Math.cos(angle)) * 180) / Math.PI;
  return {
    ...{ activations, lapTimeS, speedMps, steering, pedal, contacts },
    doing: STATES[state] ?? null,
    rays: rays.map((ray) => ({ ...ray, angleDeg: degrees(ray.angle) })),
  };
}

/**
 * The speed and controls of the car in focus, over the stage.
 * @param {LiveStage} stage
 */
export function addDashboard(stage) {
  const dashboard = new Dashboard();
  stage.hud.append(dashboard.element);
  onFocus(stage, (focus) => {
    dashboard.show(focus, focus.lapTimeS < 0 ? "Out lap" : "Lap", focus.lapTimeS);
  });
}

/** @param {TuningRoom} room */
export function undoButton(room) {
  const undo = action("Undo changes", () => room.ask("revert"), { icon: ICONS.again });
  room.on("driver", ({ changed }) => (undo.disabled = !changed));
  return undo;
}

/** @param {TuningRoom} room */
export function saveButton(room) {
  const save = action("Save driver", async () => toast(`Saved as ${await room.ask("save")}.`), {
    icon: ICONS.keep,
  });
  room.on("driver", ({ car }) => (save.disabled = car === null));
  return save;
}
