/**
 * Smooths the uneven timing of frames.
 *
 * Waiting for the next frame, to blend towards it, would make the player's car late. So the time
 * shown runs evenly and is kept level with the latest frame: as often a little past it as short.
 */

import { clamp } from "../../../../view/web/js/maths.js";

/** Frames further apart than this, in simulated time, are samples: a line would cut corners. */
const LONGEST_BLEND_S = 0.5;
const FURTHEST_SHARE = 1.75;
const CATCH_UP_PER_S = 8;
const AVERAGING = 0.15;

export class FrameClock {
  /** The simulated time between the last two frames; 0 if they cannot be joined. */
  stepS = 0;
  #timeS = NaN;
  #shownS = 0;
  #arrivedMs = 0;
  #meanStepS = 1 / 60;
  #meanGapS = 1 / 60;

  /**
   * @param {number} timeS
   * @param {number} nowMs
   */
  arrived(timeS, nowMs) {
    const stepS = timeS - this.#timeS;
    this.stepS = stepS > 0 && stepS < LONGEST_BLEND_S ? stepS : 0;
    if (stepS === 0) return;
    if (this.stepS) {
      this.#meanStepS += AVERAGING * (stepS - this.#meanStepS);
      this.#meanGapS +=
        AVERAGING * (Math.min((nowMs - this.#arrivedMs) / 1000, 0.5) - this.#meanGapS);
    } else {
      this.#shownS = timeS;
    }
    [this.#timeS, this.#arrivedMs] = [timeS, nowMs];
  }

  /**
   * @param {number} nowMs
   * @param {number} elapsedS since the last call
   * @param {boolean} playing
   * @returns {number} what to show: 0 is the frame before, and 1 the latest
   */
  share(nowMs, elapsedS, playing) {
    if (!playing || !this.stepS) {
      this.#shownS = this.#timeS;
      return 1;
    }
    const rate = this.#meanStepS / this.#meanGapS;
    const aimS = this.#timeS + rate * ((nowMs - this.#arrivedMs) / 1000 - this.#meanGapS / 2);
    this.#shownS += rate * elapsedS;
    this.#shownS += (aimS - this.#shownS) * Math.min(CATCH_UP_PER_S * elapsedS, 1);
    const share = clamp(1 + (this.#shownS - this.#timeS) / this.stepS, 0, FURTHEST_SHARE);
    this.#shownS = this.#timeS + (share - 1) * this.stepS;
    return share;
  }
}
