/** Choosing what to train, and taking the run to the command line. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { ICONS } from "../icons.js";
import { command } from "../readouts.js";
import { toast } from "../toast.js";
import { action, note, row, section, textField } from "../widgets.js";
import { stopAt } from "./stop.js";

/** @import { App } from "../app.js" */
/** @import { Room } from "./messages.js" */

const OWN_TRACK = "";

/**
 * @param {Room} room
 * @param {App} app
 */
export function recipeSection(room, app) {
  let starting = 0;
  const show = () => {
    const run = room.latest("run");
    if (!run || starting) return;
    recipe.set(run.recipe);
    track.set(run.track ?? OWN_TRACK);
    setText(about, run.description);
  };
  /** @type {(recipe: string | null, track: string) => Promise<void>} */
  const start = async (recipe, track) => {
    starting++;
    try {
      await room.ask("start", { recipe, track: track || null });
    } finally {
      // If it was refused, the pickers go back to what is still training.
      starting--;
      show();
    }
  };
  const recipe = app.library.picker("recipes", {
    label: "Recipe",
    // Each recipe's car is made for a size of track, so a new recipe starts on its own.
    change: (name) => {
      track.set(OWN_TRACK);
      return start(name, OWN_TRACK);
    },
  });
  const track = app.library.picker("tracks", {
    label: "Track",
    choices: [[OWN_TRACK, "Recipe's own"]],
    // With no recipe named, the sliders stay as they are.
    change: (name) =>
      start(recipe.value === room.latest("run")?.recipe ? null : recipe.value, name),
  });
  const [about, stop] = [note(""), stopAt(room)];
  room.on("run", show);
  return section(
    "Train",
    row(recipe, track),
    about,
    row(
      action("Start again", () => room.ask("again"), { primary: true, icon: ICONS.again }),
      action("Skip", () => room.ask("skip"), {
        icon: ICONS.step,
        title: "Go on to the next generation",
      }),
    ),
    stop.field,
    stop.status,
  );
}

/** @param {Room} room */
export function commandSection(room) {
  const [fresh, resume] = [command(), command()];
  const kept = element("div", { class: "kept" }, note("To go on with this run there:"));
  kept.append(resume.element);
  const name = textField({ label: "Name of the run" });
  const keep = async () => {
    const folder = await room.ask("keep", { name: name.value });
    name.set("");
    toast(`The run is in ${folder}, with its report.`);
  };
  room.on("run", (run) => {
    fresh.set(run.command);
    resume.set(run.resumeCommand ?? "");
    kept.hidden = !run.resumeCommand;
    const usual = run.folder?.split("/").at(-1) ?? run.trackName;
    name.element.querySelector("input")?.setAttribute("placeholder", usual);
  });
  return section(
    "On the command line",
    fresh,
    kept,
    row(name, action("Keep this run", keep, { icon: ICONS.keep })),
  );
}
