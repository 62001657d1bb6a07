/** The replay's clock, and the controls that play, pause, scrub and speed it up. */

import { button, element, icon, setText } from "./dom.js";
import { clock } from "./format.js";
import { LIVE_ICONS } from "./icons.js";
import { clamp } from "./maths.js";

const RATES = [0.25, 0.5, 1, 2, 4, 8, 16, 32];

/** Frames stop in a hidden tab; the race does not leap ahead when they come back. */
const LONGEST_FRAME_S = 0.25;

/** @type {Record<string, number>} */
const SECONDS_PER_KEY = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
};

export class Playback {
  timeS = 0;
  /** Time stands still while this is set, as when the picture is scrolled out of sight. */
  held = false;
  #endS;
  #moved;
  #frame = 0;
  #scrubbing = false;
  #play = button("Play", icon(LIVE_ICONS.play), () => this.toggle());
  #reading = element("span", { class: "reading" });
  #slider = element("input", { type: "range", min: "0", step: "any", "aria-label": "Time" });
  #rate = element(
    "select",
    { "aria-label": "Playback speed", title: "Playback speed" },
    ...RATES.map((rate) => new Option(`${rate}×`, `${rate}`, rate === 1, rate === 1)),
  );

  /**
   * @param {number} endS
   * @param {() => void} moved called whenever `timeS` changes
   * @param {{marks: Element, buttons: Element}} [extras] to go under the slider, and beside Play
   */
  constructor(endS, moved, extras) {
    this.#endS = endS;
    this.#moved = moved;
    this.#play.className = "primary";
    const slider = this.#slider;
    slider.max = `${endS}`;
    slider.addEventListener("input", () => this.seek(slider.valueAsNumber));
    slider.addEventListener("keydown", (event) => {
      if (!(event.key in SECONDS_PER_KEY)) return;
      event.preventDefault();
      this.seek(this.timeS + SECONDS_PER_KEY[event.key] * (event.shiftKey ? 0.1 : 1));
    });
    slider.addEventListener("pointerdown", () => (this.#scrubbing = true));
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, () => (this.#scrubbing = false));
    }
    this.element = element(
      "div",
      { class: "transport" },
      this.#play,
      extras?.buttons ?? "",
      element("div", { class: "timeline" }, extras?.marks ?? "", slider),
      this.#reading,
      this.#rate,
    );
  }

  /** The playback speed. */
  get rate() {
    return Number(this.#rate.value);
  }

  /** @param {number} timeS */
  seek(timeS) {
    // The slider's own rounding must not keep its far end short of the race's.
    this.timeS = timeS > this.#endS - 1e-6 ? this.#endS : Math.max(timeS, 0);
    this.#slider.value = `${this.timeS}`;
    this.#slider.ariaValueText = clock(this.timeS, 1);
    setText(this.#reading, `${clock(this.timeS, 1)} / ${clock(this.#endS, 1)}`);
    this.#moved();
  }

  /** Pauses, or plays; from the start if the end was reached. */
  toggle() {
    const playing = !this.#frame;
    this.#play.replaceChildren(icon(playing ? LIVE_ICONS.pause : LIVE_ICONS.play));
    this.#play.title = this.#play.ariaLabel = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    if (!playing) return;
    if (this.timeS >= this.#endS) this.seek(0);
    this.#tickAfter(performance.now());
  }

  /** @param {number} lastMs */
  #tickAfter(lastMs) {
    this.#frame = requestAnimationFrame((nowMs) => {
      this.#tickAfter(nowMs);
      if (this.held || this.#scrubbing) return;
      const elapsedS = clamp((nowMs - lastMs) / 1000, 0, LONGEST_FRAME_S);
      this.seek(this.timeS + elapsedS * this.rate);
      if (this.timeS >= this.#endS) this.toggle();
    });
  }
}
