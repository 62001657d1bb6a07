/** A car's recorded run, and its state at any time. */

import { carColour, hueColour } from "./colours.js";
import { distance, sentence } from "./format.js";
import { clamp, indexBefore } from "./maths.js";
import { unpackAll } from "./packed.js";
import { FollowedPath } from "./path.js";
import { STATES } from "./states.js";
import { loadScene, unpackLines } from "./track.js";

/** @import { Point } from "./camera.js" */
/** @import { RayMount } from "./cars.js" */
/** @import { Marks } from "./marks.js" */
/** @import { Packed } from "./packed.js" */
/** @import { Lines, SceneData } from "./track.js" */

/**
 * Each series has a value per sample, but `raysM` has all of one ray's, then all of the next's,
 * and may stop before the others.
 * @typedef {"timeS" | "x" | "y" | "heading" | "speedMps" | "steering" | "pedal" | "progressM"
 *   | "level" | "slipDeg" | "contacts" | "state" | "answers" | "raysM"} SeriesName
 */

/**
 * @typedef {object} DriveData made by `view/reports/replay.py`
 * @property {string} label
 * @property {number} lengthM
 * @property {number} widthM
 * @property {number[]} lapsS
 * @property {string} ended
 * @property {number} topSpeedMps
 * @property {number | null} hueDeg
 * @property {boolean} solid whether it met other cars, and so left the road when its run ended
 * @property {number} carContacts
 * @property {[timeS: number, passed: number][]} passes each names one of `ReplayData.drives`
 * @property {Marks} marks
 * @property {number | null} path the one of `ReplayData.paths` that it followed
 * @property {RayMount[]} rayMounts
 * @property {Record<SeriesName, Packed>} series
 */

/** @typedef {{scene: SceneData, drives: DriveData[], paths: Lines}} ReplayData */
/** @typedef {ReturnType<Drive["stateAt"]>} State */

/** A reading that changes by more than this share between samples has moved to another wall. */
const RAY_JUMP = 0.25;
const SAMPLES_PER_S = 25;
const MOST_SAMPLES = 5000;

/**
 * @param {ReplayData} data
 * @param {(index: number) => string} [colourOf] a car that has no colour of its own
 */
export async function loadReplay({ scene, drives, paths }, colourOf = carColour) {
  const followed = (await unpackLines(paths)).map((nodes) => new FollowedPath(nodes));
  const loading = drives.map(async (data, index) => {
    const colour = data.hueDeg === null ? colourOf(index) : hueColour(data.hueDeg);
    const path = data.path === null ? null : followed[data.path];
    return new Drive(data, await unpackAll(data.series), colour, path);
  });
  return { scene: await loadScene(scene), drives: await Promise.all(loading) };
}

export class Drive {
  /** For each sample, the most progress so far. */
  #furthestM;

  /**
   * @param {DriveData} data
   * @param {Record<SeriesName, Float64Array>} series
   * @param {string} colour
   * @param {FollowedPath | null} path
   */
  constructor(data, series, colour, path) {
    this.label = data.label;
    this.lengthM = data.lengthM;
    this.widthM = data.widthM;
    this.lapsS = data.lapsS;
    this.ended = data.ended;
    this.topSpeedMps = data.topSpeedMps;
    this.rayMounts = data.rayMounts;
    this.marks = data.marks;
    this.solid = data.solid;
    this.carContacts = data.carContacts;
    this.passes = data.passes;
    this.path = path;
    this.series = series;
    this.saysState = series.state.some(Boolean);
    let most = -Infinity;
    this.#furthestM = series.progressM.map((progressM) => (most = Math.max(most, progressM)));
    this.colour = colour;
    this.endS = series.timeS[series.timeS.length - 1];
    this.end = this.stateAt(this.endS);
    /** Whether it touched anything and drove on. */
    this.bounces = this.end.contacts > Number(this.ended === "crashed");
    /** When it touched something, and where it was. */
    this.bumps = [...series.timeS]
      .filter((_, row) => this.bounces && series.contacts[row] > (series.contacts[row - 1] ?? 0))
      .map((timeS) => ({ timeS, ...this.stateAt(timeS) }));
    /** When late answers arrived. Those between two samples count as one. */
    this.arrivalsS = series.timeS.filter((_, row) => series.answers[row] > series.answers[row - 1]);

    let startS = 0;
    /** When each lap began, and last when the final lap ended. */
    this.lapStartsS = [0, ...data.lapsS.map((lapS) => (startS += lapS))];
    this.totalS = startS;
    /** The index of the quickest lap, or -1 if there is none. */
    this.bestLap = data.lapsS.indexOf(Math.min(...data.lapsS));
  }

