/** A map of the line that a car drove, coloured by its speed. */

import { Camera } from "./camera.js";
import { Canvas, disc, fill, stroke } from "./canvas.js";
import { drawCar, drawCrash } from "./cars.js";
import { INK, SPEED_GRADIENT, speedColour } from "./colours.js";
import { element } from "./dom.js";
import { number } from "./format.js";
import { panAndZoom } from "./gestures.js";
import { extent } from "./maths.js";
import { drawScaleBar } from "./overlays.js";
import { drawGround, drawTrack } from "./track.js";

/** @import { Point } from "./camera.js" */
/** @import { Context } from "./canvas.js" */
/** @import { Drive, State } from "./drive.js" */
/** @import { Scene } from "./track.js" */

const SHADES = 48;
const PICK_RADIUS_PX = 40;

export class LineMap {
  #scene;
  #drive;
  #states;
  #crashed;
  #pieces;
  #canvas = new Canvas("The driven line, coloured by speed", (context) => this.#paint(context));
  #camera = new Camera(this.#canvas);
  /** @type {number | null} */
  #cursor = null;

  /**
   * @param {Scene} scene
   * @param {Drive} drive
   * @param {State[]} states along the line
   * @param {boolean} crashed whether the line ends in a crash
   * @param {(index: number | null) => void} pointed told which state the user points at
   */
  constructor(scene, drive, states, crashed, pointed) {
    this.#scene = scene;
    this.#drive = drive;
    this.#states = states;
    this.#crashed = crashed;
    const [slowest, fastest] = extent(states.map((state) => state.speedMps));
    this.#pieces = piecesOf(states, slowest, fastest);

    const canvas = this.#canvas.element;
    const point = (/** @type {Point} */ at) => pointed(this.#stateNear(at));
    canvas.addEventListener("pointermove", (event) => point([event.offsetX, event.offsetY]));
    canvas.addEventListener(
      "pointerleave",
      (event) => event.pointerType === "touch" || pointed(null),
    );
    const ramp = element("i");
    ramp.style.background = SPEED_GRADIENT;
    this.element = element(
      "figure",
      { class: "line-map" },
      element("div", { class: "viewport" }, canvas, panAndZoom(this.#canvas, this.#camera, point)),
      element("figcaption", {}, `${number(slowest, 1)} m/s`, ramp, `${number(fastest, 1)} m/s`),
    );
  }

  /** @param {number | null} index */
  showCursor(index) {
    this.#cursor = index;
    this.#canvas.repaint();
  }

  /** @param {Context} context */
  #paint(context) {
    const [camera, drive, states] = [this.#camera, this.#drive, this.#states];
    camera.fit(this.#scene.bounds, 32);
    drawGround(context, camera);
    drawTrack(context, camera, this.#scene, (has, pixel) => {
      const width = Math.max(0.4 * drive.widthM, 4.5 * pixel);
      const pieces = this.#pieces.filter(({ level }) => has(level));
      context.lineCap = "butt";
      for (const { path } of pieces) stroke(context, path, INK, width + 2.5 * pixel);
      context.lineCap = "round";
      for (const { path, colour } of pieces) stroke(context, path, colour, width);
      context.lineCap = "butt";
    });
    camera.inWorld(context, (pixel) => {
      if (this.#crashed) drawCrash(context, drive.end, drive, pixel);
      const state = states[this.#cursor ?? 0];
      if (this.#cursor !== null) fill(context, disc(state.x, state.y, 15 * pixel), "#8890a066");
      drawCar(context, { ...drive, colour: "#f2f4f7" }, state, pixel);
    });
    drawScaleBar(context, camera);
  }

  /** @param {Point} at */
  #stateNear(at) {
    const [x, y] = this.#camera.toWorld(...at);
    const gaps = this.#states.map((state) => Math.hypot(state.x - x, state.y - y));
    const [nearest] = extent(gaps);
    return nearest * this.#camera.scale < PICK_RADIUS_PX ? gaps.indexOf(nearest) : null;
  }
}

/**
 * The line, cut wherever its shade or level changes.
 * @param {State[]} states
 * @param {number} slowest
 * @param {number} fastest
 */
function piecesOf(states, slowest, fastest) {
  /** @type {{path: Path2D, colour: string, level: number}[]} */
  const pieces = [];
  for (const { x, y, speedMps, level } of states) {
    const shade = Math.round((SHADES * (speedMps - slowest)) / (fastest - slowest || 1));
    const colour = speedColour(shade / SHADES);
    const last = pieces.at(-1);
    last?.path.lineTo(x, y);
    if (last?.colour === colour && last.level === level) continue;
    const path = new Path2D();
    path.moveTo(x, y);
    pieces.push({ path, colour, level });
  }
  return pieces;
}
