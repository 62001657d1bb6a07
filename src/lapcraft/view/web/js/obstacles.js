/** Boxes and circles on a track, where they are at any time. */

import { placeOf } from "./bodies.js";
import { disc, fill, polyline, stroke } from "./canvas.js";
import { INK } from "./colours.js";

/** @import { Context } from "./canvas.js" */

/**
 * @typedef {object} Obstacle made by `view/web/scene.py`
 * @property {boolean} round
 * @property {[x: number, y: number]} at one end of its way
 * @property {[length: number, width: number]} sizeM
 * @property {number} heading
 * @property {[x: number, y: number]} travelM
 * @property {number} tripsPerS there and back; 0 if it is fixed
 * @property {number} phase
 * @property {number | null} level
 */

export const FIXED = "#c9b79c";
export const MOVING = "#d98cff";
const SMALLEST_PX = 6;

/**
 * Call this within `Camera.inWorld`. One that moves has a dashed line along its way.
 * @param {Context} context
 * @param {Obstacle[]} obstacles
 * @param {number} timeS
 * @param {number} pixel
 */
export function drawObstacles(context, obstacles, timeS, pixel) {
  const [fixed, moving, ways] = [new Path2D(), new Path2D(), new Path2D()];
  for (const obstacle of obstacles) {
    const { at, travelM, tripsPerS } = obstacle;
    const place = new DOMMatrix()
      .translate(...placeOf(obstacle, timeS))
      .rotate((obstacle.heading * 180) / Math.PI);
    (tripsPerS ? moving : fixed).addPath(outlineOf(obstacle, pixel), place);
    if (tripsPerS) ways.addPath(polyline([at, [at[0] + travelM[0], at[1] + travelM[1]]]));
  }
  context.setLineDash([4 * pixel, 4 * pixel]);
  stroke(context, ways, `${MOVING}99`, 1.5 * pixel);
  context.setLineDash([]);
  fill(context, fixed, FIXED);
  stroke(context, fixed, INK, pixel);
  fill(context, moving, MOVING);
  stroke(context, moving, INK, pixel);
}

/**
 * @param {Obstacle} obstacle
 * @param {number} pixel
 */
function outlineOf({ round, sizeM }, pixel) {
  const [length, width] = sizeM.map((size) => Math.max(size, SMALLEST_PX * pixel));
  if (round) return disc(0, 0, length / 2);
  const box = new Path2D();
  box.rect(-length / 2, -width / 2, length, width);
  return box;
}
