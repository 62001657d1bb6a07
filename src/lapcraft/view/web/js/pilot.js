/** Wires the exported driver to its car, as a game would: it casts the rays and asks for controls. */

import { rayToBody } from "./bodies.js";

/** @import { SeenRay } from "./painter.js" */
/** @import { Race } from "./race.js" */

/** @typedef {Record<"aheadM" | "leftM" | "angle" | "rangeM", number> & {sees: string}} Ray */

/**
 * @typedef {object} PilotData
 * @property {number} decisionSteps
 * @property {number} leastPace
 * @property {Ray[]} rays
 * @property {boolean} takesBearing
 * @property {{points: number[], closed: boolean} | null} path for a driver that follows one
 */

/**
 * @typedef {object} Driver the exported class
 * @property {number} pace
 * @property {() => void} reset
 * @property {(points: number[], closed: boolean) => boolean} setPath
 * @property {(distances: number[], ...numbers: number[]) => number[]} decide
 */

export class Pilot {
  /** @type {SeenRay[]} at the last decision */
  rays = [];
  #race;
  #driver;
  #heldSteps = 0;

  /**
   * @param {Race} race
   * @param {new () => Driver} Driver
   */
  constructor(race, Driver) {
    this.#race = race;
    this.#driver = new Driver();
    const { path } = race.data.pilot;
    if (path) this.#driver.setPath(path.points, path.closed);
  }

  /** @returns {number} */
  get pace() {
    return this.#driver.pace;
  }

  set pace(pace) {
    this.#driver.pace = pace;
  }

  /** For a car that has just been set down. */
  reset() {
    this.#driver.reset();
    this.#heldSteps = 0;
    this.look();
  }

  /** Call this before each step. */
  drive() {
    if (this.#heldSteps-- > 0) return;
    this.#heldSteps = this.#race.data.pilot.decisionSteps - 1;
    this.look();
    const { driver, data } = this.#race;
    const { car, bearingRad } = driver;
    const [steering, pedal] = this.#driver.decide(
      this.rays.map(({ readingM }) => readingM),
      ...[car.speedMps, car.sidewaysMps, car.yawRateRadps],
      ...(data.pilot.takesBearing ? [bearingRad] : []),
      ...(data.pilot.path ? [car.xM, car.yM, car.cosine, car.sine] : []),
    );
    driver.controls = { steering, pedal };
  }

  look() {
    const { driver, walls, data } = this.#race;
    const [{ xM, yM, cosine, sine, headingRad }, { level }] = [driver.car, driver];
    const bodies = this.#race.bodiesRound(driver);
    this.rays = data.pilot.rays.map(({ aheadM, leftM, angle, rangeM, sees }) => {
      const [x, y] = [xM + aheadM * cosine - leftM * sine, yM + aheadM * sine + leftM * cosine];
      const [dx, dy] = [Math.cos(headingRad + angle), Math.sin(headingRad + angle)];
      const wallM = walls.cast(x, y, dx, dy, rangeM, level);
      let readingM = sees === "bodies" ? rangeM : wallM;
      for (const body of sees === "walls" ? [] : bodies) {
        const bodyM = rayToBody(body, x, y, dx, dy);
        if (bodyM < wallM) readingM = Math.min(bodyM, readingM);
      }
      return { aheadM, leftM, angle, readingM };
    });
  }
}
