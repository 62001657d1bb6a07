/** How much each model goes by each input, as bars. */

import { element } from "./dom.js";
import { number } from "./format.js";
import { card } from "./shell.js";

/**
 * @typedef {object} ImportanceData
 * @property {string} target
 * @property {string[]} inputs
 * @property {{name: string, shares: number[]}[]} models a share for each input
 */

/** @param {ImportanceData} data */
export function importanceCard({ target, inputs, models }) {
  const most = Math.max(...models.flatMap(({ shares }) => shares)) || 1;
  const rows = inputs.map((input, row) => {
    const cells = models.map(({ shares }) => {
      const bar = element("i");
      bar.style.width = `calc((100% - 3.5em) * ${shares[row] / most})`;
      return element("td", {}, bar, `${number(100 * shares[row])}%`);
    });
    return element("tr", {}, element("th", { scope: "row" }, input), ...cells);
  });
  const headings = ["input", ...models.map(({ name }) => name)].map((heading) =>
    element("th", { scope: "col" }, heading),
  );
  const table = element(
    "table",
    { class: "bars" },
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows),
  );
  const note = `Its share of the harm to ${target} when the inputs are shuffled one at a time`;
  return card("The importance of each input", note, element("div", { class: "scrolls" }, table));
}
