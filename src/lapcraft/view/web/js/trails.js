/** A tapering ribbon behind each car, in its colour, which shows its line and its speed. */

import { shownLength } from "./crowd.js";

/** @import { Context } from "./canvas.js" */
/** @import { LiveCar } from "./live-car.js" */

const LASTS_S = 1;
const EVERY_S = 0.08;
/** More would only hide the road. */
const MOST = 64;

export class Trails {
  /** @type {WeakMap<LiveCar, {x: number, y: number, heading: number}[]>} newest first */
  #points = new WeakMap();
  #sinceS = 0;

  /**
   * @param {LiveCar[]} cars as a frame has just placed them
   * @param {number} stepS since the frame before; 0 if the two cannot be joined
   */
  lay(cars, stepS) {
    this.#sinceS += stepS;
    const due = this.#sinceS >= EVERY_S;
    const kept = Math.floor(LASTS_S / this.#sinceS) - 1;
    if (due) this.#sinceS = 0;
    for (const car of cars) {
      if (!car.drove || !stepS) this.#points.delete(car);
      else if (due) {
        const earlier = this.#points.get(car)?.slice(0, kept) ?? [];
        this.#points.set(car, [{ ...car.from }, ...earlier]);
      }
    }
  }

  /**
   * @param {Context} context
   * @param {LiveCar[]} cars
   * @param {number} total how many there are, in view or not
   * @param {number} pixel
   */
  draw(context, cars, total, pixel) {
    const every = Math.ceil(total / MOST);
    context.globalAlpha = 0.4;
    for (const car of cars) {
      const behind = car.index % every === 0 && this.#points.get(car);
      if (!behind) continue;
      const points = [car, ...behind];
      const halfM = (0.3 * car.widthM * shownLength(car, pixel)) / car.lengthM;
      const last = points.length - 1;
      context.beginPath();
      for (let corner = -last; corner <= last; corner++) {
        const { x, y, heading } = points[last - Math.abs(corner)];
        const asideM = (halfM * corner) / last;
        context.lineTo(x - asideM * Math.sin(heading), y + asideM * Math.cos(heading));
      }
      context.fillStyle = car.colour;
      context.fill();
    }
    context.globalAlpha = 1;
  }
}
