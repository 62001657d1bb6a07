/** Read-outs that change as cars drive. */

import { element, setText } from "./dom.js";

/**
 * Large figures side by side: `tiles({best: "Best lap"}).set({best: "0:41.20"})`.
 * @template {string} Key
 * @param {Record<Key, string>} labels
 */
export function tiles(labels) {
  const keys = /** @type {Key[]} */ (Object.keys(labels));
  const figures = keys.map(() => element("dd", {}, "–"));
  const parts = keys.map((key, at) =>
    element("div", {}, element("dt", {}, labels[key]), figures[at]),
  );
  return {
    element: element("dl", { class: "tiles" }, ...parts),
    /** @param {Partial<Record<Key, string>>} texts */
    set(texts) {
      keys.forEach((key, at) => texts[key] !== undefined && setText(figures[at], texts[key]));
    },
  };
}
