/** An exported page's controls for a field of aces: the difficulty, and the dials behind it. */

import { element, groupName, radio, radioGroup, setText } from "./dom.js";
import { number, sentence } from "./format.js";

/** @import { FieldData, Race } from "./race.js" */

/**
 * @param {Race} race
 * @param {FieldData} field
 * @param {HTMLElement} solid the switch for collisions, which goes with the dials
 * @param {() => void} startAgain
 */
export function fieldControls(race, { difficulties, knobs, paceShares }, solid, startAgain) {
  const group = groupName();
  const turn = (/** @type {Record<string, number>} */ dials) => {
    race.turn(dials);
    show();
  };
  const choices = Object.entries(difficulties).map(([name, dials]) => {
    const input = radio(group, false, () => turn(dials));
    return { dials, input, label: element("label", {}, input, sentence(name)) };
  });
  const sliders = knobs.map((knob) => {
    const made = slider(knob, (share) => `${number(100 * share)}%`);
    made.input.addEventListener("input", () => turn({ [knob.key]: made.input.valueAsNumber }));
    return made;
  });
  const hint = "This starts the race again";
  const count = slider({ label: "Aces", hint, low: 1, high: paceShares.length, step: 1 }, number);
  count.set(race.driverCount);
  count.input.addEventListener("input", () => {
    count.set((race.driverCount = count.input.valueAsNumber));
    startAgain();
  });

  function show() {
    for (const { dials, input } of choices) {
      input.checked = knobs.every(({ key }) => dials[key] === race.dials[key]);
    }
    knobs.forEach(({ key }, at) => sliders[at].set(race.dials[key]));
  }
  show();

  const rows = [...sliders, count].map(({ row }) => row);
  const panel = element("div", { class: "dials" }, ...rows, solid);
  const opener = element("button", { type: "button", class: "worded" }, "Dials");
  const open = (/** @type {boolean} */ wanted) => {
    [panel.hidden, opener.ariaExpanded] = [!wanted, `${wanted}`];
  };
  opener.addEventListener("click", () => open(Boolean(panel.hidden)));
  open(false);
  const difficulty = radioGroup("Difficulty", "segments", choices);
  return element("div", { class: "field-controls" }, difficulty, opener, panel);
}

/**
 * @param {Record<"label" | "hint", string> & Record<"low" | "high" | "step", number>} knob
 * @param {(value: number) => string} format
 */
function slider({ label, hint, low, high, step }, format) {
  const range = { min: `${low}`, max: `${high}`, step: `${step}` };
  const input = element("input", { type: "range", ...range, "aria-label": label });
  const reading = element("span");
  return {
    input,
    row: element("label", { title: hint }, label, reading, input),
    set(/** @type {number} */ value) {
      input.valueAsNumber = value;
      setText(reading, format(value));
    },
  };
}
