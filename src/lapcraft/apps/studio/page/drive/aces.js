/** The aces that fill the grid: how hard they are to beat, their dials, and how many there are. */

import { element } from "../../../../view/web/js/dom.js";
import { number, sentence } from "../../../../view/web/js/format.js";
import { folded, segments, slider } from "../widgets.js";

/** @import { Topics } from "./messages.js" */
/** @import { DriveLink } from "./view.js" */

/** @param {DriveLink} room */
export function aceControls(room) {
  const made = element("div", { class: "aces" });
  const build = () => {
    const [dials, race] = [room.latest("dials"), room.latest("race")];
    if (dials && race && !made.hasChildNodes()) made.append(...partsFor(room, dials, race));
  };
  room.on("dials", build);
  room.on("race", build);
  return made;
}

/**
 * @param {DriveLink} room
 * @param {Topics["dials"]} dials
 * @param {Topics["race"]} race
 */
function partsFor(room, { dials, difficulties }, { mostAces }) {
  const difficulty = segments({
    label: "Difficulty",
    choices: difficulties.map((name) => [name, sentence(name)]),
    change: (name) => room.tell("set_difficulty", { name }),
  });
  const sliders = dials.map(({ key, label, low, high, step, hint }) => {
    const dial = slider({
      label,
      min: low,
      max: high,
      step,
      format: (share) => `${number(100 * share)}%`,
      input: (share) => room.stream("set_dials", { [key]: share }),
    });
    dial.element.title = hint;
    return dial;
  });
  const count = slider({
    label: "Aces on the grid",
    min: 0,
    max: mostAces,
    step: 1,
    format: number,
    change: (aces) => room.ask("set_race", { aces }),
  });
  room.on("dials", (now) => {
    difficulty.set(now.difficulty ?? "");
    now.dials.forEach(({ value }, at) => sliders[at].set(value));
  });
  room.on("race", ({ aces }) => {
    count.set(aces);
    for (const part of [difficulty, ...sliders]) part.element.hidden = !aces;
  });
  return [difficulty.element, folded("The aces' dials", ...sliders, count)];
}
