/** A live stage's picture, from the ground up. */

import { drawGlow } from "./answers.js";
import { disc, fill, stroke } from "./canvas.js";
import { drawCar, drawRays } from "./cars.js";
import { drawMarks } from "./marks.js";
import { clamp } from "./maths.js";
import { drawOverview, drawScaleBar, drawTags } from "./overlays.js";
import { drawSign, STATES, UNSAID } from "./states.js";
import { drawTrack } from "./track.js";
import { Backdrop } from "./backdrop.js";
import { drawCrowd, ENDED_ALPHA, shownLength } from "./crowd.js";
import { Skids } from "./skids.js";
import { Sparks } from "./sparks.js";
import { Trails } from "./trails.js";

/** @import { Context } from "./canvas.js" */
/** @import { RayMount } from "./cars.js" */
/** @import { Scenery } from "./scenery.js" */
/** @import { Scene } from "./track.js" */
/** @import { LiveCar } from "./live-car.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Marks } from "./marks.js" */
/** @import { Obstacle } from "./obstacles.js" */
/** @import { FollowedPath } from "./path.js" */
/** @import { TimedLine } from "./time-lost.js" */

/** @typedef {Record<"aheadM" | "leftM" | "angle" | "readingM", number>} SeenRay */

/**
 * @typedef {object} LiveStage what is painted: a room of the studio, or an exported page's race
 * @property {Camera} camera
 * @property {Scene | null} scene
 * @property {LiveCar[]} cars
 * @property {Obstacle[]} boxes
 * @property {Marks} marks
 * @property {FollowedPath[]} paths
 * @property {TimedLine | null} [timedLine] drawn in place of the paths
 * @property {{boxTimeS: number, rays: SeenRay[], otherRays?: (SeenRay & {car: number})[]} | null} frame
 *   its `rays` are the focus car's
 * @property {Record<"rays" | "states" | "paths" | "marks" | "skids" | "names", boolean>} show
 * @property {LiveCar | null} focus
 * @property {LiveCar | null} selected
 * @property {LiveCar | null} player
 * @property {boolean} following
 * @property {number} coveredPx
 */

/** With no more cars than this, each is drawn in full. */
const FEW = 24;
/** With no more than this, each has its name. */
const NAMED = 8;
/** In less height than this, the overview would lie under the zoom buttons. */
const LEAST_FOR_OVERVIEW_PX = 300;
const MOST_IN_OVERVIEW = 40;
const OTHER_RAYS_ALPHA = 0.55;

export class Painter {
  skids = new Skids();
  sparks = new Sparks();
  trails = new Trails();
  #backdrop = new Backdrop();
  #stage;
  #amongStates = false;

  /** @param {LiveStage} stage */
  constructor(stage) {
    this.#stage = stage;
  }

  /**
   * @param {Context} context
   * @param {Scene & {scenery: Scenery}} scene
   * @param {number} nowMs
   */
  paintWorld(context, scene, nowMs) {
    const { camera, cars, show, boxes, frame } = this.#stage;
    const { left, right, bottom, top } = camera.visible;
    const inView = cars.filter(
      ({ x, y, lengthM }) => Math.max(left - x, x - right, bottom - y, y - top) < 2 * lengthM,
    );
    this.#amongStates = show.states && cars.some(({ state }) => state);
    this.#backdrop.draw(context, camera, scene);
    const onLevels = (
      /** @type {(level: number) => boolean} */ has,
      /** @type {number} */ pixel,
    ) => {
      if (show.skids) this.skids.draw(context, has, pixel);
      if (has(0)) this.#drawGuides(context, pixel);
      const here = inView.filter(({ level }) => has(level));
      if (!this.#amongStates) this.trails.draw(context, here, cars.length, pixel);
      this.#drawCars(context, here, nowMs, pixel);
    };
    drawTrack(context, camera, { ...scene, obstacles: boxes }, onLevels, frame?.boxTimeS);
    camera.inWorld(context, (pixel) => this.sparks.draw(context, nowMs, pixel));
  }

  /**
   * @param {Context} context
   * @param {Scene} scene
   */
  paintOverlays(context, scene) {
    const { camera, cars, focus, show, following, selected } = this.#stage;
    const others = cars.filter((car) => car !== focus && car.ending === "driving");
    if (show.names && focus && cars.length > 1) {
      const named = cars.length <= NAMED ? [focus, ...others] : [focus];
      const leads = cars.length > NAMED && !selected;
      const tags = named.map(({ x, y, colour, lengthM, label }) => {
        return { x, y, colour, lengthM, label: leads ? "Leader" : label, place: 0, doing: null };
      });
      drawTags(context, camera, tags);
    }
    context.save();
    context.translate(0, -this.#stage.coveredPx);
    const hasRoom = camera.screen.height - this.#stage.coveredPx > LEAST_FOR_OVERVIEW_PX;
    if (following && focus && hasRoom) {
      const every = Math.ceil(cars.length / MOST_IN_OVERVIEW);
      const some = others.filter(({ index }) => index % every === 0);
      drawOverview(context, camera.screen, scene, [...some, focus]);
    }
    drawScaleBar(context, camera);
    context.restore();
  }

  /**
   * @param {Context} context
   * @param {number} pixel
   */
  #drawGuides(context, pixel) {
    const { show, marks, paths, timedLine, focus } = this.#stage;
    if (show.marks) drawMarks(context, marks, pixel);
    if (!show.paths) return;
    if (timedLine) return timedLine.draw(context, pixel);
    const bold = paths[focus?.path ?? 0];
    for (const path of paths) if (path !== bold) path.draw(context, false, pixel);
    bold?.draw(context, true, pixel);
  }

  /**
   * Those that have stopped lie under the rest, and the focus on top.
   * @param {Context} context
   * @param {LiveCar[]} here
   * @param {number} nowMs
   * @param {number} pixel
   */
  #drawCars(context, here, nowMs, pixel) {
    const { focus, cars } = this.#stage;
    const others = [
      ...here.filter((car) => car !== focus && car.ending !== "driving"),
      ...here.filter((car) => car !== focus && car.ending === "driving"),
    ];
    for (const car of others) this.#drawOtherRays(context, car, pixel);
    if (cars.length <= FEW) {
      for (const car of others) this.#drawCar(context, car, nowMs, pixel);
    } else {
      drawCrowd(context, others, (car) => this.#colourOf(car), pixel);
      for (const car of others) this.#drawSign(context, car, pixel);
    }
    if (!focus || !here.includes(focus)) return;
    this.#drawAttention(context, focus, pixel);
    this.#drawCar(context, focus, nowMs, pixel);
  }

  /**
   * Fainter than the focus car's, if the frame has them.
   * @param {Context} context
   * @param {LiveCar} car
   * @param {number} pixel
   */
  #drawOtherRays(context, car, pixel) {
    const rays = this.#stage.frame?.otherRays?.filter((ray) => ray.car === car.index);
    if (!rays?.length) return;
    context.save();
    context.globalAlpha = OTHER_RAYS_ALPHA;
    this.#drawRays(context, car, rays, pixel);
    context.restore();
  }

