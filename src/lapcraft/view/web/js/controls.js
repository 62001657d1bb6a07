/** What the player is holding, summed over keys, gamepads and touch, and sent on. */

import { clamp } from "./maths.js";

/** @typedef {{steering: number, pedal: number}} Hold positive steers left, and accelerates */

/** The server lets go of whatever it has not heard of for a second. */
const REPEAT_MS = 200;
const NUMBERS = 2 ** 24;

export class Controls {
  /** @type {Map<string, Partial<Hold>>} */
  #holds = new Map();
  /** @type {Hold} */
  #sent = { steering: 0, pedal: 0 };
  #number = 0;
  #timer = 0;
  #send;

  /** @param {(input: Hold & {number: number}) => void} send frames carry the number back */
  constructor(send) {
    this.#send = send;
  }

  /**
   * @param {string} source a key, a pad or a finger
   * @param {Partial<Hold> | null} hold
   */
  set(source, hold) {
    if (hold) this.#holds.set(source, hold);
    else this.#holds.delete(source);
    this.#update();
  }

  letGo() {
    this.#holds.clear();
    this.#update();
  }

  #update() {
    const total = (/** @type {keyof Hold} */ name) => {
      const sum = [...this.#holds.values()].reduce((all, hold) => all + (hold[name] ?? 0), 0);
      return Math.round(50 * clamp(sum, -1, 1)) / 50;
    };
    const now = { steering: total("steering"), pedal: total("pedal") };
    if (now.steering === this.#sent.steering && now.pedal === this.#sent.pedal) return;
    this.#sent = now;
    this.#number = (this.#number + 1) % NUMBERS;
    const send = () => this.#send({ ...now, number: this.#number });
    send();
    clearInterval(this.#timer);
    if (now.steering || now.pedal) this.#timer = setInterval(send, REPEAT_MS);
  }
}
