/** Shows any live room: its track and cars, with playback, a camera, and a place for tools. */

import { Camera } from "../../../../view/web/js/camera.js";
import { Canvas } from "../../../../view/web/js/canvas.js";
import { button, element, icon } from "../../../../view/web/js/dom.js";
import { panAndZoom } from "../../../../view/web/js/gestures.js";
import { FollowedPath } from "../../../../view/web/js/path.js";
import { loadScenery } from "../../../../view/web/js/scenery.js";
import { palette } from "../../../../view/web/js/theme.js";
import { loadScene } from "../../../../view/web/js/track.js";
import { ICONS } from "../icons.js";
import { plainKey } from "../input.js";
import { LiveCar } from "../../../../view/web/js/live-car.js";
import { shownLength } from "../../../../view/web/js/crowd.js";
import { AutoCamera } from "../../../../view/web/js/auto-camera.js";
import { readFrame } from "./frame.js";
import { FrameClock } from "./frame-clock.js";
import { Painter } from "../../../../view/web/js/painter.js";
import { Tools } from "./tools.js";
import { PlaybackBar } from "./playback-bar.js";

/** @import { Point } from "../../../../view/web/js/camera.js" */
/** @import { Context } from "../../../../view/web/js/canvas.js" */
/** @import { Marks } from "../../../../view/web/js/marks.js" */
/** @import { Scenery, SceneryData } from "../../../../view/web/js/scenery.js" */
/** @import { TimedLine } from "../../../../view/web/js/time-lost.js" */
/** @import { Scene, SceneData } from "../../../../view/web/js/track.js" */
/** @import { RoomLink } from "../room-link.js" */
/** @import { BoxState, Cars } from "../train/messages.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Tool } from "./tools.js" */

const PICK_RADIUS_PX = 14;
/** It goes on painting for this long after a frame, to glide and to let flashes fade. */
const AFTERGLOW_MS = 600;
const LONGEST_PAINT_S = 0.1;
/** Up to just above the playback bar, which would hide the start line of many tracks. */
const PLAYBACK_BAR_PX = 74;

