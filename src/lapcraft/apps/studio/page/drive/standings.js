/** Each car's place and lap times. Rows keep their order, so that a button stays under the finger. */

import { button, element, icon, setText } from "../../../../view/web/js/dom.js";
import { clock } from "../../../../view/web/js/format.js";
import { ICONS } from "../icons.js";
import { table } from "../readouts.js";

/** @import { LiveCar } from "../../../../view/web/js/live-car.js" */
/** @import { LiveStage } from "../live/stage.js" */
/** @import { DriveLink } from "./view.js" */

/**
 * @param {LiveCar} car
 * @param {LiveCar[]} cars
 * @returns from 1
 */
export function placeOf(car, cars) {
  const ahead = (/** @type {LiveCar} */ other) =>
    (other.progressM - car.progressM || car.index - other.index) > 0;
  return 1 + cars.filter(ahead).length;
}

/**
 * @param {DriveLink} room
 * @param {LiveCar} car
 */
export function lapsOf(room, car) {
  const laps = room.latest("laps")?.find((each) => each.car === car.index);
  const text = (/** @type {number | undefined} */ seconds) => (seconds ? clock(seconds) : "–");
  return { count: laps?.count ?? 0, last: text(laps?.recentS.at(-1)), best: text(laps?.bestS) };
}

/**
 * @param {LiveStage} stage
 * @param {DriveLink} room
 */
export function standings(stage, room) {
  const list = table("Standings", ["Place and driver", "Last", "Best", ""], "");
  list.element.classList.add("standings");
  /** @type {LiveCar[]} */
  let listed = [];
  /** @type {Text[][]} */
  let cells = [];

  const rowOf = (/** @type {LiveCar} */ car) => {
    const remove = () => room.tell("remove_rival", { car: car.index });
    const label = element("span", { title: car.label }, car.label);
    const [place, ...times] = cells[car.index];
    const badge = element("b", {}, place);
    badge.style.background = car.colour;
    return [
      element("span", { class: "driver" }, badge, label),
      ...times,
      car === stage.player ? "" : button(`Remove ${car.label}`, icon(ICONS.close), remove),
    ];
  };
  stage.onFrame(() => {
    if (stage.cars !== listed) {
      listed = stage.cars;
      cells = listed.map(() => [new Text(), new Text(), new Text()]);
      list.set(listed.map(rowOf));
    }
    for (const car of listed) {
      const { last, best } = lapsOf(room, car);
      const texts = [`${placeOf(car, listed)}`, last, best];
      cells[car.index].forEach((cell, at) => setText(cell, texts[at]));
    }
  });
  return list;
}
