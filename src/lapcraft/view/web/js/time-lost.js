/** A plan's line, coloured corner by corner with the time that a driver lost or gained there. */

import { Camera } from "./camera.js";
import { Canvas, polyline, stroke } from "./canvas.js";
import { INK, LOSS_GRADIENT, lossColour } from "./colours.js";
import { element } from "./dom.js";
import { number } from "./format.js";
import { panAndZoom } from "./gestures.js";
import { drawGround, drawTrack } from "./track.js";

/** @import { Point } from "./camera.js" */
/** @import { Context } from "./canvas.js" */
/** @import { Scene } from "./track.js" */

/**
 * @typedef {object} TimedLap
 * @property {boolean} flying
 * @property {boolean} touched whether the car hit anything
 * @property {{nodes: Point[], apex: Point, plannedS: number, lostS: number | null}[]} corners
 *   with no loss where the car did not get through
 */

/** The ends of the colour ramp, as a share of a corner's planned time. */
const FULL_SHARE = 0.015;
const UNREACHED = "#6b7280";
const [LABEL_HEIGHT_PX, LABEL_GAP_PX] = [17, 16];

export class TimedLine {
  #corners;

  /** @param {TimedLap} lap */
  constructor({ corners, flying, touched }) {
    this.#corners = corners.map(({ nodes, apex, plannedS, lostS }, index) => ({
      path: polyline(nodes),
      apex,
      colour: lostS === null ? UNREACHED : lossColour(lostS / (FULL_SHARE * plannedS || 1)),
      label: lostS === null ? `${index + 1}` : `${index + 1}: ${signed(lostS)}`,
      size: Math.abs(lostS ?? 0),
    }));
    const missed = corners.findIndex(({ lostS }) => lostS === null);
    const lostS = corners.reduce((sum, corner) => sum + (corner.lostS ?? 0), 0);
    this.summary =
      missed >= 0
        ? `Stopped at corner ${missed + 1}`
        : `${signed(lostS)} s against the plan${flying ? "" : ", from rest"}${touched ? ", with contact" : ""}`;
  }

  /**
   * Call this, and `drawLabels`, within `Camera.inWorld`.
   * @param {Context} context
   * @param {number} pixel
   */
  draw(context, pixel) {
    for (const { path } of this.#corners) stroke(context, path, INK, 6.5 * pixel);
    for (const { path, colour } of this.#corners) stroke(context, path, colour, 4 * pixel);
  }

  /**
   * Of labels that would overlap, the one with the greater loss or gain is kept.
   * @param {Context} context
   * @param {number} pixel
   */
  drawLabels(context, pixel) {
    /** @type {[x: number, y: number, width: number][]} */
    const taken = [];
    for (const { apex, colour, label } of this.#corners.toSorted((a, b) => b.size - a.size)) {
      const [x, y] = [apex[0] / pixel, -apex[1] / pixel - LABEL_GAP_PX];
      const width = context.measureText(label).width + 8;
      const overlaps = taken.some(
        ([u, v, other]) =>
          Math.abs(u - x) < (width + other) / 2 && Math.abs(v - y) < LABEL_HEIGHT_PX,
      );
      if (overlaps) continue;
      taken.push([x, y, width]);
      context.save();
      context.translate(...apex);
      context.scale(pixel, -pixel);
      context.translate(0, -LABEL_GAP_PX);
      context.fillStyle = `${INK}d9`;
      context.fillRect(-width / 2, -LABEL_HEIGHT_PX / 2, width, LABEL_HEIGHT_PX);
      context.fillStyle = colour;
      context.textAlign = "center";
      context.textBaseline = "middle";
      context.fillText(label, 0, 0.5);
      context.restore();
    }
  }
}

export class TimeLostMap {
  /** @type {{scene: Scene, line: TimedLine} | null} */
  #shown = null;
  #brief;
  #canvas = new Canvas("The plan's line, coloured by the time lost in each corner", (context) =>
    this.#paint(context),
  );
  #camera = new Camera(this.#canvas);

  /** @param {boolean} [brief] for a small map, which has no labels and cannot be zoomed */
  constructor(brief = false) {
    this.#brief = brief;
    const ramp = element("i");
    ramp.style.background = LOSS_GRADIENT;
    const zoom = brief ? [] : [panAndZoom(this.#canvas, this.#camera, () => {})];
    const percent = number(100 * FULL_SHARE, 1);
    this.element = element(
      "figure",
      { class: "line-map" },
      element("div", { class: "viewport" }, this.#canvas.element, ...zoom),
      element("figcaption", {}, `${percent}% quicker`, ramp, `${percent}% slower`),
    );
  }

  /**
   * @param {Scene} scene
   * @param {TimedLine} line
   */
  show(scene, line) {
    this.#shown = { scene, line };
    this.#canvas.repaint();
  }

  /** @param {Context} context */
  #paint(context) {
    if (!this.#shown) return;
    const [camera, { scene, line }] = [this.#camera, this.#shown];
    camera.fit(scene.bounds, this.#brief ? 8 : 40);
    drawGround(context, camera);
    drawTrack(context, camera, scene, () => {});
    camera.inWorld(context, (pixel) => {
      line.draw(context, pixel);
      if (!this.#brief) line.drawLabels(context, pixel);
    });
  }
}

/** @param {number} seconds */
function signed(seconds) {
  return (seconds >= 0.005 ? "+" : "") + number(seconds, 2);
}
