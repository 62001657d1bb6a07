/** The Tracks view: a drawing board, and beside it what is wrong with the track and what to do. */

import { button, element, setText } from "../../../../view/web/js/dom.js";
import { distance } from "../../../../view/web/js/format.js";
import { takeDrops } from "../file-input.js";
import { ICONS } from "../icons.js";
import { tiles } from "../../../../view/web/js/tiles.js";
import { toast } from "../toast.js";
import { action, layout, note, row, section, textField } from "../widgets.js";
import { Board } from "./board.js";
import { guesses } from "./guesses.js";
import { shape } from "./shape.js";
import { sources } from "./sources.js";
import { surfaces } from "./surfaces.js";
import { toolbar } from "./toolbar.js";

/** @import { App } from "../app.js" */
/** @import { DrawingProblem, Room } from "./messages.js" */

/**
 * @param {Room} room
 * @param {App} app
 */
export function mount(room, app) {
  const board = new Board(room, () => update());
  const tools = toolbar(room, board);
  const shaping = shape(room, board);
  const surfacing = surfaces(room, board);
  const guessing = guesses(room, board);
  const opening = sources(room, app);
  const name = textField({ label: "Name", change: (name) => room.ask("rename", { name }) });
  const figures = tiles({ length: "Length", width: "Width", car: "Car" });
  const problems = element("ol", { class: "problems" });
  const savedAs = note("");

  /** @param {string} there @param {(track: string) => Promise<unknown>} begin */
  const takeTo = async (there, begin) => {
    const track = await room.ask("save");
    app.go(there);
    await begin(track);
  };
  const uses = [
    action(
      "Train on it",
      () => takeTo("train", (track) => app.room("train").ask("start", { track })),
      {
        primary: true,
        icon: ICONS.train,
      },
    ),
    action(
      "Drive on it",
      () => takeTo("drive", (track) => app.room("drive").ask("set_track", { track })),
      {
        icon: ICONS.drive,
      },
    ),
    action("Save", async () => toast(`Saved as ${await room.ask("save")}.`), { icon: ICONS.keep }),
    action("Download", async () => app.library.download(await room.ask("save")), {
      icon: ICONS.download,
    }),
  ];
  const byPoints = action("Edit points", () => room.ask("convert", { kind: "circuit" }));
  const byWalls = action("Edit walls", () => room.ask("convert", { kind: "arena" }));
  const conversions = row(byPoints, byWalls);

  const view = layout(
    board,
    section("Start from", ...opening.parts),
    section(
      "This track",
      name,
      figures,
      row(...uses.slice(0, 2)),
      row(...uses.slice(2)),
      conversions,
      savedAs,
    ),
    section("Problems", problems),
    shaping.section,
    surfacing.section,
    ...guessing.sections,
    opening.generator,
  );
  view.classList.add("tracks");
  takeDrops(view, opening.take);
  let listed = "";

  function update() {
    const { drawing } = board;
    if (!drawing) return;
    for (const part of [tools, shaping, surfacing, guessing]) part.update(drawing);
    name.set(drawing.name);
    const { length_m, width = "–", car = "–" } = drawing.figures ?? {};
    figures.set({
      length: length_m ? distance(length_m) : "–",
      width: width.replace(" to ", "–"),
      car,
    });
    for (const use of uses) use.disabled = drawing.problems.some(({ fatal }) => fatal);
    setText(savedAs, `Saved as ${drawing.saved_as}`);
    savedAs.hidden = !drawing.saved_as;
    shaping.section.hidden = drawing.kind === "file";
    conversions.hidden = drawing.kind !== "file" || !drawing.scene;
    for (const each of guessing.sections) each.hidden = drawing.kind !== "file";
    if (listed === (listed = JSON.stringify(drawing.problems))) return;
    problems.replaceChildren(...drawing.problems.map(problemItem));
    if (drawing.problems.length) return;
    const tick = element("span", { "aria-hidden": "true" }, "✓");
    problems.append(element("li", { class: "clear" }, tick, "None. It is ready to race."));
  }

  /**
   * @param {DrawingProblem} problem
   * @param {number} index
   */
  function problemItem({ text, at, fatal }, index) {
    const mark = at
      ? button(`Show problem ${index + 1}`, `${index + 1}`, () => board.lookAt(at))
      : element("span", { "aria-hidden": "true" }, "!");
    return element("li", fatal ? { class: "fatal" } : {}, mark, element("p", {}, text));
  }

  addEventListener("keydown", (event) => {
    const typing = event.target instanceof HTMLInputElement && event.target.type === "text";
    const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
    if (app.current !== room.name || typing || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    room.tell(key === "y" || event.shiftKey ? "redo" : "undo");
  });
  return view;
}
