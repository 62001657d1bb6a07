/** What is laid over the map: the stopwatch, the recording light, how to start, and the pads. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { clock, number } from "../../../../view/web/js/format.js";
import { startPrompt } from "../../../../view/web/js/start-prompt.js";
import { tiles } from "../../../../view/web/js/tiles.js";
import { pads } from "../../../../view/web/js/pads.js";
import { lapsOf, placeOf } from "./standings.js";

/** @import { LiveStage } from "../live/stage.js" */
/** @import { Controls } from "../../../../view/web/js/controls.js" */
/** @import { DriveLink } from "./view.js" */

/**
 * @param {LiveStage} stage
 * @param {DriveLink} room
 * @param {Controls} controls
 */
export function addCockpit(stage, room, controls) {
  const gauges = tiles({ place: "Place", lap: "Lap", time: "Time", best: "Best", speed: "km/h" });
  const light = element("p", { class: "recording-light", hidden: "" });
  const [touch, prompt] = [pads(controls), startPrompt()];
  stage.element.classList.add("cockpit");
  stage.hud.append(gauges.element, light);
  stage.element.append(prompt, touch.element);

  new ResizeObserver(() => {
    const { offsetHeight, offsetTop } = touch.element;
    stage.coveredPx = offsetHeight && stage.element.offsetHeight - offsetTop;
    stage.repaint();
  }).observe(touch.element);

  stage.onFrame(({ lapTimeS }) => {
    const { focus, player, cars } = stage;
    if (!focus) return;
    const [{ count, best }, kmh] = [lapsOf(room, focus), 3.6 * Math.abs(focus.speedMps)];
    gauges.set({
      place: `${placeOf(focus, cars)}/${cars.length}`,
      lap: `${count + 1}`,
      time: lapTimeS < 0 ? "–" : clock(lapTimeS, 1),
      best,
      speed: number(kmh, focus.lengthM < 1 ? 1 : 0),
    });
    if (player) touch.show(player);
  });
  room.on("recording", ({ on, seconds, correcting }) => {
    const watching = Boolean(correcting && !correcting.taken);
    light.hidden = !on;
    light.classList.toggle("watching", watching);
    if (watching) setText(light, `The ${correcting?.pupil} model drives. Steer to take the wheel.`);
    else setText(light, correcting ? "You have the wheel" : `Recording ${seconds} s`);
  });
  const showParts = () => {
    const driving = room.latest("race")?.driving ?? false;
    touch.element.hidden = !driving;
    prompt.hidden = !driving || (room.latest("clock")?.playing ?? true);
  };
  room.on("race", showParts);
  room.on("clock", showParts);
  showParts();
}
