/** An exported page's world: the driver, perhaps a visitor's car, and boxes. It needs no browser. */

import { bodyOf, gapTo } from "./bodies.js";
import { clamp } from "./maths.js";
import { unpackAll } from "./packed.js";
import { Pilot } from "./pilot.js";
import { Racer } from "./racer.js";
import { Walls } from "./walls.js";

/** @import { Hold } from "./controls.js" */
/** @import { Obstacle } from "./obstacles.js" */
/** @import { Packed } from "./packed.js" */
/** @import { Driver, PilotData } from "./pilot.js" */
/** @import { Car } from "./racer.js" */
/** @import { Segments } from "./walls.js" */

/**
 * Laps are measured from the gate `line`, or with none from the start itself.
 * @typedef {{x: number, y: number, heading: number, gate: number, line: number | null}} Start
 */

/**
 * @typedef {object} RaceData made by `exports/page.py`
 * @property {Record<"lengthM" | "widthM" | "stepS" | "delaySteps" | "contactGapSteps", number>} car
 * @property {Record<"lengthM" | "gates" | "gateSpacingM" | "startGate" | "boxM", number>
 *   & {closed: boolean, levels: number[], nextWaypoints: number[]}} course
 * @property {Record<keyof Segments, Packed>} walls
 * @property {Obstacle[]} obstacles
 * @property {Start} start the driver's, when it is alone
 * @property {Start[]} grid for two, pole first; none if there is no room
 * @property {number} laps of a race
 * @property {PilotData} pilot
 */

export const MOST_BOXES = 100;
/** At full pace. A driver that gets nowhere for this long is put back. */
const PATIENCE_S = 12;
/** A box is dropped this far ahead of the driver: so many seconds, and so many car lengths more. */
const [AHEAD_S, AHEAD_LENGTHS] = [1.5, 5];
/** Full travels a second, while a key is held and when it is let go. */
const KEY_RATES = { steering: [4, 7], pedal: [5, 8] };

/**
 * @param {RaceData} data
 * @param {new () => Car} Car
 * @param {new () => Driver} Driver
 */
export async function loadRace(data, Car, Driver) {
  return new Race(data, new Walls(await unpackAll(data.walls)), Car, Driver);
}

export class Race {
  steps = 0;
  /** After which a car has finished. */
  laps = Infinity;
  /** @type {Racer | null} */
  player = null;
  /** @type {Hold} what the visitor is holding */
  keys = { steering: 0, pedal: 0 };
  /** Whether the two cars collide, and the driver sees the other. */
  solid;
  /** The track's own, and then the boxes. */
  obstacles;
  driver;

  /**
   * @param {RaceData} data
   * @param {Walls} walls
   * @param {new () => Car} Car
   * @param {new () => Driver} Driver
   */
  constructor(data, walls, Car, Driver) {
    this.data = data;
    this.walls = walls;
    this.Car = Car;
    this.obstacles = data.obstacles;
    this.solid = data.grid.length > 0;
    this.driver = new Racer(this, data.start);
    this.pilot = new Pilot(this, Driver);
    this.start(false);
  }

  get timeS() {
    return this.steps * this.data.car.stepS;
  }

  /** @returns {Racer[]} the driver first */
  get racers() {
    return this.player ? [this.driver, this.player] : [this.driver];
  }

  /** The leader first. */
  get order() {
    const ended = (/** @type {Racer} */ racer) => (racer.finished ? racer.lapBeganS : Infinity);
    return this.racers.sort((a, b) => ended(a) - ended(b) || b.progressM - a.progressM);
  }

  get boxes() {
    return this.obstacles.slice(this.data.obstacles.length);
  }

