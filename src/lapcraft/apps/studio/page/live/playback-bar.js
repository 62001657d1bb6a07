/** The bar that plays, pauses, steps and speeds up a live room. */

import { button, element, icon } from "../../../../view/web/js/dom.js";
import { pauseOnSpace } from "../../../../view/web/js/keyboard.js";
import { ICONS } from "../icons.js";
import { slider } from "../widgets.js";

/** @import { RoomLink } from "../room-link.js" */

/** Simulated seconds to a real one. Null is flat out. */
const RATES = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, null];
const SAMPLE_RATE = 4;

export class PlaybackBar {
  playing = true;
  /** What the picture moves at, near enough. */
  rate = 1;
  #room;
  #play = button("Pause", icon(ICONS.pause), () => this.toggle());

  /**
   * @param {RoomLink} room
   * @param {number} fastest the greatest rate on offer; Infinity for flat out
   */
  constructor(room, fastest) {
    this.#room = room;
    const rates = RATES.filter((rate) => (rate ?? Infinity) <= fastest);
    const speed = slider({
      label: "Speed",
      min: 0,
      max: rates.length - 1,
      step: 1,
      value: rates.indexOf(1),
      format: (stop) => (rates[stop] ? `${rates[stop]}×` : "Flat out"),
      input: (stop) => room.stream("speed", { rate: rates[stop] }),
    });
    const step = button("Step", icon(ICONS.step), () => room.tell("step"));
    this.#play.className = "primary";
    this.element = element(
      "div",
      { class: "live-transport", role: "group", "aria-label": "Playback" },
      this.#play,
      step,
      speed.element,
    );
    pauseOnSpace(
      () => !this.element.closest("[hidden], [inert]"),
      () => this.toggle(),
    );
    room.on("clock", ({ playing, rate }) => {
      this.playing = playing;
      this.rate = rate ?? SAMPLE_RATE;
      this.#play.replaceChildren(icon(playing ? ICONS.pause : ICONS.play));
      this.#play.title = this.#play.ariaLabel = playing ? "Pause" : "Play";
      speed.set(
        Math.max(
          rates.findLastIndex((each) => (each ?? Infinity) <= (rate ?? Infinity)),
          0,
        ),
      );
    });
  }

  toggle() {
    this.#room.tell(this.playing ? "pause" : "play");
  }
}
