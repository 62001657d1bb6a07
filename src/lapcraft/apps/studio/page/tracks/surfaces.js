/** The controls of a drawing's edges, and of the patch that is chosen. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { precise, sentence } from "../../../../view/web/js/format.js";
import { action, row, section, segments, slider } from "../widgets.js";
import { gripOf, isOfPatch } from "./board.js";

/** @import { Board } from "./board.js" */
/** @import { Drawing, Room } from "./messages.js" */
/** @typedef {{grip: number, drag_per_s: number, boost_mps2: number}} Figures */

const KINDS = ["ice", "mud", "boost"];

/**
 * @param {Room} room
 * @param {Board} board
 */
export function surfaces(room, board) {
  const chosenGrip = () => board.chosen && gripOf(board.chosen);
  const edges = segments({
    label: "Edges",
    choices: ["Walls", "Open edges"],
    change: (choice) =>
      room.ask("set_off_road", {
        surface: choice === "Walls" ? null : board.drawing?.named_surfaces.grass,
      }),
  });
  const ground = figureSliders(" off the road", (surface, gesture) =>
    room.stream("set_off_road", { surface, gesture }),
  );
  const own = figureSliders("", (surface, gesture) => {
    const grip = chosenGrip();
    if (grip) room.stream("set_patch", { grip, surface, gesture });
  });
  const kinds = KINDS.map((kind) =>
    action(sentence(kind), () => {
      const [grip, surface] = [chosenGrip(), board.drawing?.named_surfaces[kind]];
      return grip && surface && room.ask("set_patch", { grip, surface });
    }),
  );
  const title = element("strong", { "aria-live": "polite" });
  const card = element(
    "div",
    { class: "chosen", hidden: "" },
    title,
    row(...kinds),
    ...own.elements,
    row(
      action("Add corner", () => board.addPatchCorner()),
      action("Delete", () => board.remove()),
    ),
  );
  board.element.append(card);
  const groundSliders = ground.elements.slice(0, 2);

  /** @param {Drawing} drawing */
  function update(drawing) {
    const handle = board.chosen;
    edges.set(drawing.off_road ? "Open edges" : "Walls");
    for (const each of groundSliders) each.hidden = !drawing.off_road;
    if (drawing.off_road) ground.set(drawing.off_road);
    card.hidden = !isOfPatch(handle);
    if (!handle || card.hidden) return;
    const corner = handle.part === "vertex" ? `, corner ${handle.within + 1}` : "";
    setText(title, `Patch ${handle.number + 1}${corner}`);
    own.set(drawing.patches[handle.number]);
  }

  return { section: section("Surfaces", edges, ...groundSliders), update };
}

/**
 * Sliders for the grip, drag and boost of a surface.
 * @param {string} where ends each label
 * @param {(surface: Figures, gesture: string) => void} changed
 */
function figureSliders(where, changed) {
  let [figures, gesture] = [{ grip: 1, drag_per_s: 0, boost_mps2: 0 }, `${Math.random()}`];
  /** @type {[key: keyof Figures, label: string, min: number, max: number, step: number, unit: string][]} */
  const ranges = [
    ["grip", "Grip", 0.05, 2, 0.05, "×"],
    ["drag_per_s", "Drag", 0, 3, 0.05, "/s"],
    ["boost_mps2", "Boost", 0, 50, 0.5, "m/s²"],
  ];
  const sliders = ranges.map(([key, label, min, max, step, unit]) =>
    slider({
      label: label + where,
      min,
      max,
      step,
      format: (value) => `${precise(value)} ${unit}`,
      input: (value) => changed((figures = { ...figures, [key]: value }), gesture),
      change: () => (gesture = `${Math.random()}`),
    }),
  );
  return {
    elements: sliders.map((each) => each.element),
    set(/** @type {Figures} */ to) {
      figures = to;
      for (const [at, [key]] of ranges.entries()) sliders[at].set(to[key]);
    },
  };
}
