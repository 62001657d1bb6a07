/** The live learning curve, with the last run's left on it to compare. */

import { Chart } from "../../../web/js/chart.js";
import { element } from "../../../web/js/dom.js";
import { number, precise } from "../../../web/js/format.js";
import { indexBefore } from "../../../web/js/maths.js";
import { segments } from "../widgets.js";

/** @import { Series } from "../../../web/js/chart.js" */
/** @import { Curve, Room } from "./messages.js" */

/** The axis starts this long, so that a new run's curve grows along it. */
const LEAST_GENERATIONS = 10;
/** A run this many times as long as the other would squeeze that against the axis. */
const LOPSIDED = 10;
const LONG_RUN = 300;

/** @param {Room} room */
export function curves(room) {
  const [score, lap] = [chartOf("Score", scoreLines), chartOf("Lap time", lapLines)];
  lap.element.hidden = true;
  const choice = segments({
    label: "What the chart shows",
    choices: ["Score", "Lap"],
    change: (shown) => {
      score.element.hidden = shown !== "Score";
      lap.element.hidden = shown === "Score";
    },
  });
  const show = () => {
    const [now, last] = [room.latest("curve"), room.latest("last_curve") ?? undefined];
    if (!now) return;
    // Another recipe scores in other units, but a lap time is a lap time.
    const alike = last?.label.startsWith(`${room.latest("run")?.recipe} on `);
    score.show(now, alike ? last : undefined);
    lap.show(now, last);
  };
  for (const topic of /** @type {const} */ (["curve", "last_curve", "run"])) room.on(topic, show);
  const name = { class: "curves", "aria-label": "Learning curve" };
  return element("section", name, choice.element, score.element, lap.element);
}

/**
 * @param {string} title
 * @param {(x: number[], now?: Curve, last?: Curve) => Series[]} linesOf
 */
function chartOf(title, linesOf) {
  /** @type {Chart} */
  const chart = new Chart({
    title: `${title} by generation`,
    xName: "Generation",
    x: [],
    wholeX: true,
    describeX: () => "",
    series: linesOf([]),
    empty: "No car has got all the way round yet.",
    pointed: (index) => chart.showCursor(index),
  });
  return {
    element: chart.element,
    /** @type {(now: Curve, last?: Curve) => void} */
    show(now, last) {
      const [reached, before] = [now, last].map((curve) => curve?.generation.at(-1) ?? 0);
      const marked = now.marks.map(({ generation }) => generation);
      const all = [1, LEAST_GENERATIONS, ...marked, ...now.generation, ...(last?.generation ?? [])];
      const x = [...new Set(all)].sort((a, b) => a - b);
      chart.element.classList.toggle("compared", Boolean(last));
      const legend = chart.element.querySelector("figcaption");
      legend?.setAttribute("title", last ? `The last run was ${last.label}.` : "");
      chart.setLogarithmic(
        Math.max(reached, before) > LONG_RUN ||
          before > LOPSIDED * Math.max(reached, LEAST_GENERATIONS),
      );
      chart.update({
        x,
        series: linesOf(x, now, last),
        describeX(index) {
          const marks = now.marks.filter(({ generation }) => generation === x[index]);
          return [`Generation ${number(x[index])}`, ...marks.map(({ label }) => label)].join(": ");
        },
        moments: now.marks.map(({ label, generation }) => [label, generation]),
      });
    },
  };
}

/** @type {(x: number[], now?: Curve, last?: Curve) => Series[]} */
function scoreLines(x, now, last) {
  const [best, median] = [along(x, now, "bestScore"), along(x, now, "medianScore")];
  const shared = { format: precise };
  return [
    { ...shared, name: "Best", values: best, colour: "first", band: [median, best] },
    { ...shared, name: "Median", values: median, colour: "second" },
    { ...shared, ...lastRun(x, last, "bestScore") },
  ];
}

/** @type {(x: number[], now?: Curve, last?: Curve) => Series[]} */
function lapLines(x, now, last) {
  const shared = { stepped: true, format: (/** @type {number} */ s) => `${number(s, 2)} s` };
  return [
    { ...shared, name: "Best", values: along(x, now, "bestLapS"), colour: "third" },
    { ...shared, ...lastRun(x, last, "bestLapS") },
  ];
}

/** @typedef {"bestScore" | "medianScore" | "bestLapS"} Column */

/** @type {(x: number[], last: Curve | undefined, column: Column) => Omit<Series, "format">} */
function lastRun(x, last, column) {
  return { name: "Last run", values: along(x, last, column), colour: "eighth", dashed: true };
}

/**
 * A curve's values at each of `x`. Two runs may be thinned differently, so a value holds until the
 * curve's next; there is none after its end.
 * @param {number[]} x
 * @param {Curve | undefined} curve
 * @param {Column} column
 */
function along(x, curve, column) {
  const end = curve?.generation.at(-1) ?? 0;
  return x.map((at) =>
    curve && at <= end ? curve[column][indexBefore(curve.generation, at)] : null,
  );
}
