/** Moves one thing at a time on a live stage, by pointer or by keys, and says how. */

import { disc, stroke } from "../../../../view/web/js/canvas.js";
import { INK } from "../../../../view/web/js/colours.js";
import { element, setText } from "../../../../view/web/js/dom.js";
import { ARROWS, plainKey, plus } from "../input.js";

/** @import { Point } from "../../../../view/web/js/camera.js" */
/** @import { Context } from "../../../../view/web/js/canvas.js" */
/** @import { LiveStage } from "../live/stage.js" */

/**
 * A hold on one thing.
 * @typedef {object} Grip
 * @property {() => {at: Point, radiusM: number} | null} ring where it is now; null if it has gone
 * @property {(by: Point) => void} shift from where it was when it was taken
 * @property {string} [hint] with one, it stays held after a drag, for keys and buttons
 * @property {(angle: number) => void} [turn] by a further angle
 * @property {() => void} [remove]
 * @property {() => void} [pressed]
 * @property {() => void} [letGo]
 */
/** @typedef {(at: Point) => Grip | null | undefined} Finder it changes nothing */

/** How far outside a small thing a press still takes it. */
export const REACH_PX = 12;
export const TURN_RAD = Math.PI / 12;
const NUDGE_PX = 12;

export class Dragger extends EventTarget {
  /** @type {Grip | null} a "change" event tells of a new one */
  grip = null;
  /** @type {Finder[]} the first to find something wins */
  finders = [];
  /** @type {Finder | null} asked in their place, by a tool that needs every other press itself */
  onlyFinder = null;
  #stage;
  /** @type {Point} */
  #shift = [0, 0];
  /** @type {Point} */
  #pressedAt = [0, 0];
  #hint = element("p", { class: "hand-hint", role: "status" });
  #standingHint = "";

  /** @param {LiveStage} stage */
  constructor(stage) {
    super();
    this.#stage = stage;
    stage.element.append(this.#hint);
    stage.element.addEventListener("focusout", ({ relatedTarget }) => {
      if (relatedTarget instanceof Node && !stage.element.contains(relatedTarget)) this.take(null);
    });
    stage.addTool({
      hover: (at) => this.#find(at) && "move",
      press: (at) => this.#press(at),
      drag: ([x, y]) => this.#shiftTo([x - this.#pressedAt[0], y - this.#pressedAt[1]]),
      release: () => void (this.grip?.hint || this.take(null)),
      key: (event) => this.#key(event),
      draw: (context, pixel) => this.#draw(context, pixel),
    });
  }

  /** @param {Grip | null} grip */
  take(grip) {
    const before = this.grip;
    [this.grip, this.#shift] = [grip, [0, 0]];
    before?.letGo?.();
    this.say(this.#standingHint);
    this.dispatchEvent(new Event("change"));
    this.#stage.repaint();
  }

  /** @param {string} hint to show whenever nothing is held */
  say(hint) {
    this.#standingHint = hint;
    setText(this.#hint, this.grip?.hint ?? hint);
  }

  remove() {
    this.grip?.remove?.();
    this.take(null);
  }

  /** @param {Point} at */
  #find(at) {
    for (const finder of this.onlyFinder ? [this.onlyFinder] : this.finders) {
      const grip = finder(at);
      if (grip) return grip;
    }
    return null;
  }

  /** @param {Point} at */
  #press(at) {
    this.take(this.#find(at));
    this.#pressedAt = at;
    this.grip?.pressed?.();
    return this.grip !== null;
  }

  /** @param {Point} shift */
  #shiftTo(shift) {
    this.#shift = shift;
    this.grip?.shift(shift);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const [{ grip }, key, arrow] = [this, plainKey(event), ARROWS[event.key]];
    if (!grip || !key) return false;
    // Where the page steers a car, the bare arrows are that car's.
    if (arrow && (event.shiftKey || !this.#stage.player)) {
      const stepM = NUDGE_PX * this.#stage.pixel * (event.shiftKey ? 4 : 1);
      this.#shiftTo(plus(this.#shift, [stepM * arrow[0], stepM * arrow[1]]));
    } else if (key === "t" && grip.turn) grip.turn(event.shiftKey ? -TURN_RAD : TURN_RAD);
    else if (["delete", "backspace"].includes(key) && grip.remove) this.remove();
    else if (["enter", "escape"].includes(key)) this.take(null);
    else return false;
    return true;
  }

  /**
   * @param {Context} context
   * @param {number} pixel
   */
  #draw(context, pixel) {
    if (!this.grip) return;
    const ring = this.grip.ring();
    if (!ring) return this.take(null);
    const outline = disc(...ring.at, ring.radiusM + 7 * pixel);
    stroke(context, outline, `${INK}99`, 4 * pixel);
    context.setLineDash([5 * pixel, 4 * pixel]);
    stroke(context, outline, "#ffffff", 2 * pixel);
  }
}
