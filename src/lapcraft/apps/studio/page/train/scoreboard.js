/** How far the training has got, in figures large enough for a projector. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { number } from "../../../../view/web/js/format.js";
import { tiles } from "../../../../view/web/js/tiles.js";
import { note } from "../widgets.js";

/** @import { LiveStage } from "../live/stage.js" */
/** @import { Room } from "./messages.js" */

/**
 * @param {Room} room
 * @param {LiveStage} stage
 */
export function scoreboard(room, stage) {
  const figures = tiles({
    generation: "Generation",
    best: "Best lap",
    driving: "Driving",
    lap: "This lap",
  });
  const showing = note("");
  room.on("progress", ({ generation, bestLapS, ...rest }) => {
    figures.set({ generation: number(generation), best: seconds(bestLapS, 2) });
    setText(showing, rest.showing);
  });
  stage.onFrame(({ cars, lapTimeS }) => {
    const driving = stage.cars.filter((car) => car.ending === "driving").length;
    figures.set({ driving: `${driving}/${cars}`, lap: seconds(lapTimeS < 0 ? null : lapTimeS, 1) });
  });
  const name = { class: "scoreboard", "aria-label": "Progress" };
  return element("section", name, figures.element, showing);
}

/** @type {(value: number | null, decimals: number) => string} */
function seconds(value, decimals) {
  return value === null ? "–" : `${number(value, decimals - Number(value >= 100))} s`;
}
