/** A line chart whose legend reads out the values under a cursor, moved by pointer or keys. */

import { Axis } from "./axis.js";
import { Canvas, disc, fill, polyline, stroke } from "./canvas.js";
import { element, setText, swatch } from "./dom.js";
import { clamp, extent } from "./maths.js";
import { palette } from "./theme.js";

/** @import { Point } from "./camera.js" */
/** @import { Context } from "./canvas.js" */
/** @import { Palette } from "./theme.js" */

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {(number | null)[]} values one for each x; null is no value
 * @property {(number | null)[]} [exact] read out in place of `values`, if those are smoothed
 * @property {keyof Palette} colour
 * @property {(value: number) => string} format
 * @property {[low: (number | null)[], high: (number | null)[]]} [band]
 * @property {boolean} [dashed]
 * @property {boolean} [stepped] each value holds until the next
 * @property {[above: keyof Palette, below: keyof Palette]} [shaded] fills between the line and zero
 */

/**
 * @typedef {object} ChartOptions
 * @property {string} title
 * @property {string} xName
 * @property {number[]} x in rising order
 * @property {(index: number) => string} describeX
 * @property {Series[]} series the first is drawn on top
 * @property {boolean} [wholeX] x counts something
 * @property {number[]} [including] values that the y axis must reach
 * @property {[string, number][]} [levels] named values of y, marked by dashed lines
 * @property {[string, number][]} [moments] the same for x
 * @property {string} [empty] what to say when there are no values
 * @property {(index: number | null) => void} pointed told where the user puts the cursor
 */

const MARGIN = { left: 50, right: 14, top: 8, bottom: 38 };
const MOMENT_ROWS = 3;

export class Chart {
  #options;
  #canvas;
  #readings;
  #place = element("span", { class: "note" });
  #logarithmic = false;
  /** @type {number | null} */
  #cursor = null;

