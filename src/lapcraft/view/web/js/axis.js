/** A chart's axis: where a value lies along it, and the round values to mark. */

import { number } from "./format.js";
import { roundStep } from "./maths.js";

/** @typedef {{value: number, label: string}} Tick */

export class Axis {
  #warp;

  /**
   * @param {[number, number]} range of values, which is widened if it is a single one
   * @param {[number, number]} pixels where the range's ends are drawn
   * @param {{logarithmic?: boolean, whole?: boolean}} [options] `whole` marks only whole numbers
   */
  constructor([low, high], [start, end], { logarithmic = false, whole = false } = {}) {
    const slack = high - low > 1e-9 ? 0 : 1;
    this.logarithmic = logarithmic && low > 0 && !slack;
    this.whole = whole;
    this.low = low - slack;
    this.high = high + slack;
    this.start = start;
    this.end = end;
    this.#warp = this.logarithmic ? Math.log : (/** @type {number} */ value) => value;
  }

  /** @param {number} value */
  toPixel(value) {
    const [low, high] = [this.#warp(this.low), this.#warp(this.high)];
    return this.start + ((this.#warp(value) - low) / (high - low)) * (this.end - this.start);
  }

  /**
   * @param {number} spacing the fewest pixels between ticks
   * @returns {Tick[]}
   */
  ticks(spacing) {
    const room = Math.max(Math.abs(this.end - this.start) / spacing, 2);
    if (this.logarithmic) {
      const decades = Math.log10(this.high / this.low);
      const factors = room / decades > 3 ? [1, 2, 5] : [1];
      return Array.from({ length: Math.floor(Math.log10(this.high)) + 1 }, (_, power) => power)
        .flatMap((power) => factors.map((factor) => factor * 10 ** power))
        .filter((value) => value >= this.low && value <= this.high)
        .map((value) => ({ value, label: number(value) }));
    }
    const step = Math.max(roundStep((this.high - this.low) / room), Number(this.whole));
    const decimals = Math.max(0, -Math.floor(Math.log10(step)));
    const first = Math.ceil(this.low / step);
    return Array.from({ length: Math.floor(this.high / step) - first + 1 }, (_, index) => {
      const value = (first + index) * step;
      return { value, label: number(value, decimals) };
    });
  }
}
