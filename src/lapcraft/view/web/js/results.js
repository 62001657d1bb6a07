/** A race's results as a table. */

import { element, swatch } from "./dom.js";
import { clock, number } from "./format.js";
import { ranked } from "./order.js";
import { card } from "./shell.js";

/** @import { Drive } from "./drive.js" */

/** @typedef {Record<string, (drive: Drive) => number>} Counts by their headings */

/** @type {Counts} */
const ALONE = { Contacts: (drive) => drive.end.contacts };
/** @type {Counts} */
const AMONG_OTHERS = {
  "Wall contacts": (drive) => drive.end.contacts - drive.carContacts,
  "Car contacts": (drive) => drive.carContacts,
  Passes: (drive) => drive.passes.length,
};

/** @param {Drive[]} drives */
export function resultsCard(drives) {
  const order = ranked(drives);
  const counts = drives.some((drive) => drive.solid) ? AMONG_OTHERS : ALONE;
  const rows = order.map((drive, place) => {
    const cells = [
      drive.outcome,
      number(drive.lapsS.length),
      ...Object.values(counts).map((count) => number(count(drive))),
      drive.hasFinished() ? clock(drive.totalS, 3) : "–",
      drive.hasFinished() && place ? `+${number(drive.totalS - order[0].totalS, 3)} s` : "–",
      drive.lapsS.length ? clock(drive.lapsS[drive.bestLap], 3) : "–",
      `${number(drive.topSpeedMps, 1)} m/s`,
    ];
    return element(
      "tr",
      {},
      element("td", {}, number(place + 1)),
      element("th", { scope: "row" }, swatch(drive.colour), drive.label),
      ...cells.map((cell) => element("td", {}, cell)),
    );
  });
  const headings = [
    "Place",
    "Driver",
    "Result",
    "Laps",
    ...Object.keys(counts),
    "Time",
    "Gap",
    "Best lap",
    "Top speed",
  ].map((heading) => element("th", { scope: "col" }, heading));
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows),
  );
  return card("Results", "", element("div", { class: "scrolls" }, table));
}