  /** @param {ChartOptions} options */
  constructor(options) {
    this.#options = options;
    this.#canvas = new Canvas(options.title, (context) => this.#paint(context));
    this.#readings = options.series.map(() => element("b"));
    const legend = options.series.map(({ name, colour }, index) =>
      element("span", {}, swatch(`var(--${colour})`), `${name} `, this.#readings[index]),
    );
    this.element = element(
      "figure",
      { class: "chart" },
      element("h3", {}, options.title),
      element("figcaption", {}, ...legend, this.#place),
      element("div", { class: "plot" }, this.#canvas.element),
    );
    this.#listen(this.#canvas.element);
    this.showCursor(null);
  }

  /** @param {Partial<ChartOptions>} changes any `series` must have the names that they had */
  update(changes) {
    this.#options = { ...this.#options, ...changes };
    const cursor = this.#cursor;
    this.showCursor(cursor !== null && cursor < this.#options.x.length ? cursor : null);
  }

  /** @param {boolean} logarithmic whether the x axis is */
  setLogarithmic(logarithmic) {
    this.#logarithmic = logarithmic;
    this.#canvas.repaint();
  }

  /** @param {number | null} index with null, the legend reads out the last values */
  showCursor(index) {
    const { x, series, describeX } = this.#options;
    const shown = index ?? x.length - 1;
    this.#cursor = index;
    for (const [line, { values, exact = values, format }] of series.entries()) {
      const value =
        (index === null ? exact.findLast((each) => each !== null) : exact[index]) ?? null;
      setText(this.#readings[line], value === null ? "–" : format(value));
    }
    setText(this.#place, x.length ? describeX(shown) : "");
    this.#canvas.repaint();
  }

  /** @param {HTMLElement} target */
  #listen(target) {
    const { pointed } = this.#options;
    const point = (/** @type {PointerEvent} */ event) => {
      const { x } = this.#options;
      if (!x.length) return;
      const axis = this.#xAxis();
      const gaps = x.map((value) => Math.abs(axis.toPixel(value) - event.offsetX));
      pointed(gaps.indexOf(extent(gaps)[0]));
    };
    target.addEventListener("pointermove", point);
    target.addEventListener("pointerdown", point);
    target.addEventListener(
      "pointerleave",
      (event) => event.pointerType === "touch" || pointed(null),
    );
    target.addEventListener("blur", () => pointed(null));
    target.addEventListener("keydown", (event) => {
      const { x } = this.#options;
      const stride = event.shiftKey ? 1 : Math.ceil(x.length / 100);
      const move = { ArrowLeft: -stride, ArrowRight: stride, Home: -x.length, End: x.length }[
        event.key
      ];
      if (move === undefined || !x.length) return;
      event.preventDefault();
      pointed(clamp((this.#cursor ?? x.length - 1) + move, 0, x.length - 1));
    });
  }

  #xAxis() {
    const options = { logarithmic: this.#logarithmic, whole: this.#options.wholeX };
    return new Axis(
      extent(this.#options.x),
      [MARGIN.left, this.#canvas.width - MARGIN.right],
      options,
    );
  }

  /** @param {Context} context */
  #paint(context) {
    const { series, including = [], levels = [], empty = "Nothing to show." } = this.#options;
    const { width, height } = this.#canvas;
    const values = series.flatMap((line) => [line.values, ...(line.band ?? [])].flat());
    context.fillStyle = palette.muted;
    context.textBaseline = "middle";
    context.textAlign = "center";
    if (values.every((value) => value === null)) {
      context.fillText(empty, width / 2, height / 2);
      return;
    }
    const [low, high] = extent([...values, ...including, ...levels.map(([, level]) => level)]);
    const pad = 0.05 * (high - low);
    const xAxis = this.#xAxis();
    const yAxis = new Axis([low && low - pad, high + pad], [height - MARGIN.bottom, MARGIN.top]);
    this.#drawAxes(context, xAxis, yAxis);
    for (const line of series) this.#drawBand(context, line, xAxis, yAxis);
    for (const line of series.toReversed()) this.#drawSeries(context, line, xAxis, yAxis);
    this.#drawGuides(context, xAxis, yAxis);
    if (this.#cursor !== null) this.#drawCursor(context, this.#cursor, xAxis, yAxis);
  }

  /**
   * @param {Context} context
   * @param {Axis} xAxis
   * @param {Axis} yAxis
   */
  #drawAxes(context, xAxis, yAxis) {
    drawXAxis(context, xAxis, yAxis.start, this.#options.xName, this.#canvas.width);
    context.textAlign = "right";
    for (const { value, label } of yAxis.ticks(26)) {
      const row = Math.round(yAxis.toPixel(value));
      context.fillStyle = palette.muted;
      context.fillText(label, xAxis.start - 8, row, MARGIN.left - 8);
      context.fillStyle = palette.line;
      context.fillRect(xAxis.start, row, xAxis.end - xAxis.start, 1);
    }
  }

  /**
   * @param {Context} context
   * @param {Axis} xAxis
   * @param {Axis} yAxis
   */
  #drawGuides(context, xAxis, yAxis) {
    const { series, levels = [], moments = [] } = this.#options;
    /** @type {(name: string, ends: Point[], at: Point) => void} */
    const guide = (name, ends, at) => {
      context.setLineDash([5, 4]);
      stroke(context, polyline(ends), palette.muted, 1);
      context.setLineDash([]);
      context.strokeStyle = palette.card;
      context.lineWidth = 4;
      context.strokeText(name, ...at);
      context.fillText(name, ...at);
    };
    context.fillStyle = palette.muted;
    context.textAlign = "right";
    const last = series[0].values.findLast((value) => value !== null) ?? -Infinity;
    for (const [name, level] of levels) {
      const row = yAxis.toPixel(level);
      // The name keeps to the side of its line that the first curve does not end on.
      const below = row < yAxis.end + 14 || (last > level && row < yAxis.start - 14);
      guide(
        name,
        [
          [xAxis.start, row],
          [xAxis.end, row],
        ],
        [xAxis.end - 2, row + (below ? 10 : -9)],
      );
    }
    // Later names come first. Each takes the lowest row that has room for it, if one has.
    const taken = Array.from({ length: MOMENT_ROWS }, () => Infinity);
    for (const [name, moment] of moments.toReversed()) {
      const [column, length] = [xAxis.toPixel(moment), context.measureText(name).width + 5];
      const fits = column + length < xAxis.end;
      const row = taken.findIndex((left) => column + (fits ? length : 0) < left);
      if (row >= 0) taken[row] = column - (fits ? 0 : length);
      context.textAlign = fits ? "left" : "right";
      guide(
        row < 0 ? "" : name,
        [
          [column, yAxis.start],
          [column, yAxis.end],
        ],
        [column + (fits ? 5 : -5), yAxis.start - 10 - 15 * row],
      );
    }
  }

  /**
   * @param {Context} context
   * @param {Series} series
   * @param {Axis} xAxis
   * @param {Axis} yAxis
   */
  #drawBand(context, { band, colour }, xAxis, yAxis) {
    if (!band) return;
    const [low, high] = band.map((edge) =>
      edge.flatMap((value, index) => {
        if (value === null) return [];
        return [
          /** @type {Point} */ ([xAxis.toPixel(this.#options.x[index]), yAxis.toPixel(value)]),
        ];
      }),
    );
    fill(context, polyline([...low, ...high.toReversed()]), `${palette[colour]}2e`);
  }

  /**
   * @param {Context} context
   * @param {Series} series
   * @param {Axis} xAxis
   * @param {Axis} yAxis
   */
  #drawSeries(context, { values, colour, dashed, stepped, shaded }, xAxis, yAxis) {
    /** @type {Point[]} */
    const points = [];
    for (const [index, value] of values.entries()) {
      if (value === null) continue;
      const [column, last] = [xAxis.toPixel(this.#options.x[index]), points.at(-1)];
      if (stepped && last) points.push([column, last[1]]);
      points.push([column, yAxis.toPixel(value)]);
    }
    if (!points.length) return;
    if (shaded) {
      const zero = yAxis.toPixel(0);
      const area = polyline([
        [points[0][0], zero],
        ...points,
        [points[points.length - 1][0], zero],
      ]);
      context.save();
      context.clip(area);
      context.globalAlpha = 0.25;
      context.fillStyle = palette[shaded[0]];
      context.fillRect(0, 0, this.#canvas.width, zero);
      context.fillStyle = palette[shaded[1]];
      context.fillRect(0, zero, this.#canvas.width, this.#canvas.height);
      context.restore();
    }
    context.setLineDash(dashed ? [3, 4] : []);
    stroke(context, polyline(points), palette[colour], 1.75);
    context.setLineDash([]);
    if (points.length === 1) fill(context, disc(...points[0], 3.5), palette[colour]);
  }

  /**
   * @param {Context} context
   * @param {number} index
   * @param {Axis} xAxis
   * @param {Axis} yAxis
   */
  #drawCursor(context, index, xAxis, yAxis) {
    const column = xAxis.toPixel(this.#options.x[index]);
    context.fillStyle = palette.muted;
    context.fillRect(column - 0.5, yAxis.end, 1, yAxis.start - yAxis.end);
    for (const { values, colour } of this.#options.series) {
      const value = values[index];
      if (value === null) continue;
      const dot = disc(column, yAxis.toPixel(value), 4);
      stroke(context, dot, palette.card, 3);
      fill(context, dot, palette[colour]);
    }
  }
}

/**
 * Writes an axis's values and name below the row `floor`, within a canvas of some width.
 * @param {Context} context
 * @param {Axis} axis
 * @param {number} floor
 * @param {string} name
 * @param {number} width
 */
export function drawXAxis(context, axis, floor, name, width) {
  context.fillStyle = palette.muted;
  context.textBaseline = "middle";
  context.textAlign = "center";
  context.fillText(name, (axis.start + axis.end) / 2, floor + 30);
  for (const { value, label } of axis.ticks(64)) {
    const half = context.measureText(label).width / 2;
    context.fillText(label, clamp(axis.toPixel(value), half, width - half), floor + 13);
  }
}
