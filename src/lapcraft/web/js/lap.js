/** One lap in detail: the driven line, with speed and pedal along it. */

import { Chart } from "./chart.js";
import { element } from "./dom.js";
import { clock, distance, number } from "./format.js";
import { LineMap } from "./line-map.js";
import { clamp } from "./maths.js";
import { card } from "./shell.js";

/** @import { Drive } from "./drive.js" */
/** @import { Scene } from "./track.js" */

const SAMPLES_PER_S = 25;
const MOST_SAMPLES = 5000;

/**
 * @param {Scene} scene
 * @param {Drive} drive
 */
export function lapCard(scene, drive) {
  const { title, note, startS, spanS } = bestStretch(scene, drive);
  const steps = clamp(Math.ceil(spanS * SAMPLES_PER_S), 1, MOST_SAMPLES);
  const timesS = Array.from({ length: steps + 1 }, (_, step) => (spanS * step) / steps);
  const states = timesS.map((timeS) => drive.stateAt(startS + timeS));

  // A car that got nowhere has no distance to plot along.
  let furthestM = 0;
  const alongM = states.map(({ progressM }) => {
    return (furthestM = Math.max(furthestM, progressM - states[0].progressM));
  });
  const moved = furthestM > drive.lengthM;
  const pointed = (/** @type {number | null} */ index) => {
    for (const view of [map, ...charts]) view.showCursor(index);
  };
  const shared = {
    xName: moved ? "Distance (m)" : "Time (s)",
    x: moved ? alongM : timesS,
    describeX: (/** @type {number} */ index) =>
      `at ${distance(alongM[index])}, ${clock(timesS[index])}`,
    pointed,
  };
  const crashed = drive.ended === "crashed" && !drive.lapsS.length;
  const map = new LineMap(scene, drive, states, crashed, pointed);
  /** @type {Chart[]} */
  const charts = [
    new Chart({
      ...shared,
      title: "Speed (m/s)",
      including: [0],
      series: [
        {
          name: "Speed",
          values: states.map((state) => state.speedMps),
          colour: "first",
          shaded: ["first", "first"],
          format: (speed) => `${number(speed, 1)} m/s`,
        },
      ],
    }),
    new Chart({
      ...shared,
      title: "Pedal (1 is full throttle, −1 is full brake)",
      including: [-1, 1],
      series: [
        {
          name: "Pedal",
          values: states.map((state) => state.pedal),
          colour: "second",
          shaded: ["second", "first"],
          format: (pedal) => number(pedal, 2),
        },
      ],
    }),
  ];
  const traces = element("div", { class: "traces" }, ...charts.map((chart) => chart.element));
  return card(title, note, element("div", { class: "pair" }, map.element, traces));
}

/**
 * The best flying lap; failing that the only lap; failing that the whole run.
 * @param {Scene} scene
 * @param {Drive} drive
 */
function bestStretch(scene, { lapsS, lapStartsS, endS, outcome }) {
  if (!lapsS.length) {
    const note = `${outcome}, ${scene.closed ? "with no lap finished" : "short of the finish"}`;
    return { title: "Driven line", note, startS: 0, spanS: endS };
  }
  if (lapsS.length === 1) {
    const note = `${clock(lapsS[0], 3)} from a standing start`;
    return { title: "Driven line", note, startS: 0, spanS: lapsS[0] };
  }
  const lap = lapsS.indexOf(Math.min(...lapsS.slice(1)), 1);
  const note = `Lap ${lap + 1} of ${lapsS.length}, in ${clock(lapsS[lap], 3)}`;
  return { title: "Best flying lap", note, startS: lapStartsS[lap], spanS: lapsS[lap] };
}
