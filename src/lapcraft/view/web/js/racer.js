/** One car in an exported page's race. Its whole step, with its driver's, is the engine's. */

import { fixedBox, gapTo } from "./bodies.js";

/** @import { Hold } from "./controls.js" */
/** @import { SeenRay } from "./painter.js" */
/** @import { Race } from "./race.js" */

/**
 * @typedef {object} CarMethods translated from `exports/page_car.py`, which describes them
 * @property {(run: number, laps: number) => void} start
 * @property {(dial: number, value: number) => void} turnDial
 * @property {() => void} observe
 * @property {() => void} consultDriver
 * @property {() => void} moveAndCollide
 * @property {() => void} show
 * @property {(round: number) => boolean} meetAll
 * @property {() => void} rebound
 * @property {() => void} scoreStep
 * @property {() => boolean} liftBack
 * @property {() => void} restartHere
 * @property {(distanceM: number) => number[]} roadAhead
 * @property {(number: number, x: number, y: number, heading: number, level: number) => void} moveObstacle
 */

/**
 * It has every number of a car in `sim/engine/state.py`, and the arrays of `RaceData`.
 * @typedef {CarMethods & Record<"readings" | "lapsS", Float64Array>
 *   & Record<"xM" | "yM" | "headingRad" | "speedMps" | "sidewaysMps" | "steering" | "pedal" | "run"
 *   | "steps" | "milestoneStep" | "level" | "laps" | "lapM" | "goalM" | "ended" | "contacts"
 *   | "place" | "wantedPace" | "obstaclesCount" | "trafficCount", number>} Car
 */

const DRIVING = 0;
const MOST_GATES_BACK = 60;

export class Racer {
  /** @type {number[]} */
  lapsS = [];
  lapBeganS = 0;
  /** How often it has been put back. */
  placings = 0;
  #race;

  /**
   * @param {Race} race
   * @param {Car} car
   */
  constructor(race, car) {
    this.#race = race;
    this.car = car;
  }

  get finished() {
    return this.car.ended !== DRIVING;
  }

  /** @returns {Hold} the decision that is being held */
  get controls() {
    return { steering: this.car.steering, pedal: this.car.pedal };
  }

  /** The track's own number for the level that it is on. */
  get level() {
    return this.#race.data.levels[this.car.level];
  }

  get progressM() {
    return this.car.laps * this.car.goalM + this.car.lapM;
  }

  /** Since it last gained its own length. */
  get waitedS() {
    return (this.car.steps - this.car.milestoneStep) * this.#race.data.car.stepS;
  }

  /** @returns {SeenRay[]} as they were when it last looked */
  get rays() {
    return this.#race.data.rays.map((ray) => ({
      ...ray,
      readingM: this.car.readings[ray.reading],
    }));
  }

  get outline() {
    const [{ xM, yM, headingRad }, { lengthM, widthM }] = [this.car, this.#race.data.car];
    return fixedBox([xM, yM], [lengthM, widthM], headingRad, this.level);
  }

  /** The last part of a step, once the cars have met. */
  score() {
    const { car, lapsS } = this;
    car.scoreStep();
    car.show();
    if (car.laps === lapsS.length) return;
    lapsS.push(car.lapsS[car.run]);
    this.lapBeganS += car.lapsS[car.run];
  }

  /**
   * Set it down at rest, in the nearest clear place behind it. It never gains by this.
   * @returns {boolean} whether there was one
   */
  putBack() {
    const [{ car }, { timeS, data }] = [this, this.#race];
    const [before, roomM] = [{ ...car }, data.car.lengthM + data.car.widthM];
    const bodies = this.#race.bodiesRound(this);
    for (let tries = 0; tries < MOST_GATES_BACK; tries++) {
      if (!car.liftBack() || car.lapM > before.lapM) continue;
      const here = bodies.filter(({ level }) => level === null || level === this.level);
      if (here.some((body) => gapTo(body, timeS, [car.xM, car.yM]) <= roomM)) continue;
      car.restartHere();
      car.show();
      car.observe();
      this.placings++;
      return true;
    }
    Object.assign(car, before, { milestoneStep: car.steps });
    return false;
  }
}
