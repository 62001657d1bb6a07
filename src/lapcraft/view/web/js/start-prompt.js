/** Tells a player how to drive, by keys or by touch. */

import { element } from "./dom.js";

export function startPrompt() {
  const keys = (/** @type {string} */ names) => [...names].map((key) => element("kbd", {}, key));
  const help = (/** @type {string} */ names, /** @type {string} */ words) =>
    element("span", {}, ...keys(names), words);
  return element(
    "div",
    { class: "start-prompt", role: "status" },
    element("h2", { class: "by-keys" }, "Hold", ...keys("↑"), "to drive"),
    element(
      "p",
      { class: "by-keys" },
      help("←→", "steer"),
      help("↓", "brake"),
      help("R", "unstick"),
    ),
    element("p", { class: "by-keys" }, "WASD and gamepads work too."),
    element("h2", { class: "by-touch" }, "Hold ▲ to drive"),
    element("p", { class: "by-touch" }, "Steer with your other thumb."),
  );
}
