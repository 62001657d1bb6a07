/** The top of an exported page: who is driving, and what a visitor can do. */

import { button, checkbox, element, icon, setText } from "./dom.js";
import { LIVE_ICONS } from "./icons.js";
import { fieldControls } from "./race-dials.js";
import { themeButton } from "./theme.js";

/** @import { RaceStage } from "./race-stage.js" */
/** @import { Race } from "./race.js" */

const BOX = "M2 2h12v12H2zm2 2v8h8V4zM5 5h6v6H5z";

/**
 * @param {Race} race
 * @param {RaceStage} stage
 * @param {{name: string, about: string}} driver
 * @param {{start: (racing: boolean) => void, drop: () => void, rescue: () => void}} actions
 */
export function raceBar(race, stage, { name, about }, { start, drop, rescue }) {
  const role = worded("Race it", () => start(!race.player), LIVE_ICONS.drive);
  role.classList.add("main");
  const clear = worded("Clear", () => race.clearBoxes());
  const unstick = worded("Unstick", rescue);
  unstick.classList.add("unstick");
  const faces = [icon(LIVE_ICONS.play), icon(LIVE_ICONS.pause)];
  const play = button("Play or pause", faces[0], () => stage.play(!stage.playing));
  const solid = checkbox("Cars collide", race.solid, (on) => (race.solid = on));
  const restart = () => start(race.player !== null);
  const again = button("Start again", icon(LIVE_ICONS.again), restart);
  const { field } = race.data;
  const settings = field
    ? [unstick, fieldControls(race, field, solid, restart)]
    : [solid, unstick, paceSlider(race)];
  // What comes and goes is first, so that nothing moves under the pointer.
  const tools = [...settings, worded("Drop a box", drop, BOX), clear, role];
  const title = element("div", {}, element("h1", {}, name), element("p", { class: "note" }, about));
  const corner = element("div", { class: "corner" }, play, again, themeButton());
  const header = element(
    "header",
    {},
    title,
    element("div", { class: "actions" }, ...tools),
    corner,
  );
  header.addEventListener("click", () => stage.canvas.repaint());
  return {
    element: header,
    show() {
      setText(/** @type {Node} */ (role.lastChild), race.player ? "Watch" : "Race it");
      clear.disabled = !race.boxes.length;
      unstick.hidden = !race.player;
      solid.hidden = race.racers.length < 2 || !race.data.hasGrid;
      const face = faces[Number(stage.playing)];
      if (play.firstChild !== face) play.replaceChildren(face);
    },
  };
}

/**
 * @param {string} words
 * @param {() => void} action
 * @param {string} [outline]
 */
function worded(words, action, outline) {
  const face = [...(outline ? [icon(outline)] : []), element("span", {}, words)];
  const made = element("button", { type: "button", class: "worded" }, ...face);
  made.addEventListener("click", action);
  return made;
}

/** @param {Race} race */
function paceSlider(race) {
  const least = `${100 * race.data.leastPace}`;
  const input = element("input", { type: "range", min: least, max: "100", "aria-label": "Pace" });
  const value = element("span", { class: "value" });
  const show = () => setText(value, `${input.value}%`);
  input.valueAsNumber = Math.round(100 * race.dials.pace);
  input.addEventListener("input", () => {
    race.turn({ pace: input.valueAsNumber / 100 });
    show();
  });
  show();
  return element("label", { class: "pace" }, "Its pace", input, value);
}
