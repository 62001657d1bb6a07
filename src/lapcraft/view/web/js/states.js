/** What a driver says that it is doing. Each state has a shape, so colour is never the only sign. */

import { fill } from "./canvas.js";
import { INK } from "./colours.js";
import { element, icon } from "./dom.js";

/** @import { Context } from "./canvas.js" */
/** @typedef {{name: string, colour: string, outline: string, shape: Path2D}} Doing */

/** For a car with no state among cars with states, whose own colour might pass for one. */
export const UNSAID = "#f2f4f7";

/**
 * By the trace's number, of which 0 is unsaid. The outlines fill a box of 16 by 16.
 * @type {(Doing | null)[]}
 */
export const STATES = [
  null,
  ...[
    ["Accelerating", "#3ddc6a", "M8 1l7.5 13H.5z"],
    ["Braking", "#ff4d43", "M2 2h12v12H2z"],
    ["Reversing", "#ffe53d", "M8 1v14L0 8zM16 1v14L8 8z"],
    ["Idle", "#b4bac4", "M2 2h4v12H2zM10 2h4v12h-4z"],
  ].map(([name, colour, outline]) => ({ name, colour, outline, shape: new Path2D(outline) })),
];

/**
 * A state's shape, upright and in pixels.
 * @param {Context} context
 * @param {Doing} doing
 * @param {number} x
 * @param {number} y
 * @param {number} size
 * @param {string} [colour]
 */
export function drawSign(context, doing, x, y, size, colour = INK) {
  context.save();
  context.translate(x - size / 2, y - size / 2);
  context.scale(size / 16, size / 16);
  fill(context, doing.shape, colour);
  context.restore();
}

/**
 * A state's shape on its colour, and its name.
 * @param {Doing} doing
 */
export function stateChip({ name, colour, outline }) {
  const sign = element("i", { class: "sign" }, icon(outline));
  sign.style.background = colour;
  return element("span", {}, sign, name);
}
