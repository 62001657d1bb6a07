/** The frame that every offline page shares. */

import { element } from "./dom.js";

/** @returns {unknown} the data that `web/page.py` put in the page */
export function pageData() {
  return JSON.parse(document.getElementById("page-data")?.textContent ?? "null");
}
