/** A short burst where a car hits something. */

import { stroke } from "./canvas.js";
import { SMALLEST_CAR_PX } from "./cars.js";
import { reducedMotion } from "./theme.js";

/** @import { Context } from "./canvas.js" */
/** @import { LiveCar } from "./live-car.js" */

const LIFE_MS = 550;
const MOST = 24;
const SPARKS = 9;

export class Sparks {
  /** @type {{car: LiveCar, x: number, y: number, turn: number, bornMs: number}[]} */
  #bursts = [];

  get flying() {
    return this.#bursts.length > 0;
  }

  /**
   * @param {LiveCar[]} cars as a frame has just placed them
   * @param {number} nowMs
   */
  strike(cars, nowMs) {
    if (reducedMotion.matches) return;
    for (const car of cars) {
      if (!car.struck || this.#bursts.length >= MOST) continue;
      this.#bursts.push({ car, x: car.x, y: car.y, turn: car.heading + car.index, bornMs: nowMs });
    }
  }

  /**
   * @param {Context} context
   * @param {number} nowMs
   * @param {number} pixel
   */
  draw(context, nowMs, pixel) {
    this.#bursts = this.#bursts.filter(({ bornMs }) => nowMs - bornMs < LIFE_MS);
    context.save();
    context.lineCap = "round";
    for (const { car, x, y, turn, bornMs } of this.#bursts) {
      const left = 1 - (nowMs - bornMs) / LIFE_MS;
      const size = Math.max(car.lengthM, SMALLEST_CAR_PX * pixel);
      const path = new Path2D();
      for (let spark = 0; spark < SPARKS; spark++) {
        const angle = turn + (2 * Math.PI * spark) / SPARKS;
        const reach = size * (spark % 2 ? 0.85 : 1.2);
        const [tail, tip] = [2, 4].map((power) => reach * (1 - 0.7 * left ** power));
        path.moveTo(x + tail * Math.cos(angle), y + tail * Math.sin(angle));
        path.lineTo(x + tip * Math.cos(angle), y + tip * Math.sin(angle));
      }
      context.globalAlpha = Math.min(2 * left, 1);
      stroke(context, path, car.colour, Math.max(size / 16, 1.5 * pixel));
    }
    context.restore();
  }
}
