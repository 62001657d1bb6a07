/** The sliders that the server offers for this recipe. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { number, precise } from "../../../../view/web/js/format.js";
import { action, note, section, slider } from "../widgets.js";

/** @import { Room, RecipeSlider } from "./messages.js" */

/** This is only a floor under a spread that adapts, so 0 does not mean none. */
const ADAPTIVE = "optimiser.least_sigma";
const RESTING = "A change takes effect at the next generation.";

/** @param {Room} room */
export function settings(room) {
  const [general, score] = [0, 1].map(() => element("div", { class: "setting-grid" }));
  const weights = section("Score weights", score);
  const status = note(RESTING);
  status.role = "status";
  /** @type {Map<string, ReturnType<typeof slider>>} */
  const controls = new Map();
  let built = "";

  /** @param {RecipeSlider[]} offered */
  const build = (offered) => {
    controls.clear();
    for (const box of [general, score]) box.replaceChildren();
    for (const each of offered) {
      const control = sliderOf(each, (value) => room.ask("adjust", { key: each.key, value }));
      controls.set(each.key, control);
      (each.group === "Score" ? score : general).append(control.element);
    }
    weights.hidden = !score.children.length;
  };
  room.on("sliders", (offered) => {
    // They are kept while they can be, or a new generation would take one from under a finger.
    const shape = JSON.stringify(offered.map(({ key, low, high, step }) => [key, low, high, step]));
    if (shape !== built) build(offered);
    built = shape;
    for (const { key, value, pending } of offered) {
      controls.get(key)?.set(value);
      controls.get(key)?.element.classList.toggle("pending", pending);
    }
    const waiting = offered.filter(({ pending }) => pending).map(({ label }) => label);
    setText(status, waiting.length ? `At the next generation: ${waiting.join(", ")}.` : RESTING);
  });
  const reset = action("Reset", () => room.ask("reset"), {
    title: "Start again with the recipe's own settings",
  });
  return [section("Settings", general, status, reset), weights];
}

/**
 * @param {RecipeSlider} offered
 * @param {(value: number) => unknown} change
 */
function sliderOf({ key, label, help, value, low, high, step, unit }, change) {
  const format = (/** @type {number} */ to) =>
    key === ADAPTIVE && !to ? "auto" : `${step >= 1 ? number(to) : precise(to)} ${unit}`.trim();
  const control = slider({ label, value, min: low, max: high, step, format, change });
  control.element.title = help;
  control.element.querySelector("input")?.setAttribute("aria-description", help);
  return control;
}
