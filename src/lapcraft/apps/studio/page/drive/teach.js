/** Record, teach, and see what the pupils made of it. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { clock, number, sentence } from "../../../../view/web/js/format.js";
import { ICONS } from "../icons.js";
import { command, table } from "../readouts.js";
import { action, note, row, section } from "../widgets.js";

/** @import { App } from "../app.js" */
/** @import { Topics } from "./messages.js" */
/** @import { DriveLink } from "./view.js" */

const DOT = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z";
const CAP = "M8 2l8 4-8 4-8-4zM3.5 9L8 11.2 12.5 9v3c-2 2-7 2-9 0z";

/**
 * @param {DriveLink} room
 * @param {App} app
 */
export function teachSection(room, app) {
  const toggle = () => room.ask("record", { on: !room.latest("recording")?.on });
  const record = action("Record", toggle, { icon: DOT });
  const teach = action("Teach", () => room.ask("teach"), { icon: CAP });
  const advice = note("");
  const log = element("a", { download: "" }, "Download the log");
  const afresh = element("button", { type: "button" }, "New recording");
  const links = element("p", { class: "links", hidden: "" }, log, afresh);
  const install = command();
  const why = note("Teach needs two more packages. Install them in another terminal:");
  const lacking = element("div", { hidden: "" }, why, install.element);
  record.classList.add("record");
  afresh.addEventListener("click", () => room.tell("new_recording"));

  room.on("recording", (recording) => {
    record.classList.toggle("on", recording.on);
    setText(record.lastChild ?? record, recording.on ? "Stop" : "Record");
    teach.classList.toggle("main", recording.seconds >= recording.leastS);
    setText(advice, adviceFor(recording));
    lacking.hidden = !recording.install;
    install.set(recording.install ?? "");
    links.hidden = recording.on || !recording.log;
    if (recording.log) log.href = app.library.urlOf(recording.log);
  });
  const parts = [row(record, teach), advice, lacking, links, results(room)];
  return section("Teach it to drive", ...parts);
}

/** @param {Topics["recording"]} recording */
function adviceFor({ on, seconds, leastS, correcting }) {
  if (correcting)
    return `Steer when your pupil goes wrong, and let go to hand back. Then press Teach. Corrections: ${correcting.takeovers}.`;
  if (!on && !seconds)
    return "Record a lap or two, and three models will learn to steer as you do.";
  if (!seconds) return "Now drive. Only time on the move counts.";
  if (seconds < leastS) return `${seconds} s recorded. Teach needs ${leastS} s or more.`;
  return `${seconds} s recorded. Press Teach, or record more for better pupils.`;
}

/** @param {DriveLink} room */
function results(room) {
  const marks = table("Your pupils", ["Pupil", "Error", "Trial lap", "Contacts"]);
  const challenge = action("Race your pupils", () => room.ask("race_pupils"), {
    icon: ICONS.drive,
  });
  const correct = action("Correct the best", () => room.ask("correct"), { icon: CAP });
  room.on("recording", ({ canCorrect, correcting }) => {
    correct.hidden = !canCorrect || Boolean(correcting);
  });
  const [report, line] = [
    element("a", { target: "_blank", rel: "noopener" }, "Open the report"),
    command(),
  ];
  const made = element(
    "div",
    { class: "pupils", hidden: "" },
    marks.element,
    challenge,
    correct,
    element("p", { class: "links" }, report),
    line.element,
  );
  room.on("lesson", (lesson) => {
    made.hidden = false;
    marks.set(
      lesson.pupils.map(({ model, error, bestLapS, contacts }) => [
        sentence(model),
        number(error, 2),
        bestLapS === null ? "none" : clock(bestLapS),
        `${contacts}`,
      ]),
    );
    report.href = lesson.report;
    line.set(lesson.command);
  });
  return made;
}
