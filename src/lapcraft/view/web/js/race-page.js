/** The page that `lapcraft export --to html` writes. */

import { Controls } from "./controls.js";
import { button, element, icon } from "./dom.js";
import { listenToGamepads } from "./gamepad.js";
import { panAndZoom } from "./gestures.js";
import { LIVE_ICONS } from "./icons.js";
import { listenToKeys, pauseOnSpace } from "./keyboard.js";
import { pads } from "./pads.js";
import { raceBar } from "./race-bar.js";
import { raceBoard } from "./race-board.js";
import { RaceStage } from "./race-stage.js";
import { loadRace } from "./race.js";
import { loadScenery } from "./scenery.js";
import { pageData } from "./shell.js";
import { startPrompt } from "./start-prompt.js";
import { reducedMotion } from "./theme.js";
import { loadScene } from "./track.js";

/** @import { Point } from "./camera.js" */
/** @import { Marks } from "./marks.js" */
/** @import { RaceData } from "./race.js" */
/** @import { SceneryData } from "./scenery.js" */
/** @import { SceneData } from "./track.js" */

/**
 * @typedef {object} PageData made by `exports/page.py`
 * @property {RaceData} race
 * @property {SceneData & SceneryData} track
 * @property {{name: string, about: string, marks: Marks, path: Point[] | null}} driver
 * @property {string} carModule the name of the module that `exports/page_car.py` made
 */

const PICK_RADIUS_PX = 14;
/** At the end of an open road, the drivers wait this long and start again. */
const REST_S = 2;

const data = /** @type {PageData} */ (pageData());
export const race = await loadRace(data.race, (await import(data.carModule)).default);
const scene = { ...(await loadScene(data.track)), scenery: await loadScenery(data.track) };
export const stage = new RaceStage(race, scene, data.driver, show);

const controls = new Controls(({ steering, pedal }) => {
  if (race.player && pedal > 0 && pedal !== race.keys.pedal) stage.play(true);
  race.keys = { steering, pedal };
});
const actions = {
  /** @param {boolean} racing */
  start(racing) {
    stage.start(racing);
    if (racing) board.say("");
    stage.follow(racing || undefined);
    stage.play(!racing || race.keys.pedal > 0);
  },
  drop() {
    if (!race.dropBoxAhead(Math.random() < 0.5 ? -1 : 1)) refuseBox();
  },
  rescue() {
    if (race.player?.finished === false && race.player.putBack()) stage.look();
  },
};
const board = raceBoard(race, stage, () => actions.start(true));
const bar = raceBar(race, stage, data.driver, actions);
const [touch, prompt] = [pads(controls), startPrompt()];
const follow = button("Follow the car", icon(LIVE_ICONS.follow), () => {
  stage.follow(!stage.following);
});
const zoom = panAndZoom(stage.canvas, stage.camera, tap, { wheel: true, arrows: () => false });
zoom.prepend(follow);

const parts = [stage.canvas.element, ...board.elements, zoom, prompt, touch.element];
document.body.append(
  bar.element,
  element("main", { class: "stage" }, element("div", { class: "cockpit" }, ...parts)),
);
new ResizeObserver(() => {
  stage.coveredPx = touch.element.offsetHeight && touch.element.offsetHeight + 14;
}).observe(touch.element);

addEventListener("keydown", press, true);
const player = { active: () => race.player !== null, rescue: actions.rescue };
listenToKeys(controls, player);
listenToGamepads(controls, player);
pauseOnSpace(
  () => true,
  () => stage.play(!stage.playing),
);
addEventListener("blur", () => controls.letGo());
document.addEventListener("visibilitychange", () => controls.letGo());
actions.start(race.data.field !== null);
if (!race.player) stage.play(!reducedMotion.matches);

function show() {
  const { drivers, player, steps, timeS } = race;
  const rested = drivers.every((each) => each.finished && timeS > each.lapBeganS + REST_S);
  if (!player && rested) stage.start(false);
  prompt.hidden = !player || steps > 0;
  touch.element.hidden = !player;
  if (player) touch.show(player.controls);
  if (follow.ariaPressed !== `${stage.following}`) follow.ariaPressed = `${stage.following}`;
  board.show();
  bar.show();
}

/** @param {Point} pixels */
function tap(pixels) {
  const at = stage.camera.toWorld(...pixels);
  const lifted = race.liftBox(...at, PICK_RADIUS_PX / stage.camera.scale);
  if (!lifted && !race.dropBox(...at)) refuseBox();
  stage.canvas.repaint();
}

function refuseBox() {
  const { mostBoxes } = race.data;
  const full = race.boxes.length >= mostBoxes;
  board.say(full ? `There is room for ${mostBoxes} boxes.` : "A car is in the way of that box.");
}

/** @param {KeyboardEvent} event */
function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const onSlider = event.target instanceof Element && event.target.matches("[type=range]");
  if (["ArrowUp", "KeyW"].includes(event.code) && !race.player && !onSlider) actions.start(true);
  else if (event.key === "Escape" && race.player) actions.start(false);
  else if (event.key.toLowerCase() === "b") actions.drop();
  else if (event.key.toLowerCase() === "f") stage.follow(!stage.following);
  stage.canvas.repaint();
}
