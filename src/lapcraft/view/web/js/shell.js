/** The frame that every offline page shares: its data, its head and its cards. */

import { element } from "./dom.js";
import { themeButton } from "./theme.js";

/** @import { Child } from "./dom.js" */

/** @returns {unknown} the data that `view/web/page.py` put in the page */
export function pageData() {
  return JSON.parse(document.getElementById("page-data")?.textContent ?? "null");
}

/**
 * @param {string} kind what sort of page this is
 * @param {string} title
 * @param {[string, string][]} facts labels and values
 * @param {...Child} cards
 */
export function showPage(kind, title, facts, ...cards) {
  const list = facts.map(([label, value]) =>
    element("div", {}, element("dt", {}, label), element("dd", {}, value)),
  );
  document.body.append(
    element(
      "header",
      {},
      element("p", { class: "kind" }, element("b", {}, "Lapcraft"), ` ${kind}`),
      element("h1", {}, title),
      themeButton(),
      element("dl", { class: "facts" }, ...list),
    ),
    element("main", {}, ...cards),
  );
}

/**
 * @param {string} title
 * @param {Child} aside a note or a control, shown beside the title
 * @param {...Child} content
 */
export function card(title, aside, ...content) {
  const head = [element("h2", {}, title), element("div", { class: "note" }, aside)];
  return element(
    "section",
    { class: "card", "aria-label": title },
    element("div", { class: "card-head" }, ...head),
    ...content,
  );
}
