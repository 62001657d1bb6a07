/** An exported page's world: its drivers, perhaps a visitor's car, and boxes. It needs no browser. */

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
 * @property {FieldData | null} field only an ace has one
 */

/** @typedef {Record<string, number>} Dials by their keys in a driver's file */

/**
 * @typedef {object} FieldData
 * @property {number[]} paceShares for as many aces as the grid has room for, in its order
 * @property {number[]} aheadOfVisitor how many start there, by the number of aces
 * @property {(Record<"key" | "label" | "hint", string>
 *   & Record<"dial" | "low" | "high" | "step", number>)[]} knobs
 * @property {number} targetDial it names the car to catch up with
 * @property {Dials} dials at first
 * @property {Record<string, Dials>} difficulties
 */

/** The runs that a car can start. The rest of the grid follows pole. */
const [ALONE, POLE] = [0, 1];
const [EVERY_LEVEL, NOBODY] = [-1, 0];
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
  /** @type {Racer[]} in the order of the grid */
  drivers = [];
  /** How many the next start will have. */
  driverCount;
  #arrays;
  #Car;
  #solid;
  /** @type {Dials} */
  #dials;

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
    this.#dials = data.field?.dials ?? { pace: data.pace };
    this.driverCount = data.field?.paceShares.length ?? 1;
    this.start(false);
  }

  get timeS() {
    return this.steps * this.data.car.stepS;
  }

  /** The one that is watched: in a field, the one that starts in the middle. */
  get driver() {
    return this.drivers[this.drivers.length >> 1];
  }

  /** @returns {Racer[]} the visitor last */
  get racers() {
    return this.player ? [...this.drivers, this.player] : [...this.drivers];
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

  /** Every driver has a `pace`, and an ace has more. */
  get dials() {
    return this.#dials;
  }

  /** @param {Dials} dials those that are to change */
  turn(dials) {
    const [{ field, leastPace }, { drivers, player }] = [this.data, this];
    this.#dials = { ...this.#dials, ...dials };
    for (const [at, { car }] of drivers.entries()) {
      const share = field && drivers.length > 1 ? field.paceShares[at] : 1;
      car.wantedPace = Math.max(leastPace, share * this.#dials.pace);
      if (!field) continue;
      for (const { key, dial } of field.knobs) {
        if (key !== "pace") car.turnDial(dial, this.#dials[key]);
      }
      car.turnDial(field.targetDial, player ? drivers.length + 1 : NOBODY);
    }
  }

  /** Whether the cars collide, and see each other. */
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

  /** @param {boolean} racing whether the visitor has a car, on pole or amid a field */
  start(racing) {
    const [{ hasGrid, closed, laps, field }, count] = [this.data, this.driverCount];
    this.steps = 0;
    this.laps = racing || !closed ? laps : Infinity;
    const cars = count + Number(racing);
    const runs = Array.from({ length: cars }, (_, at) => (hasGrid && cars > 1 ? POLE + at : ALONE));
    this.drivers = runs.map(() => new Racer(this, this.#newCar()));
    const grid = [...this.drivers];
    this.player = racing ? this.drivers.splice(field?.aheadOfVisitor[count] ?? 0, 1)[0] : null;
    this.turn({});
    grid.forEach(({ car }, at) => car.start(runs[at], this.laps < Infinity ? this.laps : 0));
    this.solid = this.#solid;
    this.#setBoxes(this.boxes.filter((box) => !this.#liesOnACar(box)));
  }

  /** In the order of `drive_races` in `sim/engine/traffic.py`. */
  step() {
    const { driver, drivers, player, keys, data } = this;
    const driving = this.racers.filter(({ finished }) => !finished);
    for (const { car, finished } of drivers) if (!finished) car.consultDriver();
    if (player) Object.assign(player.car, smoothed(player.controls, keys, data.car.stepS));
    this.steps++;
    for (const { car } of driving) car.moveAndCollide();
    for (const { car } of driving) car.show();
    for (let round = 0; driver.car.meetAll(round); round++) {
      for (const { car } of driving) car.rebound();
    }
    for (const racer of driving) racer.score();
    for (const each of drivers) {
      if (!each.finished && each.waitedS * this.#dials.pace > PATIENCE_S) each.putBack();
    }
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

  #newCar() {
    return Object.assign(new this.#Car(), this.#copies(""));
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
