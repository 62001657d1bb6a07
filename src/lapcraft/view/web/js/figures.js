/** The cards that a run's report and a study's page share. `view/reports/figures.py` makes their data. */

import { Chart } from "./chart.js";
import { element } from "./dom.js";
import { loadReplay } from "./drive.js";
import { clock, precise } from "./format.js";
import { hueStrip } from "./hue-strip.js";
import { LineMap, rangeOf } from "./line-map.js";
import { ReplayPlayer } from "./replay-player.js";
import { sensorViews } from "./sensor-figure.js";
import { card } from "./shell.js";
import { SERIES_COLOURS } from "./theme.js";
import { TimedLine, TimeLostMap } from "./time-lost.js";
import { loadScene } from "./track.js";

/** @import { ReplayData } from "./drive.js" */
/** @import { StripData } from "./hue-strip.js" */
/** @import { Shading } from "./line-map.js" */
/** @import { CarData } from "./sensor-figure.js" */
/** @import { TimedLap } from "./time-lost.js" */
/** @import { SceneData } from "./track.js" */

/** @typedef {(number | null)[]} Values */

/**
 * @typedef {object} PlotData
 * @property {string} title
 * @property {string} xName
 * @property {number[]} x
 * @property {{name: string, values: Values, low: Values | null, high: Values | null}[]} curves
 * @property {[string, number][]} levels
 * @property {[string, number][]} moments
 * @property {number[]} including
 */

/**
 * @typedef {{title: string, note: string} & (
 *   | {kind: "plots", plots: PlotData[]}
 *   | {kind: "lines", lines: ReplayData[], colour: Shading}
 *   | {kind: "losses", scene: SceneData, laps: (TimedLap & {label: string})[]}
 *   | {kind: "replay", replay: ReplayData}
 *   | {kind: "sensors", cars: CarData[]}
 *   | {kind: "colours", strips: StripData[]}
 * )} FigureData
 */

/** @param {FigureData} data */
export async function figureCard(data) {
  if (data.kind === "replay") {
    const { scene, drives } = await loadReplay(data.replay);
    return new ReplayPlayer(scene, drives, drives[0], data).element;
  }
  const views = await viewsOf(data);
  const grid = element("div", { class: `grid ${data.kind}` }, ...views);
  grid.style.setProperty("--columns", String(columnsFor(views.length)));
  return card(data.title, data.note, grid);
}

/** @param {Exclude<FigureData, {kind: "replay"}>} data */
async function viewsOf(data) {
  switch (data.kind) {
    case "plots":
      return data.plots.map(plotView);
    case "lines":
      return lineViews(data.lines, data.colour);
    case "losses":
      return lossViews(data.scene, data.laps);
    case "sensors":
      return sensorViews(data.cars);
    case "colours":
      return data.strips.map(hueStrip);
  }
}

/**
 * At most four to a row, leaving few gaps in the last.
 * @param {number} count
 */
function columnsFor(count) {
  if (count === 4) return 2;
  return count > 6 && count !== 9 ? 4 : Math.min(count, 3);
}

/** @param {PlotData} data */
function plotView({ curves, ...shared }) {
  /** @type {Chart} */
  const chart = new Chart({
    ...shared,
    wholeX: shared.x.every(Number.isInteger),
    describeX: (index) => `${shared.xName}: ${precise(shared.x[index])}`,
    pointed: (index) => chart.showCursor(index),
    series: curves.map(({ name, values, low, high }, index) => ({
      name,
      values,
      band: low && high ? [low, high] : undefined,
      colour: SERIES_COLOURS[index % SERIES_COLOURS.length],
      format: precise,
    })),
  });
  return chart.element;
}

/**
 * @param {ReplayData[]} lines
 * @param {Shading} shading
 */
async function lineViews(lines, shading) {
  const loaded = (await Promise.all(lines.map((line) => loadReplay(line)))).map(
    ({ scene, drives: [drive] }) => {
      return { scene, drive, states: drive.stretch(0, drive.endS).states };
    },
  );
  const all = loaded.flatMap(({ states }) => states);
  return loaded.map(({ scene, drive, states }) => {
    /** @type {LineMap} */
    const map = new LineMap(scene, drive, states, drive.ended === "crashed", (index) => {
      map.showCursor(index);
    });
    map.shade(shading, rangeOf(all, shading));
    const best = drive.lapsS[drive.bestLap];
    const result = drive.lapsS.length ? `Best lap ${clock(best)}` : drive.outcome;
    return headed(drive.label, result, map.element);
  });
}

/**
 * @param {SceneData} sceneData
 * @param {(TimedLap & {label: string})[]} laps
 */
async function lossViews(sceneData, laps) {
  const scene = await loadScene(sceneData);
  return laps.map((lap) => {
    const [map, line] = [new TimeLostMap(), new TimedLine(lap)];
    map.show(scene, line);
    return headed(lap.label, line.summary, map.element);
  });
}

/**
 * @param {string} label
 * @param {string} result
 * @param {Element} view
 */
function headed(label, result, view) {
  const head = element("h3", {}, label, element("span", { class: "note" }, result));
  return element("div", {}, head, view);
}
