/** The learning curves: scores and the best lap, by generation. */

import { Chart } from "./chart.js";
import { checkbox, element } from "./dom.js";
import { number } from "./format.js";
import { card } from "./shell.js";

/**
 * @typedef {object} History made by `view/reports/training.py`; a long run skips generations
 * @property {number[]} generation
 * @property {(number | null)[]} seconds
 * @property {(number | null)[]} bestScore
 * @property {(number | null)[]} medianScore
 * @property {(number | null)[]} bestLapS
 */

/** Beyond this many generations, a linear axis squeezes most of the learning against its edge. */
const LONG_RUN = 300;

/** @param {History} history */
export function learningCard({ generation, seconds, bestScore, medianScore, bestLapS }) {
  const shared = {
    xName: "Generation",
    x: generation,
    wholeX: true,
    describeX: (/** @type {number} */ index) =>
      `generation ${number(generation[index])}, ${number(seconds[index] ?? 0, 1)} s in`,
    pointed: (/** @type {number | null} */ index) => {
      for (const chart of charts) chart.showCursor(index);
    },
  };
  const score = (/** @type {number} */ value) => number(value, 2);
  const lap = (/** @type {number} */ value) => `${number(value, 3)} s`;
  /** @type {Chart[]} */
  const charts = [
    new Chart({
      ...shared,
      title: "Score (higher is better)",
      including: [0],
      series: [
        { name: "Best", values: bestScore, colour: "first", format: score },
        { name: "Median", values: medianScore, colour: "second", format: score },
      ],
    }),
    new Chart({
      ...shared,
      title: "Best lap (s)",
      empty: "No driver has finished a lap yet.",
      series: [{ name: "Lap", values: bestLapS, colour: "third", format: lap, stepped: true }],
    }),
  ];

  const stretch = (/** @type {boolean} */ logarithmic) => {
    for (const chart of charts) chart.setLogarithmic(logarithmic);
  };
  const long = generation.length > LONG_RUN;
  stretch(long);
  return card(
    "Learning",
    checkbox("Logarithmic generations", long, stretch),
    element("div", { class: "pair" }, ...charts.map((chart) => chart.element)),
  );
}
