/** The run in the Train view: the command that does the same, and a button that saves it now. */

import { command } from "../readouts.js";
import { action, note, section } from "../widgets.js";

/** @import { App } from "../app.js" */

/**
 * @param {App} app
 * @param {(run: string) => void} kept
 */
export function trainingNow(app, kept) {
  const [train, line] = [app.room("train"), command()];
  const made = section(
    "Training now",
    note("This command trains with what the Train view is set to."),
    line,
    action("Save this run now", async () => kept(await train.ask("keep"))),
  );
  made.hidden = true;
  train.on("run", (run) => {
    made.hidden = false;
    line.set(run.command);
  });
  return made;
}
