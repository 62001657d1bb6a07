/** The marks that sliding and hard-braking tyres leave, which fade as the cars drive on. */

import { stroke } from "./canvas.js";

/** @import { Context } from "./canvas.js" */
/** @import { LiveCar } from "./live-car.js" */

/** Marks are kept in a few paths, each of which fades as one. */
const BATCHES = 10;
const BATCH_S = 0.8;
const MOST_IN_A_BATCH = 160;
const SLIDING_RAD = 0.1;
const BRAKING = -0.6;
const SLOWEST_LENGTHS_PER_S = 1.2;
/** In car lengths. Shorter pieces would look no smoother. */
const SHORTEST = 0.35;

/** @typedef {[number, number, number, number]} Tyres x and y of the left rear, then of the right */

export class Skids {
  /** @type {{path: Path2D, level: number, count: number, bornS: number}[]} */
  #batches = [];
  /** @type {WeakMap<LiveCar, Tyres>} where the mark of each car that is skidding has got to */
  #ends = new WeakMap();
  #clockS = 0;
  #widthM = 0;

  /**
   * @param {LiveCar[]} cars as a frame has just placed them
   * @param {number} stepS since the frame before; 0 if the two cannot be joined
   */
  lay(cars, stepS) {
    this.#clockS += stepS;
    this.#batches = this.#batches.filter(({ bornS }) => this.#clockS - bornS < BATCHES * BATCH_S);
    for (const car of cars) {
      if (!stepS || !car.drove || !isSkidding(car)) this.#ends.delete(car);
      else this.#extend(car);
    }
  }

  /**
   * @param {Context} context
   * @param {(level: number) => boolean} has
   * @param {number} pixel
   */
  draw(context, has, pixel) {
    for (const { path, level, bornS } of this.#batches) {
      if (!has(level)) continue;
      context.globalAlpha = 0.42 * (1 - (this.#clockS - bornS) / (BATCHES * BATCH_S));
      stroke(context, path, "#07090c", Math.max(this.#widthM / 7, pixel));
    }
    context.globalAlpha = 1;
  }

  /** @param {LiveCar} car */
  #extend(car) {
    const [from, to] = [this.#ends.get(car), rearTyres(car)];
    if (from && Math.hypot(to[0] - from[0], to[1] - from[1]) < SHORTEST * car.lengthM) return;
    this.#ends.set(car, to);
    if (!from) return;
    let batch = this.#batches.findLast(({ level }) => level === car.level);
    if (!batch || this.#clockS - batch.bornS > BATCH_S) {
      batch = { path: new Path2D(), level: car.level, count: 0, bornS: this.#clockS };
      this.#batches.push(batch);
    }
    if (batch.count++ >= MOST_IN_A_BATCH) return;
    this.#widthM = car.widthM;
    for (const tyre of [0, 2]) {
      batch.path.moveTo(from[tyre], from[tyre + 1]);
      batch.path.lineTo(to[tyre], to[tyre + 1]);
    }
  }
}

/** @param {LiveCar} car */
function isSkidding({ speedMps, sidewaysMps, pedal, lengthM }) {
  if (speedMps < SLOWEST_LENGTHS_PER_S * lengthM) return false;
  return Math.abs(sidewaysMps) > SLIDING_RAD * speedMps || pedal < BRAKING;
}

/**
 * @param {LiveCar} car
 * @returns {Tyres}
 */
function rearTyres({ x, y, heading, lengthM, widthM }) {
  const [cosine, sine] = [Math.cos(heading), Math.sin(heading)];
  const [axleX, axleY] = [x - 0.29 * lengthM * cosine, y - 0.29 * lengthM * sine];
  const [leftX, leftY] = [-0.42 * widthM * sine, 0.42 * widthM * cosine];
  return [axleX + leftX, axleY + leftY, axleX - leftX, axleY - leftY];
}
