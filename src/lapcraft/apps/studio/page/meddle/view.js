/** The Meddle view: one driver to obstruct, carry about and rewire as it drives. */

import { tiles } from "../../../../view/web/js/tiles.js";
import { clock, number } from "../../../../view/web/js/format.js";
import { sendButton, trackPicker } from "../handover.js";
import { addDragging } from "../dragging/tools.js";
import { LiveStage } from "../live/stage.js";
import { command } from "../readouts.js";
import { action, layout, note, row, section } from "../widgets.js";
import { addPathNodes, addRayTips } from "./handles.js";
import { driverSliders } from "./sliders.js";
import { RaysSection } from "./rays.js";
import { Readings } from "./readings.js";
import { reflexesSection } from "./reflexes.js";
import { addDashboard, onFocus, saveButton, undoButton } from "./tuning.js";
import { weightsSection } from "./weights.js";

/** @import { App } from "../app.js" */
/** @import { Room } from "./messages.js" */

const FASTEST = 16;

/**
 * @param {Room} room
 * @param {App} app
 */
export function mount(room, app) {
  const stage = new LiveStage(room, { fastest: FASTEST, show: { marks: false } });
  const [rays, readings] = [new RaysSection(room), new Readings()];
  const [reflexes, weights] = [reflexesSection(room), weightsSection(room)];
  const figures = tiles({ last: "Last lap", best: "Best lap", contacts: "Bumps" });
  const dragger = addDragging(stage);
  addPathNodes(stage, dragger, room);
  addRayTips(stage, dragger, rays);
  addDashboard(stage);
  stage.hud.append(figures.element);

  onFocus(stage, (focus) => {
    for (const part of [rays, reflexes, weights]) part.light(focus);
    readings.show(rays.handled);
    figures.set({ contacts: number(focus.contacts) });
    stage.repaint();
  });
  room.on("laps", ([laps]) => {
    const [last, best] = [laps?.recentS.at(-1), laps?.bestS].map((s) => (s ? clock(s) : "–"));
    figures.set({ last, best });
  });

  const challenge = sendButton(app, room, "drive", { label: "Race against it" });
  const race = command();
  room.on("command", (text) => {
    race.set(text ?? "");
    race.element.hidden = !text;
  });

  const pathHelp = note("Drag a large blue node to move its path.");
  const tuning = section("Tuning", driverSliders(room), pathHelp);

  const view = layout(
    stage,
    section(
      "Who and where",
      pickers(room, app),
      row(
        undoButton(room),
        action("To the start", () => room.ask("start_again")),
      ),
      note("Drag the car or a box, even as it drives."),
    ),
    reflexes,
    weights,
    rays,
    tuning,
    readings,
    section("Keep it", row(saveButton(room), challenge), race),
  );
  room.on("driver", ({ kind }) => {
    // A waypoint driver's sliders are all that it decides by, so they come before its rays.
    pathHelp.hidden = kind !== "waypoint";
    const [first, second] = pathHelp.hidden ? [rays.element, tuning] : [tuning, rays.element];
    if (first.nextElementSibling !== second) first.after(second);
  });
  return view;
}

/**
 * @param {Room} room
 * @param {App} app
 */
function pickers(room, app) {
  const show = () => driver.set(room.latest("choice")?.driver ?? "");
  const driver = app.library.picker("drivers", {
    label: "Driver",
    change: (name) => room.ask("use", { driver: name }).catch(show),
  });
  room.on("choice", show);
  return row(
    driver,
    trackPicker(app, room, (track) => room.ask("use", { track })),
  );
}
