/** What the rules put on a track: numbered gates and waypoints. */

import { disc, fill, polyline, stroke } from "./canvas.js";
import { INK } from "./colours.js";

/** @import { Point } from "./camera.js" */
/** @import { Context } from "./canvas.js" */

/**
 * @typedef {object} Marks
 * @property {[Point, Point][]} gates from left to right; the first is gate 0
 * @property {[x: number, y: number, radiusM: number][]} waypoints
 */

const GATE = "#7fe3c0";
const WAYPOINT = "#8fd0ff";
const BADGE_PX = 9;

/**
 * Call this within `Camera.inWorld`.
 * @param {Context} context
 * @param {Marks} marks
 * @param {number} pixel
 */
export function drawMarks(context, { gates, waypoints }, pixel) {
  for (const gate of gates) stroke(context, polyline(gate), `${GATE}b3`, 1.5 * pixel);
  for (const [x, y, radiusM] of waypoints) {
    const reach = disc(x, y, Math.max(radiusM, 3 * pixel));
    fill(context, reach, `${WAYPOINT}14`);
    stroke(context, reach, `${WAYPOINT}59`, pixel);
  }
  const places = gates.map(([left, right]) => beyond(left, right, 1.5 * BADGE_PX * pixel));
  drawBadges(context, places, 0, GATE, pixel);
  drawBadges(context, waypoints, 1, WAYPOINT, pixel);
}

/**
 * The point that lies a distance past `to`, coming from `from`.
 * @param {Point} from
 * @param {Point} to
 * @param {number} distance
 * @returns {Point}
 */
function beyond([x0, y0], [x1, y1], distance) {
  const share = distance / (Math.hypot(x1 - x0, y1 - y0) || 1);
  return [x1 + share * (x1 - x0), y1 + share * (y1 - y0)];
}

/**
 * Numbers the places, leaving out any that would crowd the one before.
 * @param {Context} context
 * @param {number[][]} places each starts with x and y
 * @param {number} first the first's number
 * @param {string} colour
 * @param {number} pixel
 */
function drawBadges(context, places, first, colour, pixel) {
  let [lastX, lastY] = [Infinity, Infinity];
  for (const [index, [x, y]] of places.entries()) {
    if (Math.hypot(x - lastX, y - lastY) < 3 * BADGE_PX * pixel) continue;
    [lastX, lastY] = [x, y];
    context.save();
    context.translate(x, y);
    context.scale(pixel, -pixel);
    fill(context, disc(0, 0, BADGE_PX), `${INK}b3`);
    context.fillStyle = colour;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.fillText(String(first + index), 0, 0.5, 1.7 * BADGE_PX);
    context.restore();
  }
}
