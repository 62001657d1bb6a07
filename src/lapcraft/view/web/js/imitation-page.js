/** The report that `lapcraft imitate` writes. */

import { element } from "./dom.js";
import { figureCard } from "./figures.js";
import { importanceCard } from "./importance.js";
import { card, pageData, showPage } from "./shell.js";
import { tableCard } from "./table.js";
import { treeCard } from "./tree.js";

/** @import { FigureData } from "./figures.js" */
/** @import { ImportanceData } from "./importance.js" */
/** @import { TableData } from "./table.js" */
/** @import { TreeData } from "./tree.js" */

/**
 * @typedef {object} ImitationData made by `learn/imitation/report.py`
 * @property {string} title
 * @property {[string, string][]} facts
 * @property {string} verdict
 * @property {string[]} chosen lines about the columns
 * @property {string[]} warnings
 * @property {TableData} table
 * @property {FigureData[]} figures
 * @property {ImportanceData} importance
 * @property {TreeData | null} tree
 */

const data = /** @type {ImitationData} */ (pageData());

/** @param {string} text its later lines, if any, are a table */
function warning(text) {
  const [first, ...rest] = text.split("\n");
  const more = element("pre", { class: "scrolls" }, rest.join("\n"));
  const details = element("details", {}, element("summary", {}, "The columns"), more);
  return element("div", { class: "caution", role: "note" }, first, rest.length ? details : "");
}

const models = tableCard(data.table);
models.append(element("p", { class: "ranking" }, data.verdict));

showPage(
  "imitation report",
  data.title,
  data.facts,
  models,
  ...data.warnings.map(warning),
  ...(await Promise.all(data.figures.map(figureCard))),
  importanceCard(data.importance),
  ...(data.tree ? [treeCard(data.tree)] : []),
  card("Columns", "", ...data.chosen.map((line) => element("p", {}, line))),
);
