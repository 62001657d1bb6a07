/** Reading keys and pointers, the same way in every view. */

/** @import { Point } from "../../../view/web/js/camera.js" */

/** @type {Record<string, Point | undefined>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/**
 * The key in lower case, or empty for one of the browser's shortcuts.
 * Many keyboards type brackets with Alt or AltGr, so a sign typed with those is no shortcut.
 * @param {KeyboardEvent} event
 */
export function plainKey({ key, ctrlKey, metaKey, altKey }) {
  const shortcut = altKey ? /[a-z0-9]/i.test(key) : ctrlKey || metaKey;
  return shortcut ? "" : key.toLowerCase();
}

/**
 * Where a pointer is, in the coordinates of an SVG picture.
 * @param {SVGSVGElement} svg
 * @param {PointerEvent} event
 */
export function placeIn(svg, { clientX, clientY }) {
  return new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM()?.inverse());
}

/**
 * @param {Point} point
 * @param {Point} shift
 * @returns {Point}
 */
export function plus([x, y], [right, up]) {
  return [x + right, y + up];
}

/**
 * @param {Point} a
 * @param {Point} b
 */
export function apart(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

/**
 * The thing with the least gap, if that is within reach.
 * @template Thing
 * @param {Thing[]} things
 * @param {(thing: Thing) => number} gapOf
 * @param {number} [reach]
 */
export function nearest(things, gapOf, reach = Infinity) {
  /** @type {Thing | undefined} */
  let best;
  for (const thing of things) {
    const gap = gapOf(thing);
    if (gap <= reach) [best, reach] = [thing, gap];
  }
  return best;
}
