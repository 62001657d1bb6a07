/** The ways to begin a track: a blank sheet, the generator, the library, or a file. */

import { distance } from "../../../../view/web/js/format.js";
import { fileChooser } from "../file-input.js";
import { ICONS } from "../icons.js";
import { action, folded, row, select, slider, textField } from "../widgets.js";
import { toast } from "../toast.js";

/** @import { App } from "../app.js" */
/** @import { Room } from "./messages.js" */

const MOST_FILES = 8;

/**
 * @param {Room} room
 * @param {App} app
 */
export function sources(room, app) {
  const length = slider({
    label: "Length",
    min: 1200,
    max: 6000,
    step: 100,
    value: 2400,
    format: distance,
  });
  const difficulty = slider({
    label: "Difficulty",
    min: 0,
    max: 1,
    step: 0.05,
    value: 0.7,
    format: (share) => `${Math.round(100 * share)}%`,
  });
  const seed = textField({ label: "Seed", placeholder: "A new one each time" });
  const generate = () => {
    const typed = seed.value.trim();
    if (!/^\d{0,15}$/.test(typed)) return toast("A seed is a whole number, such as 7.", "problem");
    const settings = { length_m: length.value, difficulty: difficulty.value };
    return room.ask("generate", { seed: typed ? Number(typed) : null, ...settings });
  };

  /** @param {File[]} given */
  async function take(given) {
    if (given.length > MOST_FILES) {
      return toast(
        "Drop one track at a time, with any picture, boundaries or tilesets that it needs.",
        "problem",
      );
    }
    const files = [];
    for (const file of given) {
      files.push({ name: (await app.library.upload(file)).name, original: file.name });
    }
    if (files.length) await room.ask("take", { files });
  }

  const chooser = fileChooser(take);
  const library = app.library.picker("tracks", {
    label: "Edit a track",
    choices: [["", "Choose…"]],
    change: (track) => {
      library.set("");
      return track && room.ask("edit", { track });
    },
  });
  const unfinished = select({
    label: "Unfinished",
    change: (drawing) => {
      unfinished.set("");
      return drawing && room.ask("resume", { drawing });
    },
  });
  unfinished.element.hidden = true;
  room.on("unfinished", (names) => {
    unfinished.offer([["", "Choose…"], ...names]);
    unfinished.element.hidden = !names.length;
  });

  return {
    parts: [
      row(
        action("Circuit", () => room.ask("new", { kind: "circuit" }), {
          icon: ICONS.tracks,
          title: "Draw a new circuit",
        }),
        action("Arena", () => room.ask("new", { kind: "arena" }), {
          icon: ICONS.plus,
          title: "Draw a new arena",
        }),
        action("Generate", generate, { icon: ICONS.again }),
      ),
      row(
        library,
        action("Open a file", () => chooser.click(), { title: "Or drop one on the drawing" }),
      ),
      unfinished.element,
      chooser,
    ],
    generator: folded("Generator", length, difficulty, seed),
    take,
  };
}
