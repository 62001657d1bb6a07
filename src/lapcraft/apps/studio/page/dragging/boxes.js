/** Adding, dragging, turning and deleting boxes. */

import { button, icon } from "../../../../view/web/js/dom.js";
import { gapTo, placeOf } from "../../../../view/web/js/bodies.js";
import { ICONS } from "../icons.js";
import { nearest, plainKey, plus } from "../input.js";
import { REACH_PX, TURN_RAD } from "./dragger.js";

/** @import { Point } from "../../../../view/web/js/camera.js" */
/** @import { LiveStage } from "../live/stage.js" */
/** @import { Finder, Grip, Dragger } from "./dragger.js" */
/** @typedef {LiveStage["boxes"][number]} Box */

const NEW_BOX = "M1 5h7v3h3v7H1zM11.2 0h1.6v3.2H16v1.6h-3.2V8h-1.6V4.8H8V3.2h3.2z";
const TURN =
  "M8 4l4.5 4.5L8 13 3.5 8.5zM1 5a8 8 0 0 1 12-2.4L14.5 1v5h-5l2.3-2.3A6.4 6.4 0 0 0 2.4 5.7z";
const BIN = "M6 1h4v1h4v1.6H2V2h4zM3.2 5h9.6l-.7 10H3.9z";
/** Where the keyboard puts a box. */
const LENGTHS_AHEAD = 2.5;
const SECONDS_AHEAD = 0.8;

export class Boxes {
  /** @type {LiveStage} */
  #stage;
  /** @type {Dragger} */
  #dragger;
  #placing = false;
  /** @type {Finder} */
  #underPointer;
  /** @type {number | null} the box that was last held */
  #lastId = null;
  #add = button("Add boxes", icon(NEW_BOX), () => this.#place(!this.#placing));

  /**
   * @param {LiveStage} stage
   * @param {Dragger} dragger
   */
  constructor(stage, dragger) {
    [this.#stage, this.#dragger] = [stage, dragger];
    const turn = button("Turn the box", icon(TURN), () => dragger.grip?.turn?.(TURN_RAD));
    const remove = button("Delete the box", icon(BIN), () => dragger.remove());
    const reset = button("Put the boxes back as they were", icon(ICONS.again), () => {
      dragger.take(null);
      stage.room.ask("reset_boxes");
    });
    const enable = () => (turn.disabled = remove.disabled = !dragger.grip?.remove);
    dragger.addEventListener("change", enable);
    enable();
    this.#add.ariaPressed = "false";
    this.#add.addEventListener("click", () => this.#placing && stage.canvas.element.focus());
    stage.toolbar.append(this.#add, turn, remove, reset);

    const within = (/** @type {number} */ reachPx) => (/** @type {Point} */ at) => {
      const box = nearest(
        stage.boxes,
        (each) => gapTo(each, this.#timeS, at),
        reachPx * stage.pixel,
      );
      return box && this.#grip(box);
    };
    // A press on a box takes it even if a car is stuck against it; a near miss prefers the car.
    this.#underPointer = within(0);
    dragger.finders = [this.#underPointer, ...dragger.finders, within(REACH_PX)];
    stage.addTool({
      hover: (at) => this.#placing && !this.#underPointer(at) && "copy",
      tap: (at) => this.#placing && this.#addAt(at),
      key: (event) => this.#key(plainKey(event)),
    });
  }

  /** @param {boolean} placing */
  #place(placing) {
    this.#placing = placing;
    this.#dragger.onlyFinder = placing ? this.#underPointer : null;
    this.#add.ariaPressed = `${placing}`;
    this.#dragger.take(null);
    this.#dragger.say(placing ? "Click the road to put a box there, or press B. Esc stops." : "");
  }

  /** @param {Point} at */
  async #addAt([x, y]) {
    const id = await this.#stage.room.ask("add_box", { x, y });
    const box = this.#stage.boxes.find((each) => each.id === id);
    if (box) this.#dragger.take(this.#grip(box));
  }

  /** @param {string} key */
  #key(key) {
    const { boxes, focus } = this.#stage;
    if (key === "b" && focus) {
      const aheadM = LENGTHS_AHEAD * focus.lengthM + SECONDS_AHEAD * Math.max(focus.speedMps, 0);
      const { x, y, heading } = focus;
      this.#addAt([x + aheadM * Math.cos(heading), y + aheadM * Math.sin(heading)]);
    } else if (key === "n" && boxes.length) {
      const next = boxes.findIndex(({ id }) => id === this.#lastId) + 1;
      this.#dragger.take(this.#grip(boxes[next % boxes.length]));
    } else if (key === "escape" && this.#placing) this.#place(false);
    else return false;
    return true;
  }

  /**
   * @param {Box} box
   * @returns {Grip}
   */
  #grip({ id, at, heading }) {
    const { room } = this.#stage;
    let to = at;
    const send = () => room.stream("move_box", { id, x: to[0], y: to[1], heading });
    return {
      hint: "Drag the box, or use the arrow keys. T turns it, and Delete deletes it.",
      ring: () => {
        const box = this.#stage.boxes.find((each) => each.id === id);
        this.#lastId = id;
        return box
          ? { at: placeOf(box, this.#timeS), radiusM: Math.hypot(...box.sizeM) / 2 }
          : null;
      },
      shift(by) {
        to = plus(at, by);
        send();
      },
      turn(angle) {
        heading = (heading + angle) % (2 * Math.PI);
        send();
      },
      remove: () => void room.ask("delete_box", { id }),
    };
  }

  get #timeS() {
    return this.#stage.frame?.boxTimeS ?? 0;
  }
}
