/** The replay's picture: every car on the track at one moment. */

import { drawArrivals, drawFlash } from "./answers.js";
import { Camera } from "./camera.js";
import { Canvas } from "./canvas.js";
import { drawBump, drawCar, drawCrash, drawRays, drawTrail, SMALLEST_CAR_PX } from "./cars.js";
import { panAndZoom } from "./gestures.js";
import { drawMarks } from "./marks.js";
import { drawOverview, drawScaleBar, drawTags } from "./overlays.js";
import { drawSign, UNSAID } from "./states.js";
import { drawGround, drawTrack } from "./track.js";

/** @import { Point } from "./camera.js" */
/** @import { Context } from "./canvas.js" */
/** @import { Drive, State } from "./drive.js" */
/** @import { Doing } from "./states.js" */
/** @import { Scene } from "./track.js" */

/** @typedef {{drive: Drive, state: State, doing: Doing | null}} Shown */

/** Of a solid car that has left the road, so that others drive through where it ended. */
const GONE_ALPHA = 0.4;
const TRAIL_S = 1.5;
const PICK_RADIUS_PX = 24;
/** A track that fits whole at this share of a following camera's scale is shown whole. */
const SMALL_TRACK = 0.8;

export class ReplayStage {
  timeS = 0;
  /** The playback speed. */
  rate = 1;
  /** Whether the camera goes with the selected car, or shows the whole track. */
  following = true;
  showRays = true;
  showStates = true;
  showPaths = true;
  showAnswers = true;
  /** @type {Drive[]} The running order, if the cars are racing. */
  order = [];
  #scene;
  #drives;
  /** Whether some car is always in the colour of a state. */
  #amongStates;

