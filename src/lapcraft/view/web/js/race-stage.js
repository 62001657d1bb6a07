/** Runs an exported page's race in real time, and paints it as the studio would. */

import { AutoCamera } from "./auto-camera.js";
import { Camera } from "./camera.js";
import { Canvas } from "./canvas.js";
import { LiveCar } from "./live-car.js";
import { Painter } from "./painter.js";
import { FollowedPath } from "./path.js";

/** @import { Point } from "./camera.js" */
/** @import { Context } from "./canvas.js" */
/** @import { Marks } from "./marks.js" */
/** @import { Race } from "./race.js" */
/** @import { Scenery } from "./scenery.js" */
/** @import { Scene } from "./track.js" */

/** After a longer gap between paints the race runs slow, and never skips a step. */
const LONGEST_PAINT_S = 0.25;
const PLAYER_HUE_DEG = 200;

export class RaceStage {
  show = { rays: true, states: false, paths: true, marks: true, skids: true, names: true };
  playing = true;
  /** @type {LiveCar[]} in the order of the race's `racers` */
  cars = [];
  selected = null;
  coveredPx = 0;
  canvas = new Canvas("The cars on the track", (context) => this.#paint(context), true);
  camera = new Camera(this.canvas);
  #autoCamera = new AutoCamera(this.camera);
  #painter = new Painter(this);
  #race;
  #name;
  #painted;
  #paintedMs = performance.now();
  /** Time that has passed, and is less than a step. */
  #owedS = 0;

  /**
   * @param {Race} race
   * @param {Scene & {scenery: Scenery}} scene
   * @param {{name: string, marks: Marks, path: Point[] | null}} driver
   * @param {() => void} painted
   */
  constructor(race, scene, { name, marks, path }, painted) {
    this.#race = race;
    this.#name = name;
    this.#painted = painted;
    this.scene = scene;
    this.marks = marks;
    this.paths = path ? [new FollowedPath(path)] : [];
  }

  /** @returns {LiveCar | null} */
  get player() {
    return this.#race.player && this.cars[this.cars.length - 1];
  }

  get focus() {
    return this.player ?? this.cars[this.#race.drivers.indexOf(this.#race.driver)];
  }

  get boxes() {
    return this.#race.obstacles;
  }

  get frame() {
    const { timeS, data, driver } = this.#race;
    return { boxTimeS: timeS + this.#owedS - data.car.stepS, rays: this.player ? [] : driver.rays };
  }

  get following() {
    return this.#autoCamera.following;
  }

  /** @param {boolean | undefined} following by default it does if cars would otherwise be tiny */
  follow(following) {
    this.#autoCamera.wish = following;
    this.camera.reset();
    this.canvas.repaint();
  }

  /** @param {boolean} playing */
  play(playing) {
    if (!this.playing) this.#paintedMs = performance.now();
    this.playing = playing;
    this.canvas.repaint();
  }

  /** @param {boolean} racing */
  start(racing) {
    const { lengthM, widthM } = this.#race.data.car;
    this.#race.start(racing);
    const { racers, drivers, player } = this.#race;
    const several = drivers.length > 1;
    this.cars = racers.map((racer, at) => {
      const label = racer === player ? "You" : several ? `Ace ${at + 1}` : this.#name;
      const hueDeg = racer === player && !several ? PLAYER_HUE_DEG : null;
      return new LiveCar(at).describe({ label, hueDeg, lengthM, widthM, path: null });
    });
    this.#painter = new Painter(this);
    this.look();
  }

  /** Take in where the race's cars now are. */
  look() {
    const [nowMs, { stepS }] = [performance.now(), this.#race.data.car];
    for (const [at, racer] of this.#race.racers.entries()) {
      const { car, controls, level, placings, finished } = racer;
      const { xM: x, yM: y, headingRad: heading, speedMps, sidewaysMps, contacts } = car;
      const motion = { x, y, heading, speedMps, sidewaysMps, ...controls };
      const ending = finished ? "finished" : "driving";
      this.cars[at].take({ ...motion, level, contacts, placings, ending }, nowMs);
    }
    this.#painter.skids.lay(this.cars, stepS);
    this.#painter.trails.lay(this.cars, stepS);
    this.#painter.sparks.strike(this.cars, nowMs);
    this.canvas.repaint();
  }

  /** @param {Context} context */
  #paint(context) {
    const [nowMs, { stepS }] = [performance.now(), this.#race.data.car];
    const elapsedS = Math.min((nowMs - this.#paintedMs) / 1000, LONGEST_PAINT_S);
    this.#paintedMs = nowMs;
    if (this.playing) this.#owedS += elapsedS;
    for (; this.#owedS >= stepS; this.#owedS -= stepS) {
      this.#race.step();
      this.look();
    }
    for (const car of this.cars) car.glide(this.#owedS / stepS);
    const flying = this.#autoCamera.aim(this.scene, this.focus, 1, elapsedS);
    this.#painter.paintWorld(context, this.scene, nowMs);
    this.#painter.paintOverlays(context, this.scene);
    if (this.playing || flying || this.#painter.sparks.flying) this.canvas.repaint();
    this.#painted();
  }
}
