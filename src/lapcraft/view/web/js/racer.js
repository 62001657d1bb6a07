/** One car in an exported page's race. `exports/page_car.py` translates its physics from the engine. */

import { bodyOf, gapTo, placeOf } from "./bodies.js";

/** @import { Body } from "./bodies.js" */
/** @import { Hold } from "./controls.js" */
/** @import { Obstacle } from "./obstacles.js" */
/** @import { Race, Start } from "./race.js" */

/**
 * @typedef {object} CarMethods tuples are passed as their numbers
 * @property {(steering: number, pedal: number) => void} drive
 * @property {(nearWalls: number) => void} bounce
 * @property {(...shapeThenMove: (number | boolean)[]) => boolean} meetObstacle
 * @property {(...poseMotionAndMove: number[]) => number[]} meetCar
 * @property {(placed: boolean) => number} followRoute
 * @property {(waypoint: number) => void} aimAt
 * @property {() => number} followWaypoints
 */

/**
 * The numbers are those of `sim/engine/state.py`.
 * @typedef {CarMethods & Record<"nearX0" | "nearY0" | "nearX1" | "nearY1", number[]>
 *   & Record<"xM" | "yM" | "headingRad" | "cosine" | "sine" | "oldXM" | "oldYM" | "oldHeadingRad"
 *   | "oldCosine" | "oldSine" | "speedMps" | "sidewaysMps" | "yawRateRadps" | "wheelAngleRad"
 *   | "setYawRadps" | "accelerationMps2" | "steps" | "level" | "gate" | "gatesPassed" | "gateXM"
 *   | "gateYM" | "gateAlongX" | "gateAlongY" | "nextXM" | "nextYM" | "nextAlongX" | "nextAlongY"
 *   | "lapM" | "furthestM", number>} Car
 */

/** Of the way between two gates: far enough from one to be clearly on one side of it. */
const PAST_A_GATE = 0.01;
const MOST_GATES_BACK = 60;

export class Racer {
  /** @type {Hold} the decision that is being held */
  controls = { steering: 0, pedal: 0 };
  /** @type {number[]} */
  lapsS = [];
  lapBeganS = 0;
  finished = false;
  contacts = 0;
  /** How often it has been put back. */
  placings = 0;
  /** Since it last gained its own length. */
  waitedS = 0;
  /** To the next waypoint. */
  bearingRad = 0;
  #race;
  #startShare;
  #goalM;
  #milestoneM;
  #touchStep = -Infinity;
  /** @type {Hold[]} the decisions that are on their way to the wheels */
  #delayed = [];
  /** From another car: what is owed, and what was added to the last move. */
  #push = [0, 0];
  #pushed = [0, 0];

