/** A study's claims: published beside measured, the verdict, and a dot for every seed. */

import { Axis } from "./axis.js";
import { Canvas, disc, fill } from "./canvas.js";
import { drawXAxis } from "./chart.js";
import { element } from "./dom.js";
import { extent } from "./maths.js";
import { card } from "./shell.js";
import { palette } from "./theme.js";

/** @import { Context } from "./canvas.js" */

/**
 * @typedef {object} SampleData
 * @property {string} name
 * @property {string} unit
 * @property {(number | null)[]} values one for each seed; null is never
 * @property {number | null} centre
 */

/**
 * @typedef {object} ResultData a claim as judged with one setting
 * @property {string | null} setting
 * @property {string[]} measured
 * @property {boolean} holds
 * @property {string} test
 * @property {SampleData[][]} axes the samples, as they share axes
 */

/**
 * @typedef {object} ClaimData
 * @property {string} claim
 * @property {string} published
 * @property {ResultData} natural gives the verdict
 * @property {ResultData | null} calibrated with a setting chosen to bring out the published result
 * @property {string | null} reason
 */

const ROW_PX = 24;
const AXIS_PX = 24;
const NEVER_PX = 64;
const KEY = "Spread is ± one standard deviation. A dot is a seed, and the bar their average.";
const CALIBRATED =
  " A calibrated claim was also measured with a setting chosen to bring out the published " +
  "result. That does not count towards its verdict.";

/** @param {ClaimData[]} claims */
export function claimsCard(claims) {
  const key = claims.some(({ calibrated }) => calibrated) ? KEY + CALIBRATED : KEY;
  return card("Claims", key, ...claims.map(claimView));
}

/** @param {ClaimData} data */
function claimView({ claim, published, natural, calibrated, reason }) {
  const verdict = natural.holds ? "Holds" : "Fails";
  const title = element("span", {}, claim);
  const parts = resultView(natural, [
    ["Published", published],
    ["Setting", natural.setting],
    ["Measured", natural.measured],
    ["Holds if", natural.test],
    ["Likely why", reason],
  ]);
  if (calibrated) {
    title.append(" ", element("b", { class: "calibrated" }, "calibrated"));
    parts.push(
      ...resultView(calibrated, [
        ["Calibrated", `${calibrated.holds ? "Holds" : "Fails"} with ${calibrated.setting}`],
        ["Measured", calibrated.measured],
        ["Holds if", calibrated.test === natural.test ? null : calibrated.test],
      ]),
    );
  }
  return element(
    "article",
    { class: "claim", "aria-label": claim },
    element("h3", {}, element("b", { class: `verdict ${verdict.toLowerCase()}` }, verdict), title),
    ...parts,
  );
}

/**
 * @param {ResultData} result
 * @param {[string, string | string[] | null][]} rows those with no text are left out
 */
function resultView({ axes }, rows) {
  const list = rows.flatMap(([name, lines]) =>
    lines
      ? [
          element("dt", {}, name),
          element("dd", {}, ...[lines].flat().map((line) => element("div", {}, line))),
        ]
      : [],
  );
  return [element("dl", {}, ...list), element("div", {}, ...axes.map(dotsView))];
}

/** @param {SampleData[]} samples of one unit, which share an axis */
function dotsView(samples) {
  const names = samples.map(({ name }) => name).join(", ");
  /** @type {Canvas} */
  const canvas = new Canvas(`By seed: ${names}`, (context) => paint(context, canvas, samples));
  const plot = element("div", { class: "plot" }, canvas.element);
  plot.style.height = `${samples.length * ROW_PX + AXIS_PX}px`;
  const labels = samples.map(({ name }) =>
    element("span", { title: name }, element("span", {}, name)),
  );
  const unit = element("span", { class: "note" }, samples[0].unit);
  return element("figure", { class: "dots" }, element("div", {}, ...labels, unit), plot);
}

/**
 * @param {Context} context
 * @param {Canvas} canvas
 * @param {SampleData[]} samples
 */
function paint(context, { width }, samples) {
  const values = samples.flatMap((sample) => sample.values);
  const [low, high] = extent([0, ...values]);
  const nevers = values.includes(null);
  const whole = values.every((value) => value === null || Number.isInteger(value));
  const axis = new Axis([low, high > low ? high : 1], [8, width - (nevers ? NEVER_PX : 12)], {
    whole,
  });
  const neverAt = width - 20;
  const floor = samples.length * ROW_PX;
  drawXAxis(context, axis, floor, "", width);
  if (nevers) context.fillText("never", neverAt, floor + 13);
  context.fillStyle = palette.line;
  for (const { value } of axis.ticks(64)) {
    context.fillRect(Math.round(axis.toPixel(value)), 0, 1, floor);
  }

  for (const [row, { values, centre }] of samples.entries()) {
    const middle = (row + 0.5) * ROW_PX;
    for (const [seed, value] of values.entries()) {
      // Seeds are spread down the row, so that equal values stay apart.
      const down = (0.5 * ROW_PX * (seed - (values.length - 1) / 2)) / values.length;
      const dot = disc(value === null ? neverAt : axis.toPixel(value), middle + down, 3.5);
      fill(context, dot, `${value === null ? palette.first : palette.second}99`);
    }
    context.fillStyle = palette.text;
    if (centre !== null) context.fillRect(axis.toPixel(centre) - 1, middle - 9, 2, 18);
  }
}
