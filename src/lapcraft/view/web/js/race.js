/** An exported page's world: the driver, perhaps a visitor's car, and boxes. It needs no browser. */

import { fixedBox, gapTo } from "./bodies.js";
import { clamp } from "./maths.js";
import { unpackExactly } from "./packed.js";
import { Racer } from "./racer.js";

/** @import { Hold } from "./controls.js" */
/** @import { Obstacle } from "./obstacles.js" */
/** @import { PackedArray } from "./packed.js" */
/** @import { Car } from "./racer.js" */

/** @typedef {Record<string, Float64Array | Int32Array>} Arrays */

/**
 * @typedef {object} RaceData made by `exports/page.py`
 * @property {Record<string, PackedArray>} arrays what a car is given: its course, starts and numbers
 * @property {Record<"lengthM" | "widthM" | "stepS", number>} car
 * @property {Record<"aheadM" | "leftM" | "angle" | "reading", number>[]} rays
 * @property {boolean} closed
 * @property {number[]} levels
 * @property {Obstacle[]} obstacles
 * @property {number} boxM
 * @property {number} mostBoxes
 * @property {boolean} hasGrid with no room for one, the two cars start together, as ghosts
 * @property {number} laps of a race
 * @property {number} pace
 * @property {number} leastPace
 */

/** The runs that a car can start. */
const [ALONE, POLE, SECOND] = [0, 1, 2];
const EVERY_LEVEL = -1;
/** At full pace. A driver that gets nowhere for this long is put back. */
const PATIENCE_S = 12;
/** A box is dropped this far ahead of the driver: so many seconds, and so many car lengths more. */
const [AHEAD_S, AHEAD_LENGTHS] = [1.5, 5];
/** Full travels a second, while a key is held and when it is let go. */
const KEY_RATES = { steering: [4, 7], pedal: [5, 8] };

/**
 * @param {RaceData} data
 * @param {new () => Car} Car
 */
export async function loadRace(data, Car) {
  /** @type {Arrays} */
  const arrays = {};
  for (const name in data.arrays) arrays[name] = await unpackExactly(data.arrays[name]);
  return new Race(data, arrays, Car);
}

export class Race {
  steps = 0;
  /** After which a car has finished. */
  laps = Infinity;
  /** @type {Racer | null} */
  player = null;
  /** @type {Hold} what the visitor is holding */
  keys = { steering: 0, pedal: 0 };
  /** @type {Obstacle[]} */
  boxes = [];
  driver;
  #arrays;
  #Car;
  #solid;
  #pace;

