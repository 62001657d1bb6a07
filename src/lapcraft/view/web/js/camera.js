/** Maps the world (metres, y up) to a canvas (CSS pixels, y down). */

import { clamp } from "./maths.js";

/** @import { Context } from "./canvas.js" */
/** @typedef {{left: number, right: number, bottom: number, top: number}} Bounds */
/** @typedef {[number, number]} Point */

const ZOOM_RANGE = [0.02, 2000];

/** The owner aims the camera at every frame; the user's zoom and pan are kept on top of that. */
export class Camera {
  #x = 0;
  #y = 0;
  #aimedScale = 1;
  #zoom = 1;
  #panX = 0;
  #panY = 0;

  /** @param {{width: number, height: number}} screen */
  constructor(screen) {
    this.screen = screen;
  }

  /** Pixels per metre. */
  get scale() {
    return this.#aimedScale * this.#zoom;
  }

  /** @returns {Bounds} */
  get visible() {
    const [left, top] = this.toWorld(0, 0);
    const [right, bottom] = this.toWorld(this.screen.width, this.screen.height);
    return { left, right, bottom, top };
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} scale pixels per metre
   */
  aim(x, y, scale) {
    [this.#x, this.#y, this.#aimedScale] = [x, y, scale];
  }

  /**
   * @param {Bounds} bounds
   * @param {number} margin pixels
   * @returns {number} the scale that it aims for
   */
  fit({ left, right, bottom, top }, margin) {
    const across = Math.max(this.screen.width - 2 * margin, 1) / (right - left);
    const down = Math.max(this.screen.height - 2 * margin, 1) / (top - bottom);
    this.aim((left + right) / 2, (bottom + top) / 2, Math.min(across, down));
    return this.#aimedScale;
  }

  /**
   * Moves the picture by a distance in pixels.
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.#panX -= right / this.scale;
    this.#panY += down / this.scale;
  }

  /**
   * @param {number} factor
   * @param {Point} [pivot] the pixel that stays put; by default the middle
   */
  zoom(factor, pivot = [this.screen.width / 2, this.screen.height / 2]) {
    const [xBefore, yBefore] = this.toWorld(...pivot);
    this.#zoom = clamp(this.#zoom * factor, ZOOM_RANGE[0], ZOOM_RANGE[1]);
    const [xAfter, yAfter] = this.toWorld(...pivot);
    this.#panX += xBefore - xAfter;
    this.#panY += yBefore - yAfter;
  }

  /** Forgets the user's zoom and pan. */
  reset() {
    [this.#zoom, this.#panX, this.#panY] = [1, 0, 0];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  toScreen(x, y) {
    return [
      this.screen.width / 2 + (x - this.#x - this.#panX) * this.scale,
      this.screen.height / 2 - (y - this.#y - this.#panY) * this.scale,
    ];
  }

  /**
   * @param {number} column
   * @param {number} row
   * @returns {Point}
   */
  toWorld(column, row) {
    return [
      this.#x + this.#panX + (column - this.screen.width / 2) / this.scale,
      this.#y + this.#panY - (row - this.screen.height / 2) / this.scale,
    ];
  }

  /**
   * Runs `draw` with the context's units set to the world's.
   * @param {Context} context
   * @param {(pixel: number) => void} draw is given the size of a pixel in metres
   */
  inWorld(context, draw) {
    context.save();
    context.translate(...this.toScreen(0, 0));
    context.scale(this.scale, -this.scale);
    draw(1 / this.scale);
    context.restore();
  }
}
