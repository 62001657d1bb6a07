/** What was guessed about a file, each with the controls that correct it. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { action, folded, note, row, section, select, textField, toggle } from "../widgets.js";

/** @import { Choice } from "../widgets.js" */
/** @import { Board } from "./board.js" */
/** @import { Drawing, Room } from "./messages.js" */

/** @type {Choice} */
const GUESSED = ["", "As guessed"];

/**
 * A line for each field of `TrackOptions`. The labels are those that `wording.py` refers to.
 * @type {Record<string, {label: string, example?: string, choices?: Choice[], place?: true}>}
 */
const OPTIONS = {
  width_m: { label: "Width (m)", example: "12" },
  length_m: { label: "Length (m)", example: "900" },
  scale: { label: "Scale (m per unit)", example: "0.1" },
  closed: { label: "Shape", choices: [GUESSED, ["true", "Circuit"], ["false", "Open road"]] },
  crossing: { label: "Crossings", choices: [GUESSED, ["bridge", "Bridge"], ["flat", "Flat"]] },
  start: { label: "Start (x, y)", example: "120, 45", place: true },
  road: { label: "Road (x, y on it)", example: "120, 45", place: true },
  pick: { label: "Line (name or number)", example: "2" },
  axes: { label: "Axes (right, up)", choices: [GUESSED, "x,y", "x,-y", "x,z", "x,-z"] },
  edges: { label: "Edges", choices: [GUESSED, ["walls", "Walls"], ["open", "Open"]] },
  off_road: { label: "Off the road", example: "mud" },
  surfaces: { label: "Surfaces (colour:kind)", example: "aaddff:ice" },
  reverse: { label: "Reverse" },
  side_roads: { label: "Keep side roads" },
};

/**
 * @param {Room} room
 * @param {Board} board
 */
export function guesses(room, board) {
  const list = element("div", { class: "guesses" });
  const others = element("div", { class: "guesses" });
  const rest = folded("Other corrections", others);
  const controls = new Map(Object.keys(OPTIONS).map((key) => [key, control(key)]));
  let shown = "";

  /** @param {string} option */
  function control(option) {
    const { label, example, choices, place } = OPTIONS[option];
    const change = async (/** @type {string} */ value) => {
      try {
        await room.ask("correct", { option, value });
      } finally {
        fillIn(room.latest("drawing")?.file?.options ?? {});
      }
    };
    if (choices) return select({ label, choices, change });
    if (!example) {
      const { element, set } = toggle({ label, change: (on) => change(on ? "true" : "") });
      return { element, set: (/** @type {string} */ text) => set(text === "true") };
    }
    const field = textField({ label, placeholder: `such as ${example}`, change });
    if (!place) return field;
    const pointOut = () => {
      const which = option === "start" ? "start" : "road";
      board.picking = (at) => room.ask("point_out", { option: which, at });
      board.choose(undefined);
    };
    const pointer = action("Point", pointOut, { title: `Click the ${option} on the drawing` });
    pointer.ariaLabel = pointer.title;
    return { element: row(field, pointer), set: field.set };
  }

  /** @param {Record<string, unknown>} options */
  function fillIn(options) {
    for (const [key, { set }] of controls) set(`${options[key] ?? ""}`);
  }

  /** @param {Drawing} drawing */
  function update({ file, scene }) {
    const text = JSON.stringify(file);
    if (!file || text === shown) return;
    shown = text;
    const scaleLabel = controls.get("scale")?.element.querySelector("span");
    if (scaleLabel) setText(scaleLabel, `Scale (m per ${file.unit})`);
    const focused = document.activeElement;
    const unplaced = new Map(controls);
    const take = (/** @type {string[]} */ keys) =>
      keys.flatMap((key) => {
        const found = unplaced.get(key);
        return unplaced.delete(key) && found ? [found.element] : [];
      });
    const cards = file.guesses.map(({ text, options }) => card(text, take(options)));
    const corrected = take(Object.keys(file.options));
    if (corrected.length) cards.push(card("Your corrections", corrected));
    list.replaceChildren(...cards);
    if (!cards.length) list.append(note(scene ? "Nothing had to be guessed." : "None yet."));
    others.replaceChildren(...take([...unplaced.keys()]));
    fillIn(file.options);
    if (focused instanceof HTMLElement) focused.focus();
  }

  return { sections: [section("Guesses", list), rest], update };
}

/**
 * @param {string} text
 * @param {HTMLElement[]} controls
 */
function card(text, controls) {
  const parts = controls.length ? [row(...controls)] : [];
  return element("div", { class: "guess" }, element("p", {}, text), ...parts);
}
