/** A car's genes: a stripe for each weight, and a bar for each of the others. */

import { Canvas } from "../../../../view/web/js/canvas.js";
import { element } from "../../../../view/web/js/dom.js";
import { number, precise, sentence } from "../../../../view/web/js/format.js";
import { palette } from "../../../../view/web/js/theme.js";
import { note } from "../widgets.js";

/** @import { Focus, GeneValue } from "./messages.js" */

const MOST_STRIPES = 1000;
/** A parameter's name ends with its unit, which reads better after its value. */
const UNITS = Object.entries({
  mps2: " m/s²",
  mps: " m/s",
  degps2: "°/s²",
  degps: "°/s",
  deg: "°",
  per_s: " /s",
  kg: " kg",
  m: " m",
  s: " s",
}).map(([ending, unit]) => ({ ending: new RegExp(`_${ending}\\b`), unit }));

export function genes() {
  /** @type {number[]} */
  let weights = [];
  /** @type {Canvas} */
  const stripes = new Canvas("The car's weights, a stripe for each", (context) => {
    const shown = weights.slice(0, MOST_STRIPES);
    const typical = shown.map(Math.abs).sort((a, b) => b - a)[shown.length >> 4] || 1;
    const [pitch, middle] = [stripes.width / shown.length, stripes.height / 2];
    for (const [index, weight] of shown.entries()) {
      const reach = Math.sign(weight) * Math.min(Math.abs(weight) / typical, 1);
      context.fillStyle = weight < 0 ? palette.second : palette.first;
      context.fillRect(index * pitch, middle, Math.max(0.8 * pitch, 1), -reach * middle);
    }
  });
  stripes.element.removeAttribute("tabindex");
  const count = note("");
  const strip = element("div", { class: "strand" }, element("div", {}, stripes.element), count);
  const others = element("dl", { class: "traits", tabindex: "0", "aria-label": "Genes" });
  return {
    element: element("div", { class: "genes" }, strip, others),
    /** @param {Focus} focus */
    show(focus) {
      weights = focus.network?.weights ?? [];
      [strip.hidden, others.hidden] = [!weights.length, !focus.genes.length];
      count.textContent = `${number(weights.length)} weights`;
      stripes.repaint();
      others.replaceChildren(...focus.genes.map(trait));
    },
  };
}

/** @param {GeneValue} gene */
function trait({ name, value, low, high }) {
  const bar = element("i");
  bar.style.setProperty("--share", `${(value - low) / (high - low || 1)}`);
  const { ending = "", unit = "" } = UNITS.find((each) => each.ending.test(name)) ?? {};
  const words = sentence(
    name
      .replace(ending, "")
      .replace(/^(car|driver)\./, "")
      .replaceAll(".", " "),
  );
  return element(
    "div",
    { title: `${name}, from ${precise(low)} to ${precise(high)}` },
    element("dt", {}, words),
    element("dd", {}, bar, precise(value) + unit),
  );
}
