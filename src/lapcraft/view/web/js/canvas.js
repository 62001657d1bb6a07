/** A canvas that stays sharp at any size, and repaints when asked, resized or re-themed. */

import { element } from "./dom.js";
import { onThemeChange } from "./theme.js";

/** @typedef {CanvasRenderingContext2D} Context */

const FONT = '12px system-ui, "Segoe UI", Roboto, sans-serif';

export class Canvas {
  /** In CSS pixels, which are also the units that `paint` starts with. */
  width = 0;
  height = 0;
  #paint;
  #context;
  #requested = false;

  /**
   * @param {string} name what it shows, for screen readers
   * @param {(context: Context) => void} paint
   * @param {boolean} [opaque] if `paint` covers all of it, which is quicker to put on screen
   */
  constructor(name, paint, opaque = false) {
    this.element = element("canvas", { role: "img", "aria-label": name, tabindex: "0" });
    this.#paint = paint;
    this.#context = /** @type {Context} */ (this.element.getContext("2d", { alpha: !opaque }));
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.height = contentRect.height;
      this.paintNow();
    }).observe(this.element);
    onThemeChange(() => this.repaint());
  }

  /** Paints before the next frame, once however often it is called. */
  repaint() {
    if (this.#requested) return;
    this.#requested = true;
    requestAnimationFrame(() => {
      this.#requested = false;
      this.paintNow();
    });
  }

  paintNow() {
    const [width, height] = [this.width, this.height].map((px) =>
      Math.round(px * devicePixelRatio),
    );
    if (!width || !height) return;
    if (this.element.width !== width || this.element.height !== height) {
      Object.assign(this.element, { width, height });
    }
    const context = this.#context;
    context.clearRect(0, 0, width, height);
    context.save();
    context.scale(width / this.width, height / this.height);
    context.font = FONT;
    context.lineJoin = "round";
    this.#paint(context);
    context.restore();
  }
}

/**
 * @param {Context} context
 * @param {Path2D} path
 * @param {string} colour
 * @param {number} width
 */
export function stroke(context, path, colour, width) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke(path);
}

/**
 * @param {Context} context
 * @param {Path2D} path
 * @param {string} colour
 */
export function fill(context, path, colour) {
  context.fillStyle = colour;
  context.fill(path);
}

/** @param {Iterable<readonly [number, number]>} points */
export function polyline(points) {
  const path = new Path2D();
  for (const [x, y] of points) path.lineTo(x, y);
  return path;
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function disc(x, y, radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}
