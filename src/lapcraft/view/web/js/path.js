/** The path that a driver follows, and its nodes. */

import { disc, fill, polyline, stroke } from "./canvas.js";
import { INK } from "./colours.js";

/** @import { Point } from "./camera.js" */
/** @import { Context } from "./canvas.js" */

export const PATH = "#3d9bff";
const NODE_PX = 3;
const NODE_GAP_PX = 22;

export class FollowedPath {
  #nodes;
  #line;

  /** @param {Point[]} nodes a loop repeats its first */
  constructor(nodes) {
    this.#nodes = nodes;
    this.#line = polyline(nodes);
  }

  /**
   * Call this within `Camera.inWorld`. Nodes that would crowd the one before are left out.
   * @param {Context} context
   * @param {boolean} bold whether it is the selected car's
   * @param {number} pixel
   */
  draw(context, bold, pixel) {
    stroke(context, this.#line, bold ? PATH : `${PATH}59`, (bold ? 2 : 1.5) * pixel);
    if (!bold) return;
    const dots = new Path2D();
    let [lastX, lastY] = [Infinity, Infinity];
    for (const [x, y] of this.#nodes) {
      if (Math.hypot(x - lastX, y - lastY) < NODE_GAP_PX * pixel) continue;
      [lastX, lastY] = [x, y];
      dots.addPath(disc(x, y, NODE_PX * pixel));
    }
    stroke(context, dots, INK, 1.5 * pixel);
    fill(context, dots, PATH);
  }
}
