/** Renaming the chosen thing, and deleting it. */

import { setText } from "../../../../view/web/js/dom.js";
import { ICONS } from "../icons.js";
import { action, note, row, section, textField } from "../widgets.js";

/** @import { Room } from "./messages.js" */
/** @import { Tile } from "./tile.js" */

/**
 * @param {Room} room
 * @param {Tile} tile
 * @param {(name: string) => void} renamed
 */
export function fileActions(room, { kind, entry: { name } }, renamed) {
  const file = name.split("/").at(-1) ?? "";
  const field = textField({
    label: "Name",
    value: kind === "runs" ? file : file.replace(/\.[^.]*$/, ""),
  });
  const rename = action("Rename", async () => {
    if (field.value.trim()) renamed(await room.ask("rename", { name, to: field.value }));
  });
  field.element.addEventListener("keydown", ({ key }) => key === "Enter" && rename.click());
  const remove = action("Delete", () => room.ask("delete", { name }), { icon: ICONS.close });
  // By a double click's second half, this button is the next thing's.
  remove.addEventListener("click", (e) => e.detail > 1 && e.stopImmediatePropagation(), true);
  return section("Its file", field, row(rename, remove));
}

/**
 * What was last deleted, and a button that brings it back.
 * @param {Room} room
 */
export function deleted(room) {
  const words = note("");
  words.role = "status";
  const undo = action("Undo delete", () => room.ask("undelete"), { icon: ICONS.again });
  const made = section("Deleted", words, undo);
  made.hidden = true;
  room.on("deleted", (name) => {
    made.hidden = !name;
    setText(words, `${name} is now in the working folder's .trash.`);
    made.scrollIntoView({ block: "nearest" });
  });
  return made;
}