  /**
   * @param {Race} race
   * @param {Start} start
   */
  constructor(race, { x, y, heading, gate, line }) {
    const { course } = (this.#race = race).data;
    const car = (this.car = new race.Car());
    car.gate = gate;
    this.#startShare = this.#put(x, y, heading);
    car.gatesPassed = 0;
    let toLine = line === null ? 0 : line - car.gate - this.#startShare;
    if (course.closed) toLine -= Math.floor(toLine / course.gates) * course.gates;
    this.#startShare += toLine;
    const behindM = (car.gate - course.startGate + this.#startShare) * course.gateSpacingM;
    this.#goalM = course.lengthM - (course.closed ? 0 : behindM);
    this.#milestoneM = car.lapM = car.furthestM = -toLine * course.gateSpacingM;
    car.aimAt(course.nextWaypoints[car.gate]);
    this.bearingRad = car.followWaypoints();
  }

  /** The track's own number for the level that it is on. */
  get level() {
    return this.#race.data.course.levels[this.car.level];
  }

  get progressM() {
    return this.lapsS.length * this.#goalM + this.car.lapM;
  }

  /** @returns {Body} */
  get body() {
    const [{ xM, yM, cosine, sine }, { lengthM, widthM }] = [this.car, this.#race.data.car];
    const halves = { halfLengthM: lengthM / 2, halfWidthM: widthM / 2 };
    return { x: xM, y: yM, cosine, sine, ...halves, round: false };
  }

  /** @returns {Obstacle[]} those on its level */
  get obstacles() {
    return this.#race.obstacles.filter(({ level }) => level === null || level === this.level);
  }

  /** Move, collide and score. The race's clock already shows the end of the step. */
  step() {
    const { car } = this;
    this.#delayed.push(this.controls);
    const due = this.#delayed.length > this.#race.data.car.delaySteps && this.#delayed.shift();
    car.drive(due ? due.steering : 0, due ? due.pedal : 0);
    [this.#pushed, this.#push] = [this.#push, [0, 0]];
    car.xM += this.#pushed[0];
    car.yM += this.#pushed[1];
    const touched = [this.#meetObstacles(), this.#meetWalls()];
    if (touched.includes(true)) this.#touch();
    this.#score();
  }

  /** @param {Racer} other */
  meet(other) {
    const [one, two] = [this.car, other.car];
    const [x, y, ...motion] = one.meetCar(
      ...[two.xM, two.yM, two.cosine, two.sine, two.speedMps, two.sidewaysMps, two.yawRateRadps],
      one.xM - one.oldXM - this.#pushed[0] - (two.xM - two.oldXM - other.#pushed[0]),
      one.yM - one.oldYM - this.#pushed[1] - (two.yM - two.oldYM - other.#pushed[1]),
    );
    if (!x && !y) return;
    [two.speedMps, two.sidewaysMps, two.yawRateRadps] = motion;
    this.#push = [x, y];
    other.#push = [-x, -y];
    this.#touch();
    other.#touch();
  }

  /**
   * Set it down at rest, in the nearest clear place behind it. It never gains by this.
   * @returns {boolean} whether there was one
   */
  putBack() {
    const { car } = this;
    const [before, { lengthM, widthM }] = [{ ...car }, this.#race.data.car];
    const bodies = this.#race.bodiesRound(this);
    for (let tries = 0; tries < MOST_GATES_BACK; tries++) {
      car.lapM = this.#lapM(this.stride(-1));
      const clear = bodies.every((body) => gapTo(body, car.xM, car.yM) > lengthM + widthM);
      if (car.lapM > before.lapM || !clear || this.#meetWalls()) continue;
      car.speedMps = car.sidewaysMps = car.yawRateRadps = 0;
      car.wheelAngleRad = car.setYawRadps = car.accelerationMps2 = 0;
      [this.#delayed, this.#push, this.#milestoneM, this.waitedS] = [[], [0, 0], car.lapM, 0];
      this.placings++;
      return true;
    }
    Object.assign(car, before);
    return false;
  }

  /**
   * Lift it over the gate ahead or the gate behind, to the middle of the road.
   * @param {1 | -1} way
   * @returns {number} how far it then is from one gate to the next
   */
  stride(way) {
    const { car } = this;
    const [x, y, dx, dy] =
      way > 0
        ? [car.nextXM, car.nextYM, car.nextAlongX, car.nextAlongY]
        : [car.gateXM, car.gateYM, car.gateAlongX, car.gateAlongY];
    const pastM = way * PAST_A_GATE * this.#race.data.course.gateSpacingM;
    car.furthestM = car.lapM;
    return this.#put(x + pastM * dx, y + pastM * dy, Math.atan2(dy, dx));
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} heading
   */
  #put(x, y, heading) {
    const { car } = this;
    car.xM = car.oldXM = x;
    car.yM = car.oldYM = y;
    car.headingRad = car.oldHeadingRad = heading;
    car.cosine = car.oldCosine = Math.cos(heading);
    car.sine = car.oldSine = Math.sin(heading);
    return car.followRoute(true);
  }

  /** No part of the body has been further than this from where its centre now is. */
  get #sweepM() {
    const [{ car }, { lengthM, widthM }] = [this, this.#race.data.car];
    return Math.hypot(lengthM, widthM) / 2 + Math.hypot(car.xM - car.oldXM, car.yM - car.oldYM);
  }

  #meetObstacles() {
    const [{ car }, { timeS, data }] = [this, this.#race];
    let touched = false;
    for (const obstacle of this.obstacles) {
      const body = bodyOf(obstacle, timeS);
      const [wasX, wasY] = placeOf(obstacle, timeS - data.car.stepS);
      const { x, y, cosine, sine, halfLengthM, halfWidthM, round } = body;
      if (gapTo(body, car.xM, car.yM) > this.#sweepM + Math.hypot(x - wasX, y - wasY)) continue;
      const shape = [x, y, cosine, sine, halfLengthM, halfWidthM, round];
      if (car.meetObstacle(...shape, x - wasX, y - wasY)) touched = true;
    }
    return touched;
  }

  #meetWalls() {
    const { car } = this;
    const { xM, yM } = car;
    // Being pushed clear of one wall may bring it to another.
    const near = this.#race.walls.near(xM, yM, 2 * this.#sweepM, this.level);
    [car.nearX0, car.nearY0, car.nearX1, car.nearY1] = near;
    car.bounce(car.nearX0.length);
    return car.xM !== xM || car.yM !== yM;
  }

  #touch() {
    const { steps } = this.car;
    if (steps - this.#touchStep >= this.#race.data.car.contactGapSteps) this.contacts++;
    this.#touchStep = steps;
  }

  /** @param {number} share of the way from one gate to the next */
  #lapM(share) {
    return (this.car.gatesPassed + share - this.#startShare) * this.#race.data.course.gateSpacingM;
  }

  #score() {
    const [{ car }, { data, timeS, laps }] = [this, this.#race];
    const beforeM = car.lapM;
    car.lapM = this.#lapM(car.followRoute(false));
    car.furthestM = Math.max(car.furthestM, car.lapM);
    this.bearingRad = car.followWaypoints();
    this.waitedS += data.car.stepS;
    if (car.lapM >= this.#milestoneM + data.car.lengthM) {
      [this.#milestoneM, this.waitedS] = [car.lapM, 0];
    }
    if (car.lapM < this.#goalM) return;

    const crossedS = timeS - (data.car.stepS * (car.lapM - this.#goalM)) / (car.lapM - beforeM);
    this.lapsS.push(crossedS - this.lapBeganS);
    this.lapBeganS = crossedS;
    car.gatesPassed -= data.course.gates;
    car.lapM -= this.#goalM;
    car.furthestM -= this.#goalM;
    this.#milestoneM -= this.#goalM;
    this.finished = this.lapsS.length >= laps;
  }
}
