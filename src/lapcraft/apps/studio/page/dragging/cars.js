/** Picking a car up, and dropping it elsewhere. */

import { shownLength } from "../../../../view/web/js/crowd.js";
import { plainKey, plus } from "../input.js";

/** @import { Point } from "../../../../view/web/js/camera.js" */
/** @import { LiveCar } from "../../../../view/web/js/live-car.js" */
/** @import { LiveStage } from "../live/stage.js" */
/** @import { Grip, Dragger } from "./dragger.js" */

/**
 * @param {LiveStage} stage
 * @param {Dragger} dragger
 */
export function liftCars(stage, dragger) {
  dragger.finders.push((at) => {
    const car = stage.carAt(at);
    return car && grip(stage, car);
  });
  stage.addTool({
    key(event) {
      if (plainKey(event) !== "p" || !stage.focus) return false;
      const carrying = stage.focus.ending === "lifted";
      const hint = "The arrow keys carry the car, T turns it, and Enter drops it.";
      dragger.take(carrying ? null : { ...grip(stage, stage.focus), hint });
      dragger.grip?.pressed?.();
      dragger.grip?.shift([0, 0]);
      return true;
    },
  });
}

/**
 * A press selects the car, which drives on until it is really dragged.
 * @param {LiveStage} stage
 * @param {LiveCar} car
 * @returns {Grip}
 */
function grip(stage, car) {
  /** @type {Point} */
  const from = [car.x, car.y];
  /** @type {Point | null} */
  let to = null;
  /** @type {number | null} with none, it lands facing along the road */
  let heading = null;
  const pose = (/** @type {Point} */ [x, y]) => ({ car: car.index, x, y, heading });
  const there = () => stage.cars[car.index] === car;
  return {
    ring: () =>
      there() ? { at: [car.x, car.y], radiusM: 0.6 * shownLength(car, stage.pixel) } : null,
    pressed: () => stage.select(car),
    shift(by) {
      stage.room.stream("lift_car", pose((to = plus(from, by))));
    },
    turn(angle) {
      heading = ((heading ?? car.heading) + angle) % (2 * Math.PI);
      stage.room.stream("lift_car", pose((to ??= from)));
    },
    letGo() {
      if (to && there()) stage.room.ask("drop_car", pose(to));
      if (to && stage.player) stage.select(null);
    },
  };
}