  /** How the run ended, in words. */
  get outcome() {
    if (this.ended === "finished") return "Finished";
    const reason = this.ended === "timeout" ? "Out of time" : sentence(this.ended);
    return `${reason} after ${distance(Math.max(this.end.progressM, 0))}`;
  }

  /** @param {number} [timeS] by default, the end */
  hasFinished(timeS = Infinity) {
    return this.ended === "finished" && timeS >= Math.min(this.totalS, this.endS);
  }

  /**
   * When it first got this far along the route.
   * @param {number} progressM
   */
  timeAt(progressM) {
    const { row, next, share } = this.#between(progressM, this.#furthestM);
    const times = this.series.timeS;
    return times[row] + (times[next] - times[row]) * share;
  }

  /** @param {number} timeS after the run's end, the car stays where it was */
  stateAt(timeS) {
    const { row, next, share } = this.#between(timeS);
    const blend = (/** @type {Float64Array} */ of) => of[row] + (of[next] - of[row]) * share;
    const { x, y, heading, speedMps, steering, pedal, progressM, level } = this.series;
    return {
      x: blend(x),
      y: blend(y),
      heading: blend(heading),
      speedMps: blend(speedMps),
      steering: blend(steering),
      pedal: blend(pedal),
      progressM: blend(progressM),
      slipDeg: blend(this.series.slipDeg),
      level: level[row],
      contacts: this.series.contacts[row],
      doing: timeS < this.endS ? STATES[this.series.state[row]] : null,
    };
  }

  /**
   * Evenly spaced states, with their times from `startS`.
   * @param {number} startS
   * @param {number} spanS
   */
  stretch(startS, spanS) {
    const steps = clamp(Math.ceil(spanS * SAMPLES_PER_S), 1, MOST_SAMPLES);
    const timesS = Array.from({ length: steps + 1 }, (_, step) => (spanS * step) / steps);
    return { timesS, states: timesS.map((timeS) => this.stateAt(startS + timeS)) };
  }

  /**
   * @param {number} timeS
   * @returns {number[] | null} null where the page holds no readings
   */
  raysAt(timeS) {
    const { raysM } = this.series;
    const samples = raysM.length / this.rayMounts.length;
    const { row, next, share } = this.#between(timeS);
    if (next >= samples) return null;
    return this.rayMounts.map((_, ray) => {
      const [from, to] = [raysM[ray * samples + row], raysM[ray * samples + next]];
      const jumped = Math.abs(to - from) > RAY_JUMP * Math.max(from, to);
      return from + (to - from) * (jumped ? Math.round(share) : share);
    });
  }

  /**
   * Where the car was over the `spanS` seconds up to `timeS`.
   * @param {number} timeS
   * @param {number} spanS
   * @returns {Point[]}
   */
  trailAt(timeS, spanS) {
    const pieces = 20;
    return Array.from({ length: pieces + 1 }, (_, piece) => {
      const { x, y } = this.stateAt(timeS - spanS * (1 - piece / pieces));
      return [x, y];
    });
  }

  /**
   * The index of the lap under way, and the time on its clock. Both stop when the run ends.
   * @param {number} timeS
   */
  lapAt(timeS) {
    const finished = this.ended === "finished" && this.lapsS.length > 0;
    const clockS = Math.min(timeS, finished ? this.lapStartsS[this.lapsS.length] : this.endS);
    const lap = Math.min(
      indexBefore(this.lapStartsS, clockS),
      this.lapsS.length - Number(finished),
    );
    return { lap, lapS: clockS - this.lapStartsS[lap] };
  }

  /**
   * @param {number} value
   * @param {Float64Array} [rising] a series that never falls
   */
  #between(value, rising = this.series.timeS) {
    const row = indexBefore(rising, value);
    const next = Math.min(row + 1, rising.length - 1);
    const gap = rising[next] - rising[row];
    return { row, next, share: gap > 0 ? clamp((value - rising[row]) / gap, 0, 1) : 0 };
  }
}
