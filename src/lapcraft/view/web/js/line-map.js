/** A map of the line that a car drove, coloured by its speed or by how far it slides. */

import { Camera } from "./camera.js";
import { Canvas, disc, fill, stroke } from "./canvas.js";
import { drawBump, drawCar, drawCrash } from "./cars.js";
import { INK, SPEED_GRADIENT, speedColour } from "./colours.js";
import { element } from "./dom.js";
import { number } from "./format.js";
import { panAndZoom } from "./gestures.js";
import { drawMarks } from "./marks.js";
import { extent } from "./maths.js";
import { drawScaleBar } from "./overlays.js";
import { drawGround, drawTrack } from "./track.js";

/** @import { Point } from "./camera.js" */
/** @import { Context } from "./canvas.js" */
/** @import { Drive, State } from "./drive.js" */
/** @import { Scene } from "./track.js" */

const SHADES = 48;
const PICK_RADIUS_PX = 40;
/** A gripping car's slip is not stretched over the whole ramp. */
const LEAST_SLIP_RANGE_DEG = 15;
/** The shortest car drawn along the line to show where it points, and their spacing in lengths. */
const [GHOST_PX, GHOST_SPACING] = [20, 2.2];

/** @typedef {keyof typeof SHADINGS} Shading */
const SHADINGS = {
  speed: {
    of: (/** @type {State} */ state) => state.speedMps,
    text: (/** @type {number} */ value) => `${number(value, 1)} m/s`,
  },
  slip: {
    of: (/** @type {State} */ state) => Math.abs(state.slipDeg),
    text: (/** @type {number} */ value) => `${number(value)}° of slip`,
  },
};

/**
 * The values at the two ends of the colour ramp.
 * @param {State[]} states
 * @param {Shading} shading
 * @returns {[number, number]}
 */
export function rangeOf(states, shading) {
  const [low, high] = extent(states.map(SHADINGS[shading].of));
  return shading === "slip" ? [0, Math.max(high, LEAST_SLIP_RANGE_DEG)] : [low, high];
}

export class LineMap {
  #scene;
  #drive;
  #states;
  #crashed;
  #bumps;
  /** @type {Shading} */
  #shading = "speed";
  /** @type {ReturnType<typeof piecesOf>} */
  #pieces = [];
  #key = element("figcaption");
  #canvas = new Canvas("The driven line", (context) => this.#paint(context));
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
    const bumps = states.filter((state, at) => at && state.contacts > states[at - 1].contacts);
    this.#bumps = drive.bounces ? spaced(bumps, drive.lengthM) : [];

    const canvas = this.#canvas.element;
    const point = (/** @type {Point} */ at) => pointed(this.#stateNear(at));
    canvas.addEventListener("pointermove", (event) => point([event.offsetX, event.offsetY]));
    canvas.addEventListener(
      "pointerleave",
      (event) => event.pointerType === "touch" || pointed(null),
    );
    this.element = element(
      "figure",
      { class: "line-map" },
      element("div", { class: "viewport" }, canvas, panAndZoom(this.#canvas, this.#camera, point)),
      this.#key,
    );
    this.shade("speed");
  }

  /**
   * @param {Shading} shading
   * @param {[number, number]} range given, so that several maps can share one
   */
  shade(shading, [low, high] = rangeOf(this.#states, shading)) {
    const { of, text } = SHADINGS[shading];
    this.#shading = shading;
    this.#pieces = piecesOf(this.#states, (state) => (of(state) - low) / (high - low || 1));
    const ramp = element("i");
    ramp.style.background = SPEED_GRADIENT;
    this.#key.replaceChildren(text(low), ramp, text(high));
    if (this.#bumps.length) this.#key.append(element("span", { class: "bump" }, "Contact"));
    this.#canvas.element.setAttribute("aria-label", `The driven line, coloured by ${shading}`);
    this.#canvas.repaint();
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
      if (has(0)) drawMarks(context, drive.marks, pixel);
      const width = Math.max(0.4 * drive.widthM, 4.5 * pixel);
      const pieces = this.#pieces.filter(({ level }) => has(level));
      context.lineCap = "butt";
      for (const { path } of pieces) stroke(context, path, INK, width + 2.5 * pixel);
      context.lineCap = "round";
      for (const { path, colour } of pieces) stroke(context, path, colour, width);
      context.lineCap = "butt";
    });
    camera.inWorld(context, (pixel) => {
      if (this.#shading === "slip") this.#drawGhosts(context, pixel);
      for (const bump of this.#bumps) drawBump(context, bump, drive, pixel);
      if (this.#crashed) drawCrash(context, drive.end, drive, pixel);
      const state = states[this.#cursor ?? 0];
      if (this.#cursor !== null) fill(context, disc(state.x, state.y, 15 * pixel), "#8890a066");
      drawCar(context, { ...drive, colour: "#f2f4f7" }, state, pixel);
    });
    drawScaleBar(context, camera);
  }

  /**
   * The car at intervals along the line. Where it slides, it points across the line.
   * @param {Context} context
   * @param {number} pixel
   */
  #drawGhosts(context, pixel) {
    const { lengthM, widthM } = this.#drive;
    const size = Math.max(1, (GHOST_PX * pixel) / lengthM);
    const body = { lengthM: size * lengthM, widthM: size * widthM, colour: "#f2f4f7" };
    for (const state of spaced(this.#states, GHOST_SPACING * body.lengthM)) {
      drawCar(context, body, state, pixel);
    }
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
 * Those of the states that are a distance from every earlier one that is kept.
 * @param {State[]} states
 * @param {number} apartM
 */
function spaced(states, apartM) {
  /** @type {State[]} */
  const kept = [];
  for (const state of states) {
    if (!kept.findLast(({ x, y }) => Math.hypot(state.x - x, state.y - y) < apartM))
      kept.push(state);
  }
  return kept;
}

/**
 * The line, cut wherever its shade or level changes.
 * @param {State[]} states
 * @param {(state: State) => number} shareOf the way along the colour ramp
 */
function piecesOf(states, shareOf) {
  /** @type {{path: Path2D, colour: string, level: number}[]} */
  const pieces = [];
  for (const state of states) {
    const { x, y, level } = state;
    const colour = speedColour(Math.round(SHADES * shareOf(state)) / SHADES);
    const last = pieces.at(-1);
    last?.path.lineTo(x, y);
    if (last?.colour === colour && last.level === level) continue;
    const path = new Path2D();
    path.moveTo(x, y);
    pieces.push({ path, colour, level });
  }
  return pieces;
}
