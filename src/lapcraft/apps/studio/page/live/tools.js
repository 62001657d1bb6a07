/** Offers presses and keys to a stage's tools before they pan the picture or select a car. */

/** @import { Camera, Point } from "../../../../view/web/js/camera.js" */
/** @import { Canvas, Context } from "../../../../view/web/js/canvas.js" */

/**
 * Points are in the world's metres. The tool that was added last is asked first.
 * @typedef {object} Tool
 * @property {(at: Point, event: PointerEvent) => unknown} [press] returns true to take the drag
 * @property {(at: Point, event: PointerEvent) => void} [drag] not until it has really moved
 * @property {(at: Point, moved: boolean) => void} [release] also if the drag is interrupted
 * @property {(at: Point) => string | null | undefined | false} [hover] returns a CSS cursor
 * @property {(at: Point) => unknown} [tap] a click that no tool took; true keeps the selection
 * @property {(event: KeyboardEvent) => unknown} [key] returns true if it used the key
 * @property {(context: Context, pixel: number) => void} [draw] in world units, over the cars
 */

const SLOP_PX = 4;

export class Tools {
  /** @type {Tool[]} */
  all = [];
  /** @type {{tool: Tool, pointer: number, from: Point, at: Point, moved: boolean} | null} */
  held = null;
  #canvas;
  #camera;

  /**
   * Make this before `panAndZoom`, so that it hears events first.
   * @param {Canvas} canvas
   * @param {Camera} camera
   */
  constructor(canvas, camera) {
    this.#canvas = canvas;
    this.#camera = camera;
    const target = canvas.element;
    target.addEventListener("pointerdown", (event) => this.#press(event));
    target.addEventListener("pointermove", (event) => this.#move(event));
    target.addEventListener("pointerup", (event) => this.#release(event));
    target.addEventListener("lostpointercapture", (event) => this.#release(event));
    target.addEventListener("keydown", (event) => {
      if (!this.all.some((tool) => tool.key?.(event))) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      canvas.repaint();
    });
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (this.held) return event.stopImmediatePropagation();
    if (event.button !== 0 || !event.isPrimary) return;
    const at = this.#camera.toWorld(event.offsetX, event.offsetY);
    const tool = this.all.find((each) => each.press?.(at, event));
    if (!tool) return;
    event.stopImmediatePropagation();
    this.#canvas.element.setPointerCapture(event.pointerId);
    const from = /** @type {Point} */ ([event.offsetX, event.offsetY]);
    this.held = { tool, pointer: event.pointerId, from, at, moved: false };
    this.#canvas.repaint();
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const { held } = this;
    const at = this.#camera.toWorld(event.offsetX, event.offsetY);
    if (held?.pointer === event.pointerId) {
      held.moved ||=
        Math.hypot(event.offsetX - held.from[0], event.offsetY - held.from[1]) > SLOP_PX;
      held.at = at;
      if (held.moved) held.tool.drag?.(at, event);
    } else if (!event.buttons) {
      this.#canvas.element.style.cursor =
        this.all.map((tool) => tool.hover?.(at)).find(Boolean) || "";
    }
    this.#canvas.repaint();
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const { held } = this;
    if (held?.pointer !== event.pointerId) return;
    this.held = null;
    held.tool.release?.(held.at, held.moved);
    this.#canvas.repaint();
  }
}
