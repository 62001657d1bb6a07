/** What a car can meet besides walls: where obstacles are, and where rays meet them and cars. */

/** @import { Obstacle } from "./obstacles.js" */

/**
 * @typedef {object} Body a box or a circle, at one moment
 * @property {number} x
 * @property {number} y
 * @property {number} cosine of its heading
 * @property {number} sine
 * @property {number} halfLengthM a circle's radius
 * @property {number} halfWidthM
 * @property {boolean} round
 */

/**
 * @param {Obstacle} obstacle
 * @param {number} timeS
 * @returns {[x: number, y: number]}
 */
export function placeOf({ at, travelM, tripsPerS, phase }, timeS) {
  const trips = tripsPerS * timeS + phase;
  const share = 2 * Math.abs(trips - Math.round(trips));
  return [at[0] + share * travelM[0], at[1] + share * travelM[1]];
}

/**
 * @param {Obstacle} obstacle
 * @param {number} timeS
 * @returns {Body}
 */
export function bodyOf(obstacle, timeS) {
  const { heading, sizeM, round } = obstacle;
  const [x, y] = placeOf(obstacle, timeS);
  const [cosine, sine] = [Math.cos(heading), Math.sin(heading)];
  return { x, y, cosine, sine, halfLengthM: sizeM[0] / 2, halfWidthM: sizeM[1] / 2, round };
}

/**
 * From a point to the nearest part of a body; 0 inside it.
 * @param {Body} body
 * @param {number} x
 * @param {number} y
 */
export function gapTo(body, x, y) {
  const [along, across] = intoFrame(body, x - body.x, y - body.y).map(Math.abs);
  if (body.round) return Math.max(Math.hypot(along, across) - body.halfLengthM, 0);
  return Math.hypot(Math.max(along - body.halfLengthM, 0), Math.max(across - body.halfWidthM, 0));
}

/**
 * How far a ray goes before it meets a body: 0 from inside it, and infinite if it misses.
 * @param {Body} body
 * @param {number} x
 * @param {number} y
 * @param {number} dx with `dy`, a unit vector
 * @param {number} dy
 */
export function rayToBody(body, x, y, dx, dy) {
  const [from, way] = [intoFrame(body, x - body.x, y - body.y), intoFrame(body, dx, dy)];
  let [enter, leave] = [0, Infinity];
  if (body.round) {
    const middle = -(from[0] * way[0] + from[1] * way[1]);
    const half = Math.sqrt(body.halfLengthM ** 2 - (from[0] * way[1] - from[1] * way[0]) ** 2);
    [enter, leave] = [Math.max(middle - half, 0), middle + half];
  } else {
    for (const [axis, half] of [body.halfLengthM, body.halfWidthM].entries()) {
      const [one, other] = [(-half - from[axis]) / way[axis], (half - from[axis]) / way[axis]];
      enter = Math.max(enter, Math.min(one, other));
      leave = Math.min(leave, Math.max(one, other));
    }
  }
  return enter <= leave ? enter : Infinity;
}

/**
 * @param {Body} body
 * @param {number} x
 * @param {number} y
 */
function intoFrame({ cosine, sine }, x, y) {
  return [x * cosine + y * sine, y * cosine - x * sine];
}
