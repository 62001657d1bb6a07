/** A study's table, perhaps shaded as a heat map. */

import { element } from "./dom.js";
import { extent } from "./maths.js";
import { card } from "./shell.js";

/**
 * @typedef {object} TableData
 * @property {string} title
 * @property {string} note
 * @property {string[]} header
 * @property {string[][]} rows each starts with its name
 * @property {(number | null)[][] | null} heat the values after each name
 */

/** Of the full colour, in percent. Beyond this, text would be hard to read on it. */
const DEEPEST = 55;
/** A column with a longer cell than this holds words, which may wrap. */
const LONGEST_FIGURE = 28;

/** @param {TableData} data */
export function tableCard({ title, note, header, rows, heat }) {
  const [low, high] = extent(heat?.flat() ?? []);
  const kindOf = (/** @type {number} */ column) =>
    rows.some((row) => row[column].length > LONGEST_FIGURE) ? "words" : "";
  const body = rows.map(([name, ...texts], row) => {
    const cells = texts.map((text, column) => {
      const [value, spread] = text.split(/(?= ± )/);
      const cell = element(
        "td",
        { class: kindOf(column + 1) },
        value,
        element("small", {}, spread ?? ""),
      );
      const size = heat?.[row][column] ?? null;
      if (size !== null) {
        const depth = (DEEPEST * (size - low)) / (high - low || 1);
        cell.style.background = `color-mix(in srgb, var(--second) ${depth}%, var(--card))`;
      }
      return cell;
    });
    return element("tr", {}, element("th", { scope: "row", class: kindOf(0) }, name), ...cells);
  });
  const headings = header.map((heading, column) =>
    element("th", { scope: "col", class: kindOf(column) }, heading),
  );
  const table = element(
    "table",
    { class: heat ? "figures heat" : "figures" },
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...body),
  );
  return card(title, note, element("div", { class: "scrolls" }, table));
}
