/** The controls of a drawing's shape, and of the handle that is chosen. */

import { precise, sentence } from "../../../../view/web/js/format.js";
import { element, setText } from "../../../../view/web/js/dom.js";
import { action, row, section, segments, slider } from "../widgets.js";
import { gripOf, isOfPatch } from "./board.js";

/** @import { Board } from "./board.js" */
/** @import { Drawing, GripOutput as Grip, Room } from "./messages.js" */

/**
 * @param {Room} room
 * @param {Board} board
 */
export function shape(room, board) {
  let gesture = `${Math.random()}`;
  /** @param {string} label @param {() => Grip | undefined} grip */
  const widthSlider = (label, grip) =>
    slider({
      label,
      min: 0.5,
      max: 50,
      log: true,
      format: (metres) => `${precise(metres)} m`,
      input: (width_m) => room.stream("widen", { width_m, grip: grip(), gesture }),
      change: () => (gesture = `${Math.random()}`),
    });
  const chosenGrip = () => board.chosen && gripOf(board.chosen);

  const width = widthSlider("Width all along", () => undefined);
  const widthHere = widthSlider("Width here", chosenGrip);
  const closed = segments({
    label: "Shape",
    choices: ["Circuit", "Open road"],
    change: (choice) => room.ask("set_closed", { closed: choice === "Circuit" }),
  });
  const crossing = segments({
    label: "Crossings",
    choices: [
      ["bridge", "Bridges"],
      ["flat", "Crossroads"],
    ],
    change: (choice) =>
      room.ask("set_crossing", { crossing: choice === "flat" ? "flat" : "bridge" }),
  });
  const reverse = action("Reverse", () => room.ask("reverse"));

  const startHere = action("Start here", () => {
    const grip = chosenGrip();
    board.choose(undefined);
    return grip && room.ask("start_at", { grip });
  });
  const removeWall = action("Delete wall", () => board.remove(true));
  const earlier = action("Earlier", () => board.reorder(-1), { title: "Cars pass it sooner" });
  const later = action("Later", () => board.reorder(1), { title: "Cars pass it later" });
  const title = element("strong", { "aria-live": "polite" });
  const buttons = row(
    startHere,
    removeWall,
    earlier,
    later,
    action("Delete", () => board.remove()),
  );
  const card = element("div", { class: "chosen", hidden: "" }, title, widthHere.element, buttons);
  board.element.append(card);

  /** @param {Drawing} drawing */
  function update(drawing) {
    const [handle, isCircuit] = [board.chosen, drawing.kind === "circuit"];
    width.element.hidden = widthHere.element.hidden = !isCircuit;
    crossing.element.hidden = !drawing.problems.some(({ fault }) => fault === "crossing");
    if (drawing.width_m) width.set(drawing.width_m);
    closed.set(drawing.closed ? "Circuit" : "Open road");
    crossing.set(drawing.crossing);
    // While things are being added, the card would be in the way of the next click.
    card.hidden = !handle || isOfPatch(handle) || board.tool !== "move";
    if (!handle) return;
    const { part, number, within } = handle;
    const corner = `Wall ${number + 1}, corner ${within + 1}`;
    const owner = part === "width" ? "point" : part === "heading" ? "start" : part;
    setText(title, part === "corner" ? corner : `${sentence(owner)} ${number + 1}`);
    startHere.hidden = !isCircuit || !drawing.closed || number === 0;
    removeWall.hidden = part !== "corner";
    earlier.hidden = later.hidden = part !== "waypoint";
    earlier.disabled = number === 0;
    later.disabled = !drawing.handles.some((each) => each.part === part && each.number > number);
    const point = drawing.handles.find((each) => each.part === "point" && each.number === number);
    if (point) widthHere.set(point.value);
  }

  return { section: section("Shape", width, row(closed, reverse), crossing), update };
}