  /** @param {boolean} racing whether the visitor has a car, which gets pole */
  start(racing) {
    const { start, grid, course, laps } = this.data;
    const [pole = start, second = start] = racing ? grid : [];
    this.steps = 0;
    this.laps = racing || !course.closed ? laps : Infinity;
    this.driver = new Racer(this, second);
    this.player = racing ? new Racer(this, pole) : null;
    for (const box of this.boxes) if (this.#liesOnACar(box)) this.#remove(box);
    this.pilot.reset();
  }

  step() {
    const { driver, player, pilot } = this;
    if (!driver.finished) pilot.drive();
    if (player) player.controls = smoothed(player.controls, this.keys, this.data.car.stepS);
    this.steps++;
    for (const racer of this.racers) if (!racer.finished) racer.step();
    if (player && this.#othersRound(player).length && !player.finished) player.meet(driver);
    if (driver.waitedS * pilot.pace > PATIENCE_S) {
      if (driver.putBack()) pilot.reset();
      driver.waitedS = 0;
    }
  }

  /**
   * All that a car could see or hit, besides walls.
   * @param {Racer} racer
   */
  bodiesRound(racer) {
    return [
      ...racer.obstacles.map((obstacle) => bodyOf(obstacle, this.timeS)),
      ...this.#othersRound(racer).map(({ body }) => body),
    ];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} [heading]
   * @param {number | null} [level] by default it is on every level
   * @returns {boolean} false if it would land on a car, or there are too many
   */
  dropBox(x, y, heading = 0, level = null) {
    const { boxM } = this.data.course;
    /** @type {Obstacle} */
    const box = {
      ...{ round: false, at: [x, y], sizeM: [boxM, boxM], heading, level },
      ...{ travelM: [0, 0], tripsPerS: 0, phase: 0 },
    };
    if (this.boxes.length >= MOST_BOXES || this.#liesOnACar(box)) return false;
    this.obstacles = [...this.obstacles, box];
    return true;
  }

  /** @param {number} aside from the middle of the road, in boxes; left is positive */
  dropBoxAhead(aside) {
    const [{ car }, { course, car: size }] = [this.driver, this.data];
    const start = { x: car.xM, y: car.yM, heading: car.headingRad, gate: car.gate, line: null };
    const scout = new Racer(this, start);
    const aheadM = AHEAD_S * Math.abs(car.speedMps) + AHEAD_LENGTHS * size.lengthM;
    const gates = Math.min(aheadM / course.gateSpacingM, course.gates / 2);
    for (let gate = 0; gate < gates; gate++) scout.stride(1);
    const [{ xM, yM, cosine, sine, headingRad }, leftM] = [scout.car, aside * course.boxM];
    return this.dropBox(xM - leftM * sine, yM + leftM * cosine, headingRad, scout.level);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} reachM
   * @returns {boolean} whether there was one within reach
   */
  liftBox(x, y, reachM) {
    const box = this.boxes.findLast((each) => gapTo(bodyOf(each, 0), x, y) <= reachM);
    if (box) this.#remove(box);
    return Boolean(box);
  }

  clearBoxes() {
    this.obstacles = this.data.obstacles;
  }

  /** @param {Obstacle} box */
  #remove(box) {
    this.obstacles = this.obstacles.filter((each) => each !== box);
  }

  /** @param {Obstacle} box */
  #liesOnACar(box) {
    const radiusM = Math.hypot(...box.sizeM) / 2;
    return this.racers.some(({ body }) => gapTo(body, ...box.at) < radiusM);
  }

  /** @param {Racer} racer */
  #othersRound(racer) {
    const others = this.solid ? this.racers.filter((other) => other !== racer) : [];
    return others.filter(({ finished, level }) => !finished && level === racer.level);
  }
}

/**
 * Keys are up or down, but the controls build up and centre themselves.
 * @param {Hold} now
 * @param {Hold} keys
 * @param {number} stepS
 * @returns {Hold}
 */
function smoothed(now, keys, stepS) {
  const towards = (/** @type {keyof Hold} */ name, /** @type {number} */ from) => {
    const most = KEY_RATES[name][keys[name] ? 0 : 1] * stepS;
    return clamp(keys[name], from - most, from + most);
  };
  const pedal = now.pedal * keys.pedal < 0 ? 0 : now.pedal;
  return { steering: towards("steering", now.steering), pedal: towards("pedal", pedal) };
}
