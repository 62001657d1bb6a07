/** The live learning curve, with the last run's left on it to compare. */

import { Chart } from "../../../../view/web/js/chart.js";
import { element } from "../../../../view/web/js/dom.js";
import { number, precise } from "../../../../view/web/js/format.js";
import { indexBefore } from "../../../../view/web/js/maths.js";
import { segments } from "../widgets.js";

/** @import { Series } from "../../../../view/web/js/chart.js" */
/** @import { LearningCurve, Room } from "./messages.js" */

/** The axis starts this long, so that a new run's curve grows along it. */
const LEAST_GENERATIONS = 10;
/** A run this many times as long as the other would squeeze that against the axis. */
const LOPSIDED = 10;
const LONG_RUN = 300;
/** Of a generation's number, on each side of it. */
const SMOOTHED_SHARE = 0.12;
const LAST_RUN = /** @type {const} */ ({ name: "Last run", colour: "eighth", dashed: true });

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
 * @param {(x: number[], now?: LearningCurve, last?: LearningCurve) => Series[]} linesOf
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
    /** @type {(now: LearningCurve, last?: LearningCurve) => void} */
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

/** @type {(x: number[], now?: LearningCurve, last?: LearningCurve) => Series[]} */
function scoreLines(x, now, last) {
  /** @type {(curve: LearningCurve | undefined, column: Column) => Omit<Series, "name" | "colour">} */
  const line = (curve, column) => ({
    values: along(x, curve && { ...curve, [column]: trend(curve, column) }, column),
    exact: along(x, curve, column),
    format: precise,
  });
  const [best, median] = [line(now, "bestScore"), line(now, "medianScore")];
  return [
    { ...best, name: "Best", colour: "first", band: [median.values, best.values] },
    { ...median, name: "Median", colour: "second" },
    { ...line(last, "bestScore"), ...LAST_RUN },
  ];
}

/**
 * Scores leap about with each generation's starts, so each is drawn as the mean of the middle half
 * of those near it. The first few stay as they are, and so does the step at a change.
 * @param {Pick<LearningCurve, "generation" | "marks" | Column>} curve
 * @param {Column} column
 */
export function trend({ generation, marks, ...columns }, column) {
  const eras = generation.map((at) => marks.filter((mark) => mark.generation <= at).length);
  return generation.map((at, index) => {
    const isNear = (/** @type {number} */ other) =>
      eras[other] === eras[index] && Math.abs(generation[other] - at) <= SMOOTHED_SHARE * at;
    const near = columns[column]
      .filter((value, other) => value !== null && isNear(other))
      .map(Number)
      .sort((a, b) => a - b);
    const cut = Math.round((near.length - 1) / 4);
    const middle = near.slice(cut, near.length - cut);
    return near.length ? middle.reduce((sum, value) => sum + value) / middle.length : null;
  });
}

/** @type {(x: number[], now?: LearningCurve, last?: LearningCurve) => Series[]} */
function lapLines(x, now, last) {
  const shared = { stepped: true, format: (/** @type {number} */ s) => `${number(s, 2)} s` };
  return [
    { ...shared, name: "Best", values: along(x, now, "bestLapS"), colour: "third" },
    { ...shared, ...LAST_RUN, values: along(x, last, "bestLapS") },
  ];
}

/** @typedef {"bestScore" | "medianScore" | "bestLapS"} Column */

/**
 * A curve's values at each of `x`. Two runs may be thinned differently, so a value holds until the
 * curve's next; there is none after its end.
 * @param {number[]} x
 * @param {LearningCurve | undefined} curve
 * @param {Column} column
 */
function along(x, curve, column) {
  const end = curve?.generation.at(-1) ?? 0;
  return x.map((at) =>
    curve && at <= end ? curve[column][indexBefore(curve.generation, at)] : null,
  );
}
