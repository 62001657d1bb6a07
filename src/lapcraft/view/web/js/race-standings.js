/** The running order of an exported page's field, with each car's best lap or its final time. */

import { element, setText, swatch } from "./dom.js";
import { clock } from "./format.js";

/** @import { LiveCar } from "./live-car.js" */
/** @import { RaceStage } from "./race-stage.js" */
/** @import { Race } from "./race.js" */

/**
 * @param {Race} race
 * @param {RaceStage} stage
 */
export function raceStandings(race, stage) {
  const list = element("ol", { class: "race-standings", "aria-label": "Standings" });
  /** @type {LiveCar[]} */
  let listed = [];

  const rowOf = (/** @type {LiveCar} */ car, /** @type {number} */ at) => {
    const parts = [`${at + 1}`, swatch(car.colour), car.label, ""];
    const cells = parts.map((part) => element("span", {}, part));
    return element("li", car === stage.player ? { "aria-current": "true" } : {}, ...cells);
  };
  function show() {
    const { racers, order, drivers } = race;
    list.hidden = drivers.length < 2;
    list.classList.toggle("running", !race.player?.finished);
    const cars = order.map((racer) => stage.cars[racers.indexOf(racer)]);
    if (cars.some((car, at) => car !== listed[at])) list.replaceChildren(...cars.map(rowOf));
    listed = cars;
    for (const [at, { finished, lapBeganS, lapsS }] of order.entries()) {
      const best = lapsS.length ? clock(Math.min(...lapsS)) : "–";
      setText(list.children[at].children[3], finished ? `⚑ ${clock(lapBeganS)}` : best);
    }
  }
  return { element: list, show };
}
