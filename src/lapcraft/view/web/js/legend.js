/** The key to a replay's picture. */

import { ANSWER } from "./answers.js";
import { element } from "./dom.js";
import { FIXED, MOVING } from "./obstacles.js";
import { PATH } from "./path.js";
import { STATES, stateChip } from "./states.js";

/** @import { Drive } from "./drive.js" */
/** @import { Scene } from "./track.js" */

/**
 * It names only what this replay has, and is hidden if that is nothing.
 * @param {Scene} scene
 * @param {Drive[]} drives
 */
export function legend({ obstacles }, drives) {
  /** @type {[shown: boolean, name: string, shape: string, colour: string][]} */
  const keys = [
    [drives.some((drive) => drive.path), "Path and nodes", "line", PATH],
    [drives.some((drive) => drive.arrivalsS.length), "An answer arrives", "dot", ANSWER],
    [drives.some((drive) => drive.passes.length), "A pass, on the timeline", "tick", "inherit"],
    [obstacles.some((each) => !each.tripsPerS), "Fixed obstacle", "block", FIXED],
    [obstacles.some((each) => each.tripsPerS), "Moving obstacle", "block moving", MOVING],
  ];
  const states = drives.some((drive) => drive.saysState) ? STATES : [];
  const items = [
    ...states.flatMap((doing) => (doing ? [stateChip(doing)] : [])),
    ...keys
      .filter(([shown]) => shown)
      .map(([, name, shape, colour]) => {
        const sample = element("i", { class: shape });
        sample.style.color = colour;
        return element("span", {}, sample, name);
      }),
  ];
  if (drives.some((drive) => drive.bounces)) {
    items.push(element("span", { class: "bump" }, "Contact"));
  }
  const key = element("div", { class: "legend", role: "group", "aria-label": "Legend" }, ...items);
  key.hidden = !items.length;
  return key;
}
