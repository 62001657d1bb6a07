/** Where obstacles are, for drawing them and pointing at them. It needs no browser. */

/** @import { Point } from "./camera.js" */
/** @import { Obstacle } from "./obstacles.js" */

/**
 * @param {Obstacle} obstacle
 * @param {number} timeS
 * @returns {Point}
 */
export function placeOf({ at, travelM, tripsPerS, phase }, timeS) {
  const trips = tripsPerS * timeS + phase;
  const share = 2 * Math.abs(trips - Math.round(trips));
  return [at[0] + share * travelM[0], at[1] + share * travelM[1]];
}

/**
 * From a point to an obstacle's edge; below 0 inside it.
 * @param {Obstacle} obstacle
 * @param {number} timeS
 * @param {Point} point
 */
export function gapTo(obstacle, timeS, point) {
  const [centre, [length, width]] = [placeOf(obstacle, timeS), obstacle.sizeM];
  const [x, y] = [point[0] - centre[0], point[1] - centre[1]];
  if (obstacle.round) return Math.hypot(x, y) - length / 2;
  const [cosine, sine] = [Math.cos(obstacle.heading), Math.sin(obstacle.heading)];
  const [along, across] = [x * cosine + y * sine, y * cosine - x * sine];
  return Math.max(Math.abs(along) - length / 2, Math.abs(across) - width / 2);
}

/**
 * A box that stays where it is.
 * @param {Point} at
 * @param {Point} sizeM
 * @param {number} heading
 * @param {number | null} level
 * @returns {Obstacle}
 */
export function fixedBox(at, sizeM, heading, level) {
  return { round: false, at, sizeM, heading, level, travelM: [0, 0], tripsPerS: 0, phase: 0 };
}
