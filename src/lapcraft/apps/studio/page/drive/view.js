/** Drive: race a field of aces or any drivers, record yourself, and teach three models to do the same. */

import { number } from "../../../../view/web/js/format.js";
import { trackPicker } from "../handover.js";
import { addDragging } from "../dragging/tools.js";
import { ICONS } from "../icons.js";
import { LiveStage } from "../live/stage.js";
import { action, folded, layout, row, section, segments, slider, toggle } from "../widgets.js";
import { aceControls } from "./aces.js";
import { addCockpit } from "./cockpit.js";
import { listenToGamepads } from "../../../../view/web/js/gamepad.js";
import { Controls } from "../../../../view/web/js/controls.js";
import { listenToKeys } from "../../../../view/web/js/keyboard.js";
import { latencySection } from "./latency.js";
import { standings } from "./standings.js";
import { teachSection } from "./teach.js";

/** @import { App } from "../app.js" */
/** @import { RoomLink } from "../room-link.js" */
/** @import { Commands, Topics } from "./messages.js" */
/** @typedef {RoomLink<Topics, Commands>} DriveLink */

/**
 * @param {DriveLink} room
 * @param {App} app
 */
export function mount(room, app) {
  const stage = new LiveStage(room, { fastest: 8, show: { states: false } });
  const controls = new Controls((input) => room.tell("steer", input));
  const player = {
    active: () => app.current === room.name && stage.player !== null,
    rescue: () => room.tell("rescue"),
  };
  listenToKeys(controls, player, addDragging(stage));
  listenToGamepads(controls, player);
  addEventListener("blur", () => controls.letGo());
  document.addEventListener("visibilitychange", () => controls.letGo());
  addCockpit(stage, room, controls);

  // The player needs a near, clear view. Rays show what a model sees, so they are on as it learns.
  let driving = /** @type {boolean | null} */ (null);
  const aim = () => {
    const race = room.latest("race");
    if (race && race.driving !== driving) stage.follow((driving = race.driving));
    stage.show.rays = !driving || Boolean(room.latest("recording")?.on);
    stage.repaint();
  };
  room.on("race", aim);
  room.on("recording", aim);

  const sections = [
    raceSection(stage, room, app),
    teachSection(room, app),
    latencySection(room),
    kartSection(room),
  ];
  return { element: layout(stage, ...sections), hidden: () => controls.letGo() };
}

/**
 * @param {LiveStage} stage
 * @param {DriveLink} room
 * @param {App} app
 */
function raceSection(stage, room, app) {
  const track = trackPicker(app, room, (name) =>
    room.ask("set_track", { track: name, driving: room.latest("race")?.driving }),
  );
  const role = segments({
    label: "Your part",
    choices: ["Drive", "Watch"],
    change: (part) => room.ask("set_race", { driving: part === "Drive" }).finally(show),
  });
  const show = () => {
    const race = room.latest("race");
    if (race) role.set(race.driving ? "Drive" : "Watch");
  };
  room.on("race", show);
  const rival = app.library.picker("drivers", { label: "Rival" });
  return section(
    "Race",
    row(
      track,
      action("Start again", () => room.ask("restart"), { icon: ICONS.again }),
    ),
    role,
    aceControls(room),
    standings(stage, room),
    row(
      rival,
      action("Add", () => room.ask("add_rival", { driver: rival.value }), { icon: ICONS.plus }),
    ),
  );
}

/** @param {DriveLink} room */
function kartSection(room) {
  let usualMps = 0;
  const power = slider({
    label: "Top speed",
    min: 0.5,
    max: 2,
    step: 0.05,
    value: 1,
    format: (share) => `${number(3.6 * share * usualMps, usualMps < 5 ? 1 : 0)} km/h`,
    change: (share) => room.ask("set_race", { power: share }),
  });
  const solid = toggle({
    label: "Cars collide",
    change: (on) => room.ask("set_race", { solid: on }),
  });
  room.on("race", (race) => {
    usualMps = race.topSpeedMps / race.power;
    power.set(race.power);
    solid.set(race.solid);
  });
  return folded("Your kart", power, solid);
}
