/** The tools that float over the board, with undo and redo, and a line that says what to do. */

import { button, element, icon, setText } from "../../../../view/web/js/dom.js";
import { ICONS } from "../icons.js";

/** @import { Board, Tool } from "./board.js" */
/** @import { Drawing, Room } from "./messages.js" */

const POINTER = "M3 1l10 8.2-4.4.6 2.3 4.4-1.9 1-2.3-4.5L3 13.6z";
const WALL =
  "M1 2h6v3.4H1zM8 2h7v3.4H8zM1 6.3h3v3.4H1zM5 6.3h6v3.4H5zM12 6.3h3v3.4h-3zM1 10.6h7V14H1zM9 10.6h6V14H9z";
const FLAG = "M3 1h1.7v14H3zM5.5 1.5H14l-2.5 3.2L14 8H5.5z";
const DART = "M15 8L2 14l3-6-3-6z";
const PUDDLE = "M2 4l7-2.5L15 6l-2 7-9 1.5L1 10z";
const UNDO = "M6 1.5L1 6l5 4.5V7h3.5a3 3 0 0 1 0 6H7v2h2.5a5 5 0 0 0 0-10H6z";
const REDO = "M10 1.5L15 6l-5 4.5V7H6.5a3 3 0 0 0 0 6H9v2H6.5a5 5 0 0 1 0-10H10z";

/** @typedef {[tool: Tool, label: string, icon: string, hint: string]} Offer */

/** @type {Offer} */
const PATCH = [
  "patch",
  "Patch",
  PUDDLE,
  "Click to add ice, mud or a boost, then drag its corners.",
];

/** @type {Record<Drawing["kind"], Offer[]>} */
const TOOLS = {
  circuit: [
    ["move", "Move", POINTER, "Drag a point to bend the road. Double-click to add one."],
    [
      "pen",
      "Pen",
      ICONS.tracks,
      "Draw a loop for a new circuit, or from road to road to redraw a stretch.",
    ],
    ["point", "Point", ICONS.plus, "Click to add a point."],
    PATCH,
  ],
  arena: [
    ["move", "Move", POINTER, "Drag a corner, a waypoint or a start. The route follows."],
    ["wall", "Wall", WALL, "Drag to draw a wall, or click corner by corner. Esc ends it."],
    [
      "waypoint",
      "Waypoint",
      FLAG,
      "Click to add a waypoint. To change its turn, click it with Move.",
    ],
    ["start", "Start", DART, "Click to add a start, then drag its diamond to turn it."],
    PATCH,
  ],
  file: [["move", "Move", POINTER, "Check the guesses, and correct any that are wrong."], PATCH],
};

/**
 * @param {Room} room
 * @param {Board} board
 */
export function toolbar(room, board) {
  const tools = element("div", { class: "tools" });
  const undo = button("Undo", icon(UNDO), () => room.ask("undo"));
  const redo = button("Redo", icon(REDO), () => room.ask("redo"));
  const hint = element("p", { class: "hint", "aria-live": "polite" });
  const bar = { class: "toolbar", role: "group", "aria-label": "Drawing tools" };
  /** @type {Drawing | undefined} */
  let before;

  /** @param {Drawing} drawing */
  const update = (drawing) => {
    const offered = TOOLS[drawing.kind];
    if (drawing.kind !== before?.kind) {
      tools.replaceChildren(...offered.map(([tool, label, face]) => toolButton(tool, label, face)));
    }
    if (drawing.sheet !== before?.sheet) {
      board.tool = drawing.kind === "circuit" && !drawing.handles.length ? "pen" : "move";
    }
    before = drawing;
    for (const [at, [tool, , , text]] of offered.entries()) {
      tools.children[at].ariaPressed = `${tool === board.tool}`;
      if (tool === board.tool) setText(hint, board.picking ? "Click the place." : text);
    }
    [undo.disabled, redo.disabled] = [!drawing.can_undo, !drawing.can_redo];
  };

  /**
   * @param {Tool} tool
   * @param {string} label
   * @param {string} face
   */
  function toolButton(tool, label, face) {
    const made = button(label, icon(face), () => {
      board.tool = tool;
      board.choose(undefined);
    });
    made.append(label);
    return made;
  }

  board.element.append(element("div", bar, tools, undo, redo), hint);
  return { update };
}