  /**
   * @param {Scene} scene
   * @param {Drive[]} drives
   * @param {Drive} selected
   * @param {(drive: Drive) => void} picked called when the user clicks a car
   */
  constructor(scene, drives, selected, picked) {
    this.#scene = scene;
    this.#drives = drives;
    this.#amongStates = drives.some(({ series }) => series.state.every(Boolean));
    this.selected = selected;
    this.canvas = new Canvas("The cars on the track", (context) => this.#paint(context));
    this.camera = new Camera(this.canvas);
    this.zoomButtons = panAndZoom(this.canvas, this.camera, (at) => {
      const drive = this.#driveNear(at);
      if (drive) picked(drive);
    });
  }

  /** @param {Context} context */
  #paint(context) {
    const { camera, selected, timeS } = this;
    const cars = [...this.#drives.filter((drive) => drive !== selected), selected].map((drive) => {
      const state = drive.stateAt(timeS);
      return { drive, state, doing: this.showStates ? state.doing : null };
    });
    const moving = this.#aim();
    drawGround(context, camera);
    const onLevels = (
      /** @type {(level: number) => boolean} */ has,
      /** @type {number} */ pixel,
    ) => {
      if (has(0)) this.#drawGuides(context, pixel);
      const here = cars.filter(({ state }) => has(state.level));
      for (const car of here) this.#drawWake(context, car, pixel);
      for (const car of here) this.#drawCar(context, car, pixel);
    };
    drawTrack(context, camera, this.#scene, onLevels, timeS);

    const markers = cars.map(({ drive, state: { x, y }, doing }) => {
      const { label, colour, lengthM } = drive;
      return { label, colour, lengthM, x, y, doing, place: this.order.indexOf(drive) + 1 };
    });
    if (markers.length > 1) drawTags(context, camera, markers.toReversed());
    if (moving) drawOverview(context, this.canvas, this.#scene, markers);
    drawScaleBar(context, camera);
  }

  /**
   * @param {Context} context
   * @param {number} pixel
   */
  #drawGuides(context, pixel) {
    drawMarks(context, this.selected.marks, pixel);
    if (!this.showPaths) return;
    const paths = new Set([this.selected, ...this.#drives].flatMap((drive) => drive.path ?? []));
    const [path] = paths;
    for (const other of paths) {
      if (other !== path) other.draw(context, false, pixel);
    }
    path?.draw(context, true, pixel);
  }

  /**
   * @param {Context} context
   * @param {Shown} car
   * @param {number} pixel
   */
  #drawWake(context, { drive, state }, pixel) {
    const { timeS } = this;
    const { left, right, bottom, top } = this.camera.visible;
    const reachM = TRAIL_S * drive.topSpeedMps + drive.lengthM;
    if (Math.max(left - state.x, state.x - right, bottom - state.y, state.y - top) > reachM) return;
    drawTrail(context, drive.trailAt(timeS, TRAIL_S), drive, pixel);
    if (this.showAnswers) drawArrivals(context, drive, timeS, pixel);
    const bump = drive.bumps.findLast((each) => each.timeS <= timeS);
    if (bump && timeS - bump.timeS < TRAIL_S) {
      context.globalAlpha = 1 - (timeS - bump.timeS) / TRAIL_S;
      drawBump(context, bump, drive, pixel);
      context.globalAlpha = 1;
    }
    if (drive.ended === "crashed" && timeS >= drive.endS) drawCrash(context, state, drive, pixel);
  }

  /**
   * @param {Context} context
   * @param {Shown} car
   * @param {number} pixel
   */
  #drawCar(context, { drive, state, doing }, pixel) {
    const { lengthM, widthM } = drive;
    const gone = drive.solid && this.timeS >= drive.endS;
    const close = this.#scene.widthM > 12 * pixel;
    const rays = drive === this.selected && this.showRays && close && drive.raysAt(this.timeS);
    if (rays && !gone) drawRays(context, state, drive.rayMounts, rays, pixel);
    const signed = doing !== null && lengthM >= SMALLEST_CAR_PX * pixel;
    context.save();
    if (gone) context.globalAlpha = GONE_ALPHA;
    if (this.showAnswers) drawFlash(context, drive, state, this, pixel);
    const own = this.showStates && this.#amongStates ? UNSAID : drive.colour;
    drawCar(context, { lengthM, widthM, colour: doing?.colour ?? own }, state, pixel, signed);
    if (signed) {
      context.translate(state.x, state.y);
      context.scale(pixel, -pixel);
      drawSign(context, doing, 0, 0, (0.6 * widthM) / pixel);
    }
    context.restore();
  }

  /**
   * The aim depends on the time alone, so that scrubbing shows what playing would.
   * @returns {boolean} whether the camera moves with the car
   */
  #aim() {
    const { selected, timeS } = this;
    const spanM = Math.max(15 * selected.lengthM, 3 * this.#scene.widthM);
    const scale = Math.min(this.canvas.width, this.canvas.height) / spanM;
    const wholeScale = this.camera.fit(this.#scene.bounds, 40);
    if (!this.following || wholeScale > SMALL_TRACK * scale) return false;
    const [now, before, after] = [0, -0.5, 0.5].map((laterS) => selected.stateAt(timeS + laterS));
    const [dx, dy] = [after.x - before.x, after.y - before.y];
    // Looks further ahead at speed, but never by more than a quarter of the view.
    const lead = (0.25 * spanM) / Math.hypot(dx, dy, spanM / 2);
    this.camera.aim(now.x + lead * dx, now.y + lead * dy, scale);
    return true;
  }

  /** @param {Point} at */
  #driveNear(at) {
    const [x, y] = this.camera.toWorld(...at);
    const gapsPx = this.#drives.map((drive) => {
      const state = drive.stateAt(this.timeS);
      return (Math.hypot(state.x - x, state.y - y) - drive.lengthM / 2) * this.camera.scale;
    });
    const nearestPx = Math.min(...gapsPx);
    return nearestPx < PICK_RADIUS_PX ? this.#drives[gapsPx.indexOf(nearestPx)] : null;
  }
}
