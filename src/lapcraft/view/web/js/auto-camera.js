/** Aims the camera: at the whole track or with a car, and smoothly from one shot to the next. */

import { reducedMotion } from "./theme.js";

/** @import { Camera } from "./camera.js" */
/** @import { Scene } from "./track.js" */
/** @import { LiveCar } from "./live-car.js" */

const MARGIN_PX = 74;
/** Left to itself, it shows the whole track if a car is then at least this long. */
const LARGE_ENOUGH_PX = 18;
const CAR_LENGTHS_IN_VIEW = 14;
const ROAD_WIDTHS_IN_VIEW = 3.5;
/** It pulls back, up to a point, until a car takes this long to cross the view. */
const CROSSING_S = 1.1;
const FURTHEST_BACK = 1.65;
const EASING_PER_S = 3.5;
const ZOOMING_PER_S = 2.5;

export class AutoCamera {
  /** @type {boolean | undefined} the user's or the view's choice, if there is one */
  wish;
  following = false;
  #camera;
  #footPx;
  /** @type {{x: number, y: number, scale: number} | null} */
  #shot = null;
  /** @type {{car: LiveCar, x: number, y: number} | null} */
  #last = null;

  /**
   * @param {Camera} camera
   * @param {number} [footPx] a strip along the bottom that the whole track keeps out of
   */
  constructor(camera, footPx = 0) {
    this.#camera = camera;
    this.#footPx = footPx;
  }

  /** Begin again from the whole track. */
  cut() {
    this.#shot = this.#last = null;
    this.#camera.reset();
  }

  /** Call this in place of `aim` to hold the camera still. */
  hold() {
    this.#last = null;
  }

  /**
   * @param {Scene} scene
   * @param {LiveCar | null} car
   * @param {number} rate of playback
   * @param {number} elapsedS
   * @returns {boolean} whether the shot is still changing
   */
  aim(scene, car, rate, elapsedS) {
    const { screen } = this.#camera;
    const { left, right, bottom, top } = scene.bounds;
    const side = Math.min(screen.width, screen.height);
    const marginPx = Math.min(MARGIN_PX, side / 10);
    const raisedPx = Math.max(Math.min(this.#footPx, screen.height / 4) - marginPx, 0);
    const tallest = Math.max(screen.height - 2 * marginPx - raisedPx, 1) / (top - bottom);
    const scale = Math.min(this.#camera.fit(scene.bounds, marginPx), tallest);
    let goal = { x: (left + right) / 2, y: (bottom + top - raisedPx / scale) / 2, scale };
    const shot = (this.#shot ??= goal);

    this.following = car !== null && (this.wish ?? car.lengthM * scale < LARGE_ENOUGH_PX);
    if (car && this.following) {
      const nearM = Math.max(CAR_LENGTHS_IN_VIEW * car.lengthM, ROAD_WIDTHS_IN_VIEW * scene.widthM);
      const rushM = reducedMotion.matches ? 0 : CROSSING_S * rate * Math.abs(car.speedMps);
      const spanM = Math.min(Math.hypot(nearM, rushM), FURTHEST_BACK * nearM);
      // Looks further ahead at speed, but never by more than a tenth of the view.
      const leadM = ((spanM / 10) * car.speedMps) / Math.hypot(car.speedMps, spanM / 4);
      goal = {
        x: car.x + leadM * Math.cos(car.heading),
        y: car.y + leadM * Math.sin(car.heading),
        scale: Math.max(side / spanM, 1.2 * scale),
      };
      // The car carries the camera, so that easing never leaves it behind.
      if (this.#last?.car === car && car.drove) {
        shot.x += car.x - this.#last.x;
        shot.y += car.y - this.#last.y;
      }
    }
    this.#last = car && { car, x: car.x, y: car.y };

    // It flies further the faster, or a far car would be out of sight for long.
    const views = (Math.hypot(goal.x - shot.x, goal.y - shot.y) * shot.scale) / side;
    const eased = 1 - Math.exp(-EASING_PER_S * (1 + 3 * views) * elapsedS);
    const zoomed = 1 - Math.exp(-ZOOMING_PER_S * elapsedS);
    const [move, zoom] = reducedMotion.matches && views > 0.5 ? [1, 1] : [eased, zoomed];
    shot.x += move * (goal.x - shot.x);
    shot.y += move * (goal.y - shot.y);
    shot.scale *= (goal.scale / shot.scale) ** (reducedMotion.matches ? 1 : zoom);
    const flying = views * side > 0.3 || Math.abs(goal.scale / shot.scale - 1) > 1e-3;
    if (!flying) Object.assign(shot, goal);
    this.#camera.aim(shot.x, shot.y, shot.scale);
    return flying;
  }
}
