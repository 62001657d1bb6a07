/** One lap in detail: the driven line, with speed, pedal and slip along it. */

import { Chart } from "./chart.js";
import { element, groupName, radio, radioGroup } from "./dom.js";
import { clock, distance, number, sentence } from "./format.js";
import { LineMap } from "./line-map.js";
import { card } from "./shell.js";

/** @import { Drive } from "./drive.js" */
/** @import { Scene } from "./track.js" */

/**
 * @param {Scene} scene
 * @param {Drive} drive
 */
export function lapCard(scene, drive) {
  const { title, note, startS, spanS } = bestStretch(scene, drive);
  const { timesS, states } = drive.stretch(startS, spanS);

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
    new Chart({
      ...shared,
      title: "Slip angle (degrees between where it points and where it goes)",
      including: [-5, 5],
      series: [
        {
          name: "Slip",
          values: states.map((state) => state.slipDeg),
          colour: "third",
          shaded: ["third", "third"],
          format: (slip) => `${number(slip, 1)}°`,
        },
      ],
    }),
  ];
  const group = groupName();
  const shadings = /** @type {const} */ (["speed", "slip"]).map((shading, index) => {
    const input = radio(group, index === 0, () => map.shade(shading));
    return { label: element("label", {}, input, sentence(shading)) };
  });
  const choice = radioGroup("Colour the line by", "segments", shadings);
  const aside = element("div", { class: "options" }, note, choice);
  const traces = element("div", { class: "traces" }, ...charts.map((chart) => chart.element));
  return card(title, aside, element("div", { class: "pair" }, map.element, traces));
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
