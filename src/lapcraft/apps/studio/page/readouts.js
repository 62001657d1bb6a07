/** What views show and the user cannot change: figures, tables and a command to copy. */

import { button, element, icon, setText } from "../../../view/web/js/dom.js";
import { ICONS } from "./icons.js";
import { toast } from "./toast.js";
import { nodeOf } from "./widgets.js";

/** @import { Part } from "./widgets.js" */

/**
 * @param {string} name
 * @param {string[]} headings
 * @param {string} [empty] what to say while there are no rows
 */
export function table(name, headings, empty = "Nothing yet.") {
  const body = element("tbody");
  const head = element("tr", {}, ...headings.map((text) => element("th", { scope: "col" }, text)));
  const grid = element(
    "table",
    { "aria-label": name, hidden: "" },
    element("thead", {}, head),
    body,
  );
  const nothing = element("p", { class: "note" }, empty);
  return {
    element: element("div", { class: "list" }, grid, nothing),
    /** @param {Part[][]} rows */
    set(rows) {
      [grid.hidden, nothing.hidden] = [!rows.length, rows.length > 0];
      const cellsOf = (/** @type {Part[]} */ parts) =>
        parts.map((part) => element("td", {}, nodeOf(part)));
      body.replaceChildren(...rows.map((parts) => element("tr", {}, ...cellsOf(parts))));
    },
  };
}

/** A command line, with a button that copies it. */
export function command(text = "") {
  const code = element("code", {}, text);
  const copy = button("Copy the command", icon(ICONS.copy), async () => {
    try {
      await navigator.clipboard.writeText(code.textContent ?? "");
      toast("Copied.");
    } catch {
      getSelection()?.selectAllChildren(code);
      toast("The command is selected: copy it with your keyboard.");
    }
  });
  return {
    element: element("div", { class: "command" }, code, copy),
    set: (/** @type {string} */ to) => setText(code, to),
  };
}
