/** A track's walls, as a car meets them: those that are near, and how far a ray goes. */

/** @typedef {Record<"x0" | "y0" | "x1" | "y1" | "level", Float64Array>} Segments */

const EVERY_LEVEL = -1;
/** Neighbours in the list are neighbours on the track, so a circle round this many is small. */
const IN_A_CHUNK = 16;
/** As a share of its length, at each end, so that no ray slips between two that meet. */
const OVERLAP = 1e-9;

export class Walls {
  #all;
  /** @type {{first: number, stop: number, x: number, y: number, radiusM: number}[]} */
  #chunks = [];

  /** @param {Segments} segments */
  constructor(segments) {
    const { x0, y0, x1, y1 } = (this.#all = segments);
    for (let first = 0; first < x0.length; first += IN_A_CHUNK) {
      const stop = Math.min(first + IN_A_CHUNK, x0.length);
      const [x, y] = [x0[(first + stop) >> 1], y0[(first + stop) >> 1]];
      let radiusM = 0;
      for (let at = first; at < stop; at++) {
        const ends = [Math.hypot(x0[at] - x, y0[at] - y), Math.hypot(x1[at] - x, y1[at] - y)];
        radiusM = Math.max(radiusM, ...ends);
      }
      this.#chunks.push({ first, stop, x, y, radiusM });
    }
  }

  /**
   * The ends of every wall within reach of a point, and of some that are further.
   * @param {number} x
   * @param {number} y
   * @param {number} reachM
   * @param {number} level
   * @returns {number[][]} x0, y0, x1 and y1
   */
  near(x, y, reachM, level) {
    const { x0, y0, x1, y1 } = this.#all;
    /** @type {number[]} */
    const found = [];
    for (const chunk of this.#chunks) {
      if ((chunk.x - x) ** 2 + (chunk.y - y) ** 2 > (chunk.radiusM + reachM) ** 2) continue;
      for (let at = chunk.first; at < chunk.stop; at++) if (this.#isOn(at, level)) found.push(at);
    }
    return [x0, y0, x1, y1].map((ends) => found.map((at) => ends[at]));
  }

  /**
   * How far a ray goes, up to its range.
   * @param {number} x
   * @param {number} y
   * @param {number} dx with `dy`, a unit vector
   * @param {number} dy
   * @param {number} rangeM
   * @param {number} level
   */
  cast(x, y, dx, dy, rangeM, level) {
    const { x0, y0, x1, y1 } = this.#all;
    let nearestM = rangeM;
    for (const { first, stop, radiusM, x: middleX, y: middleY } of this.#chunks) {
      const ahead = (middleX - x) * dx + (middleY - y) * dy;
      const aside = (middleY - y) * dx - (middleX - x) * dy;
      if (Math.abs(aside) > radiusM || ahead < -radiusM || ahead > nearestM + radiusM) continue;
      for (let at = first; at < stop; at++) {
        const [toX, toY, alongX, alongY] = [
          x0[at] - x,
          y0[at] - y,
          x1[at] - x0[at],
          y1[at] - y0[at],
        ];
        const facing = dx * alongY - dy * alongX;
        const distanceM = (toX * alongY - toY * alongX) / facing;
        const onWall = Math.abs((toX * dy - toY * dx) / facing - 0.5) <= 0.5 + OVERLAP;
        if (onWall && distanceM >= 0 && distanceM < nearestM && this.#isOn(at, level)) {
          nearestM = distanceM;
        }
      }
    }
    return nearestM;
  }

  /**
   * @param {number} wall
   * @param {number} level
   */
  #isOn(wall, level) {
    return this.#all.level[wall] === EVERY_LEVEL || this.#all.level[wall] === level;
  }
}