  /**
   * @param {Context} context
   * @param {LiveCar} car
   * @param {SeenRay[]} rays
   * @param {number} pixel
   */
  #drawRays(context, car, rays, pixel) {
    const { show, scene } = this.#stage;
    if (!show.rays || !["driving", "lifted"].includes(car.ending)) return;
    const mounts = rays.map((ray) => /** @type {RayMount} */ ([ray.aheadM, ray.leftM, ray.angle]));
    const readingsM = rays.map(({ readingM }) => readingM);
    // Fine from afar, where their tips would hide the road.
    const lineM = clamp((scene?.widthM ?? 0) / 25, 0.6 * pixel, 1.4 * pixel);
    drawRays(context, car, mounts, readingsM, lineM);
  }

  /**
   * The focus car's rays, and a ring if it was chosen.
   * @param {Context} context
   * @param {LiveCar} car
   * @param {number} pixel
   */
  #drawAttention(context, car, pixel) {
    const { frame, selected, cars, player } = this.#stage;
    if (frame) this.#drawRays(context, car, frame.rays, pixel);
    if (selected && cars.length > 1 && car !== player) {
      const ring = disc(car.x, car.y, 0.75 * shownLength(car, pixel));
      fill(context, ring, "#ffffff24");
      stroke(context, ring, "#ffffff", 2 * pixel);
    }
  }

  /**
   * @param {Context} context
   * @param {LiveCar} car
   * @param {number} nowMs
   * @param {number} pixel
   */
  #drawCar(context, car, nowMs, pixel) {
    const lifted = car.ending === "lifted";
    const lengthM = shownLength(car, pixel) * (lifted ? 1.25 : 1);
    const widthM = (car.widthM * lengthM) / car.lengthM;
    const body = { lengthM, widthM, colour: this.#colourOf(car) };
    context.save();
    if (lifted) {
      context.shadowColor = "#0006";
      context.shadowBlur = context.shadowOffsetY = 8 * devicePixelRatio;
    } else if (car.ending !== "driving" && car !== this.#stage.focus) {
      context.globalAlpha = ENDED_ALPHA;
    }
    drawGlow(context, body, car, (nowMs - car.answeredMs) / 1000, pixel);
    drawCar(context, body, car, pixel, this.#amongStates && car.state > 0);
    context.restore();
    this.#drawSign(context, car, pixel);
  }

  /**
   * @param {Context} context
   * @param {LiveCar} car
   * @param {number} pixel
   */
  #drawSign(context, car, pixel) {
    const doing = this.#amongStates && STATES[car.state];
    if (!doing) return;
    context.save();
    context.translate(car.x, car.y);
    context.scale(pixel, -pixel);
    drawSign(context, doing, 0, 0, Math.max((0.65 * car.widthM) / pixel, 6));
    context.restore();
  }

  /** @param {LiveCar} car */
  #colourOf(car) {
    return this.#amongStates ? (STATES[car.state]?.colour ?? UNSAID) : car.colour;
  }
}
