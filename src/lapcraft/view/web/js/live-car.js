/** One live car: what the latest frame says of it, and where it is drawn. */

import { carColour, hueColour } from "./colours.js";

/** Hues are rounded to this, so that a crowd shares a few pictures. */
const HUE_STEP_DEG = 10;

export class LiveCar {
  // The frame's columns. `glide` moves the first three on between frames.
  x = 0;
  y = 0;
  heading = 0;
  speedMps = 0;
  sidewaysMps = 0;
  steering = 0;
  pedal = 0;
  level = 0;
  state = 0;
  ended = 0;
  progressM = 0;
  contacts = 0;
  answers = 0;
  placings = NaN;

  /** The name of `ended`: "driving", "crashed", "lifted" and so on. */
  ending = "driving";
  /** Whether it drove to where the latest frame has it, from where the one before had it. */
  drove = false;
  /** Whether it hit something on the way. */
  struck = false;
  /** By `performance.now()`. */
  answeredMs = -Infinity;
  from = { x: 0, y: 0, heading: 0 };
  to = { x: 0, y: 0, heading: 0 };

  label = "";
  colour = "";
  lengthM = 1;
  widthM = 1;
  /** @type {number | null} */
  path = null;

  /** @param {number} index */
  constructor(index) {
    this.index = index;
  }

  /**
   * @param {{label: string, hueDeg: number | null, lengthM: number, widthM: number,
   *   path: number | null}} data
   */
  describe({ label, hueDeg, lengthM, widthM, path }) {
    Object.assign(this, { label, lengthM, widthM, path });
    this.colour =
      hueDeg === null
        ? carColour(this.index)
        : hueColour(Math.round(hueDeg / HUE_STEP_DEG) * HUE_STEP_DEG);
    return this;
  }

  /**
   * @param {Float32Array} rows
   * @param {{columns: readonly string[], endings: readonly string[]}} layout
   * @param {number} nowMs
   */
  read(rows, { columns, endings }, nowMs) {
    const before = this.#counts();
    const fields = /** @type {Record<string, unknown>} */ (this);
    const first = this.index * columns.length;
    for (let at = 0; at < columns.length; at++) fields[columns[at]] = rows[first + at];
    this.ending = endings[this.ended];
    this.#arrive(before, nowMs);
  }

  /**
   * As `read`, for a car that the page itself has moved.
   * @param {Partial<LiveCar>} columns
   * @param {number} nowMs
   */
  take(columns, nowMs) {
    const before = this.#counts();
    Object.assign(this, columns);
    this.#arrive(before, nowMs);
  }

  #counts() {
    const { placings, contacts, answers, ending } = this;
    return { placings, contacts, answers, ending };
  }

  /**
   * @param {Pick<LiveCar, "placings" | "contacts" | "answers" | "ending">} before
   * @param {number} nowMs
   */
  #arrive({ placings, contacts, answers, ending }, nowMs) {
    this.drove = ending === "driving" && this.placings === placings;
    this.struck = this.drove && (this.ending === "crashed" || this.contacts > contacts);
    if (this.drove && this.answers > answers) this.answeredMs = nowMs;
    [this.from, this.to] = [this.to, this.from];
    this.to.x = this.x;
    this.to.y = this.y;
    this.to.heading = this.heading;
  }

  /** @param {number} share 0 is the frame before, and 1 the latest */
  glide(share) {
    if (!this.drove || this.ending !== "driving") return;
    const { from, to } = this;
    const turn = to.heading - from.heading;
    this.x = from.x + share * (to.x - from.x);
    this.y = from.y + share * (to.y - from.y);
    this.heading = from.heading + share * (turn - 2 * Math.PI * Math.round(turn / (2 * Math.PI)));
  }
}