export class LiveStage {
  /** What is drawn. Call `repaint` after a change. */
  show = { rays: true, states: true, paths: true, marks: true, skids: true, names: true };
  /** @type {Scene & {scenery: Scenery} | null} */
  scene = null;
  /** @type {Marks} */
  marks = { gates: [], waypoints: [] };
  /** @type {FollowedPath[]} */
  paths = [];
  /** @type {TimedLine | null} drawn in place of the paths */
  timedLine = null;
  /** @type {BoxState[]} */
  boxes = [];
  /** @type {LiveCar[]} */
  cars = [];
  /** @type {Frame | null} the latest, which `cars` goes with */
  frame = null;
  /** Laid over the top left, for a view's read-outs. */
  hud = element("div", { class: "live-hud" });
  /** Laid over the top right, for the buttons of tools. */
  toolbar = element("div", { class: "live-tools", role: "group", "aria-label": "Tools" });
  /** How much of the bottom corners a view covers. The overview and the scale keep above it. */
  coveredPx = 0;
  canvas = new Canvas("The cars on the track", (context) => this.#paint(context), true);
  camera = new Camera(this.canvas);

  /** @type {Cars | null} */
  #roster = null;
  /** @type {Cars | null} the one that `cars` was made from */
  #applied = null;
  #trackText = "";
  #tools = new Tools(this.canvas, this.camera);
  #autoCamera = new AutoCamera(this.camera, PLAYBACK_BAR_PX);
  #painter = new Painter(this);
  #clock = new FrameClock();
  #playback;
  #follow = button("Follow the car", icon(ICONS.follow), () => this.follow(!this.following));
  /** @type {((frame: Frame) => void)[]} */
  #listeners = [];
  #arrivedMs = 0;
  #paintedMs = 0;

  /**
   * @param {RoomLink} room
   * @param {object} [options]
   * @param {boolean} [options.follow] by default it does if cars would otherwise be tiny
   * @param {number} [options.fastest] the greatest speed on offer
   * @param {Partial<LiveStage["show"]>} [options.show]
   */
  constructor(room, { follow, fastest = Infinity, show = {} } = {}) {
    this.room = room;
    this.#autoCamera.wish = follow;
    Object.assign(this.show, show);
    this.#playback = new PlaybackBar(room, fastest);
    const zoom = panAndZoom(this.canvas, this.camera, (at) => this.#tap(at), {
      wheel: true,
      arrows: () => !this.player,
    });
    zoom.prepend(this.#follow);
    const overlays = [this.hud, this.toolbar, this.#playback.element, zoom];
    this.element = element("div", { class: "live" }, this.canvas.element, ...overlays);
    this.canvas.element.ariaKeyShortcuts = "Space F [ ] Escape + - 0";
    this.addTool({ hover: (at) => this.carAt(at) && "pointer", key: (event) => this.#key(event) });

    room.on("scene", (scene) => this.#setScene(scene));
    room.on("cars", (roster) => (this.#roster = roster));
    room.on("clock", () => this.repaint());
    room.on("boxes", (boxes) => {
      this.boxes = boxes;
      this.repaint();
    });
    room.onFrame((buffer) => this.#receive(buffer));
  }

  /** The selected car, or else the leader. The frame's rays and activations are its own. */
  get focus() {
    return this.frame && this.cars[this.frame.focus];
  }

  get selected() {
    return this.frame?.selected ? this.focus : null;
  }

  /** @returns {LiveCar | null} the car that this page steers */
  get player() {
    return this.cars[this.#applied?.player ?? -1] ?? null;
  }

  get following() {
    return this.#autoCamera.following;
  }

  /** A pixel's size in metres. */
  get pixel() {
    return 1 / this.camera.scale;
  }

  /** @param {boolean} following */
  follow(following) {
    this.#autoCamera.wish = following;
    this.camera.reset();
    this.repaint();
  }

  /** @param {Tool} tool */
  addTool(tool) {
    this.#tools.all.unshift(tool);
  }

  /** @param {(frame: Frame) => void} listener called with each frame, once `cars` has it */
  onFrame(listener) {
    this.#listeners.push(listener);
    if (this.frame) listener(this.frame);
  }

  repaint() {
    this.canvas.repaint();
  }

  /**
   * The nearest car, if one is within reach of a pointer. One that is driving comes first.
   * @param {Point} at in the world
   */
  carAt([x, y]) {
    const { pixel } = this;
    let [nearest, least] = [/** @type {LiveCar | null} */ (null), Infinity];
    for (const car of this.cars) {
      const gapPx = (Math.hypot(car.x - x, car.y - y) - shownLength(car, pixel) / 2) / pixel;
      const rank = gapPx + (car.ending === "driving" ? 0 : PICK_RADIUS_PX);
      if (gapPx < PICK_RADIUS_PX && rank < least) [nearest, least] = [car, rank];
    }
    return nearest;
  }

  /** @param {LiveCar | null} car null goes back to the leader */
  select(car) {
    this.room.tell("select", { car: (car ?? this.player)?.index ?? null });
  }

  /** @param {{track: SceneData & SceneryData, marks: Marks}} scene */
  async #setScene({ track, marks }) {
    const text = JSON.stringify(track);
    this.marks = marks;
    if (text === this.#trackText) return;
    this.#trackText = text;
    const [scene, scenery] = await Promise.all([loadScene(track), loadScenery(track)]);
    if (text !== this.#trackText) return;
    this.scene = { ...scene, scenery };
    this.#painter = new Painter(this);
    this.#autoCamera.cut();
    this.repaint();
  }

  /** @param {ArrayBuffer} buffer */
  #receive(buffer) {
    const [roster, nowMs] = [this.#roster, performance.now()];
    const frame = roster && readFrame(buffer, roster);
    if (!frame) return;
    if (roster !== this.#applied) {
      const kept = roster.edition === this.#applied?.edition ? this.cars : [];
      this.cars = roster.cars.map((data, at) => (kept[at] ?? new LiveCar(at)).describe(data));
      this.paths = roster.paths.map((nodes) => new FollowedPath(nodes));
      this.#applied = roster;
    }
    for (const car of this.cars) car.read(frame.rows, roster, nowMs);
    this.#clock.arrived(frame.timeS, nowMs);
    this.#painter.skids.lay(this.cars, this.#clock.stepS);
    this.#painter.trails.lay(this.cars, this.#clock.stepS);
    this.#painter.sparks.strike(this.cars, nowMs);
    [this.frame, this.#arrivedMs] = [frame, nowMs];
    for (const listener of this.#listeners) listener(frame);
    this.repaint();
  }

  /** @param {Context} context */
  #paint(context) {
    const [{ scene, focus }, nowMs] = [this, performance.now()];
    if (!scene) {
      context.fillStyle = palette.grass;
      return context.fillRect(0, 0, this.canvas.width, this.canvas.height);
    }
    const elapsedS = Math.min((nowMs - this.#paintedMs) / 1000, LONGEST_PAINT_S);
    this.#paintedMs = nowMs;
    // Flat out it paints only when a frame comes, which leaves the machine to the engine.
    const { flatOut } = this.room;
    const fresh = !flatOut && nowMs - this.#arrivedMs < AFTERGLOW_MS;
    const share = this.#clock.share(nowMs, elapsedS, this.#playback.playing && fresh);
    for (const car of this.cars) car.glide(share);

    // The ground must not slide about under something that is being dragged.
    const still = this.#tools.held !== null;
    if (still) this.#autoCamera.hold();
    const flying = !still && this.#autoCamera.aim(scene, focus, this.#playback.rate, elapsedS);
    const pressed = `${this.following}`;
    if (this.#follow.ariaPressed !== pressed) this.#follow.ariaPressed = pressed;

    this.#painter.paintWorld(context, scene, nowMs);
    for (const tool of this.#tools.all.toReversed()) {
      this.camera.inWorld(context, (pixel) => tool.draw?.(context, pixel));
    }
    this.#painter.paintOverlays(context, scene);
    if (!flatOut && (fresh || flying || this.#painter.sparks.flying)) this.repaint();
  }

  /** @param {Point} pixels */
  #tap(pixels) {
    const at = this.camera.toWorld(...pixels);
    if (!this.#tools.all.some((tool) => tool.tap?.(at))) this.select(this.carAt(at));
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { cars, focus } = this;
    const next = (/** @type {number} */ by) =>
      this.select(cars.at(((focus?.index ?? 0) + by) % cars.length) ?? null);
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
      f: () => this.follow(!this.following),
      "]": () => next(1),
      "[": () => next(-1),
      escape: () => this.select(null),
    };
    const act = keys[plainKey(event)];
    act?.();
    return Boolean(act);
  }
}
