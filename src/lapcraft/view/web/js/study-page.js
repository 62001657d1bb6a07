/** The page that `lapcraft reproduce` writes. */

import { claimsCard } from "./claims.js";
import { element } from "./dom.js";
import { figureCard } from "./figures.js";
import { pageData, showPage } from "./shell.js";
import { tableCard } from "./table.js";

/** @import { ClaimData } from "./claims.js" */
/** @import { FigureData } from "./figures.js" */
/** @import { TableData } from "./table.js" */

/**
 * @typedef {object} StudyData made by `studies/results.py`
 * @property {string} title
 * @property {string} source
 * @property {[string, string][]} facts
 * @property {string | null} caution
 * @property {ClaimData[]} claims
 * @property {TableData[]} tables
 * @property {FigureData[]} figures
 */

const data = /** @type {StudyData} */ (pageData());

showPage(
  "study",
  data.title,
  data.facts,
  element("p", { class: "source" }, data.source),
  ...(data.caution ? [element("p", { class: "caution", role: "note" }, data.caution)] : []),
  claimsCard(data.claims),
  ...data.tables.map(tableCard),
  ...(await Promise.all(data.figures.map(figureCard))),
);