  /**
   * @param {RaceData} data
   * @param {Arrays} arrays
   * @param {new () => Car} Car
   */
  constructor(data, arrays, Car) {
    this.data = data;
    this.#arrays = arrays;
    this.#Car = Car;
    this.#solid = data.hasGrid;
    this.#pace = data.pace;
    this.driver = this.#enter(ALONE);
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

  /** The track's own, and then the boxes. */
  get obstacles() {
    return [...this.data.obstacles, ...this.boxes];
  }

  /** The driver's. */
  get pace() {
    return this.#pace;
  }

  set pace(pace) {
    this.#pace = this.driver.car.wantedPace = pace;
  }

  /** Whether the cars collide, and the driver sees the other. */
  get solid() {
    return this.#solid;
  }

  /** Solid cars share their arrays of traffic. A ghost has its own, and is alone in them. */
  set solid(solid) {
    this.#solid = solid;
    const [shared, { racers }] = [this.#copies("traffic"), this];
    for (const [place, { car }] of racers.entries()) {
      const traffic = solid ? shared : this.#copies("traffic");
      Object.assign(car, traffic, { place, trafficCount: racers.length }).show();
    }
  }

  /** @param {boolean} racing whether the visitor has a car, which gets pole */
  start(racing) {
    const { hasGrid, closed, laps } = this.data;
    this.steps = 0;
    this.laps = racing || !closed ? laps : Infinity;
    this.driver = this.#enter(racing && hasGrid ? SECOND : ALONE);
    this.player = racing ? this.#enter(hasGrid ? POLE : ALONE) : null;
    this.solid = this.#solid;
    this.#setBoxes(this.boxes.filter((box) => !this.#liesOnACar(box)));
  }

  /** In the order of `drive_races` in `sim/engine/traffic.py`. */
  step() {
    const { driver, player, keys, data } = this;
    const driving = this.racers.filter(({ finished }) => !finished);
    if (!driver.finished) driver.car.consultDriver();
    if (player) Object.assign(player.car, smoothed(player.controls, keys, data.car.stepS));
    this.steps++;
    for (const { car } of driving) car.moveAndCollide();
    for (const { car } of driving) car.show();
    for (let round = 0; driver.car.meetAll(round); round++) {
      for (const { car } of driving) car.rebound();
    }
    for (const racer of driving) racer.score();
    if (!driver.finished && driver.waitedS * this.pace > PATIENCE_S) driver.putBack();
  }

  /**
   * All that a car could hit on any level, besides walls.
   * @param {Racer} racer
   */
  bodiesRound(racer) {
    const others = this.racers.filter((other) => this.solid && other !== racer && !other.finished);
    return [...this.obstacles, ...others.map(({ outline }) => outline)];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} [heading]
   * @param {number | null} [level] by default it is on every level
   * @returns {boolean} false if it would land on a car, or there are too many
   */
  dropBox(x, y, heading = 0, level = null) {
    const { boxM, mostBoxes } = this.data;
    const box = fixedBox([x, y], [boxM, boxM], heading, level);
    if (this.boxes.length >= mostBoxes || this.#liesOnACar(box)) return false;
    this.#setBoxes([...this.boxes, box]);
    return true;
  }

  /** @param {number} aside from the middle of the road, in boxes; left is positive */
  dropBoxAhead(aside) {
    const [{ car }, { boxM, car: size }] = [this.driver, this.data];
    const aheadM = AHEAD_S * Math.abs(car.speedMps) + AHEAD_LENGTHS * size.lengthM;
    const [[x, y, heading, level], leftM] = [car.roadAhead(aheadM), aside * boxM];
    const [cosine, sine] = [Math.cos(heading), Math.sin(heading)];
    return this.dropBox(x - leftM * sine, y + leftM * cosine, heading, level);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} reachM
   * @returns {boolean} whether there was one within reach
   */
  liftBox(x, y, reachM) {
    const box = this.boxes.findLast((each) => gapTo(each, 0, [x, y]) <= reachM);
    this.#setBoxes(this.boxes.filter((each) => each !== box));
    return Boolean(box);
  }

  clearBoxes() {
    this.#setBoxes([]);
  }

  /** @param {number} run */
  #enter(run) {
    const car = Object.assign(new this.#Car(), this.#copies(""), { wantedPace: this.#pace });
    car.start(run, this.laps < Infinity ? this.laps : 0);
    return new Racer(this, car);
  }

  /** @param {string} prefix of the arrays' names */
  #copies(prefix) {
    const named = Object.entries(this.#arrays).filter(([name]) => name.startsWith(prefix));
    return Object.fromEntries(named.map(([name, array]) => [name, array.slice()]));
  }

  /**
   * A car's obstacles are the track's own, and then as many boxes as there may ever be.
   * @param {Obstacle[]} boxes
   */
  #setBoxes(boxes) {
    const first = this.data.obstacles.length;
    this.boxes = boxes;
    for (const { car } of this.racers) {
      car.obstaclesCount = first + boxes.length;
      for (const [number, { at, heading, level }] of boxes.entries()) {
        car.moveObstacle(first + number, ...at, heading, level ?? EVERY_LEVEL);
      }
    }
    this.driver.car.observe();
  }

  /** @param {Obstacle} box */
  #liesOnACar(box) {
    const radiusM = Math.hypot(...box.sizeM) / 2;
    return this.racers.some(({ outline }) => gapTo(outline, 0, box.at) < radiusM);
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
