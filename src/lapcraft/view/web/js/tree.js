/** A decision tree, from its root at the left to its leaves at the right. */

import { element } from "./dom.js";
import { number, precise } from "./format.js";
import { clamp } from "./maths.js";
import { card } from "./shell.js";

/** @typedef {{share: number, value: number}} Leaf */
/** @typedef {{share: number, input: string, limit: string, sides: [Branch, Branch]}} Fork */
/** @typedef {Leaf | Fork} Branch */

/**
 * @typedef {object} TreeData made by `learn/imitation/tree_figure.py`
 * @property {string} target
 * @property {number} count of all the trees for that target
 * @property {Branch} root
 */

/** Of a leaf's full colour, in percent. */
const DEEPEST = 50;
/** A deep tree shrinks to fit, down to this, and then scrolls. */
const LEAST_ZOOM = 0.7;
const SLACK_PX = 40;

/** @param {TreeData} data */
export function treeCard({ target, count, root }) {
  const largest = Math.max(...leavesOf(root).map(({ value }) => Math.abs(value))) || 1;
  const note =
    `The first of ${count}, whose leaves add up to ${target}. ` +
    "Yes goes up, and each leaf gives its share of the rows.";
  const tree = element("div", { class: "tree" }, view(root, largest));
  const frame = element("div", { class: "scrolls" }, tree);
  let width = 0;
  new ResizeObserver(([{ contentRect }]) => {
    width ||= tree.offsetWidth;
    const zoom = clamp(contentRect.width / (width + SLACK_PX), LEAST_ZOOM, 1);
    requestAnimationFrame(() => tree.style.setProperty("zoom", String(zoom)));
  }).observe(frame);
  return card("One of the trees", note, frame);
}

/**
 * @param {Branch} branch
 * @returns {Leaf[]}
 */
function leavesOf(branch) {
  return "sides" in branch ? branch.sides.flatMap(leavesOf) : [branch];
}

/**
 * @param {Branch} branch
 * @param {number} largest of the leaves' sizes
 * @returns {HTMLElement}
 */
function view(branch, largest) {
  if (!("sides" in branch)) {
    const { value, share } = branch;
    const percent = share < 0.005 ? "<1%" : `${number(100 * share)}%`;
    const text = `${value > 0 ? "+" : ""}${precise(value)} `;
    const leaf = element("span", { class: "leaf" }, text, element("small", {}, percent));
    const colour = `var(--${value > 0 ? "first" : "second"}) ${(DEEPEST * Math.abs(value)) / largest}%`;
    leaf.style.background = `color-mix(in srgb, ${colour}, var(--card))`;
    return element("div", { class: "branch" }, leaf);
  }
  const { input, limit, sides } = branch;
  const name = element("b", { title: input }, input);
  const question = element("span", { class: "fork" }, name, `\u00a0≤ ${limit}`);
  const children = sides.map((side) => view(side, largest));
  return element("div", { class: "branch" }, question, element("div", {}, ...children));
}
