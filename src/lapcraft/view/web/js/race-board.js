/** What an exported page says over the map: the stopwatch, standings, remarks and the result. */

import { element, setText } from "./dom.js";
import { clock, number } from "./format.js";
import { raceStandings } from "./race-standings.js";
import { tiles } from "./tiles.js";

/** @import { RaceStage } from "./race-stage.js" */
/** @import { Race } from "./race.js" */
/** @import { Racer } from "./racer.js" */

const REMARK_MS = 4000;
/** @type {Record<number, string>} */
const SUFFIXES = { 2: "nd", 3: "rd" };
const HINT = "Press the road to drop a box, and press a box to take it away.";

/**
 * @param {Race} race
 * @param {RaceStage} stage
 * @param {() => void} raceAgain
 */
export function raceBoard(race, stage, raceAgain) {
  const gauges = tiles({ place: "Place", lap: "Lap", time: "Time", best: "Best", speed: "km/h" });
  const place = /** @type {HTMLElement} */ (gauges.element.firstChild);
  const remark = element("p", { class: "remark", role: "status" }, HINT);
  const standings = raceStandings(race, stage);
  const [verdict, times] = [element("h2"), element("p")];
  const again = element("button", { type: "button", class: "worded main" }, "Race again");
  again.addEventListener("click", raceAgain);
  const result = element("div", { class: "start-prompt result", role: "status" });
  result.append(verdict, times, again);

  let [timer, watchedBestS] = [0, Infinity];
  /** @type {WeakMap<Racer, {laps: number, placings: number}>} */
  const told = new WeakMap();
  const say = (/** @type {string} */ text) => {
    setText(remark, text);
    clearTimeout(timer);
    timer = setTimeout(() => setText(remark, ""), REMARK_MS);
  };
  const nameOf = (/** @type {Racer} */ racer) => stage.cars[race.racers.indexOf(racer)].label;

  /** @param {Racer} racer */
  function remarkOn(racer) {
    const [{ lapsS, placings }, before] = [racer, told.get(racer)];
    told.set(racer, { laps: lapsS.length, placings });
    const timed = racer === race.player || race.drivers.length === 1;
    if (before && timed && lapsS.length > before.laps) {
      say(`${nameOf(racer)}: ${clock(lapsS[lapsS.length - 1])}`);
    } else if (before && placings > before.placings && racer !== race.player) {
      say(`${nameOf(racer)} was stuck, and has been put back.`);
    }
  }

  function show() {
    const { driver, player, order, laps, timeS, data } = race;
    const racer = player ?? driver;
    const { lapsS, finished, lapBeganS, car } = racer;
    const bestS = Math.min(...lapsS, player ? Infinity : watchedBestS);
    if (!player) watchedBestS = bestS;
    place.hidden = !player;
    gauges.set({
      place: `${order.indexOf(racer) + 1}/${order.length}`,
      lap: `${Math.min(lapsS.length + 1, laps)}${player ? `/${laps}` : ""}`,
      time: clock(finished ? lapsS[lapsS.length - 1] : timeS - lapBeganS, 1),
      best: bestS < Infinity ? clock(bestS) : "–",
      speed: number(finished ? 0 : 3.6 * Math.abs(car.speedMps), data.car.lengthM < 1 ? 1 : 0),
    });
    race.racers.forEach(remarkOn);
    standings.show();

    result.hidden = !player?.finished;
    if (result.hidden) return;
    const total = (/** @type {Racer} */ each) =>
      `${nameOf(each)}: ${each.finished ? clock(each.lapBeganS) : "still driving"}`;
    const [rank, several] = [order.indexOf(racer) + 1, order.length > 2];
    const lost = several ? `You came ${rank}${SUFFIXES[rank] ?? "th"}` : "The driver won";
    setText(verdict, rank === 1 ? "You won!" : lost);
    setText(times, (several ? [racer] : order).map(total).join("\n"));
  }

  const hud = element("div", { class: "live-hud" }, gauges.element, standings.element, remark);
  return { elements: [hud, result], say, show };
}
