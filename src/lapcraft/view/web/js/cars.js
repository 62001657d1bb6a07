/** Draws cars and what belongs to them, in world units. `pixel` is a pixel's size in metres. */

import { disc, fill, polyline, stroke } from "./canvas.js";
import { INK } from "./colours.js";

/** @import { Point } from "./camera.js" */
/** @import { Context } from "./canvas.js" */
/** @typedef {{x: number, y: number, heading: number}} Pose */
/** @typedef {{lengthM: number, widthM: number, colour: string}} Body */
/** @typedef {[ahead: number, left: number, angle: number, ...more: number[]]} RayMount */

/** A car shorter than this on screen is drawn as an arrow of this length. */
export const SMALLEST_CAR_PX = 16;
const SHOWN_LOCK_RAD = 0.5;

// The shapes fill a box of 100 by 100 about the car's centre, with the nose towards +x.
const SHELL = new Path2D(
  "M-44-46Q-50-46-50-30V30Q-50 46-44 46H-18Q-10 46-4 40H12Q18 46 28 46Q50 44 50 14V-14" +
    "Q50-44 28-46Q18-46 12-40H-4Q-10-46-18-46Z",
);
const GLASS = new Path2D("M-28-24Q-32 0-28 24L-12 30L14 32Q26 0 14-32L-12-30Z");
const ROOF = new Path2D("M-19-22L4-25Q8 0 4 25L-19 22Q-21 0-19-22Z");
const WING = new Path2D("M-50-50h7v100h-7z");
const BRAKE_LIGHTS = new Path2D("M-54-42h7v30h-7zM-54 12h7v30h-7z");
const ARROW = new Path2D("M60 0L-45 42L-22 0L-45-42Z");

/**
 * @param {Context} context
 * @param {Body} body
 * @param {Pose & {steering: number, pedal: number}} state
 * @param {number} pixel
 * @param {boolean} [plain] with no windows, to leave room for a sign
 */
export function drawCar(context, { lengthM, widthM, colour }, state, pixel, plain = false) {
  context.save();
  context.translate(state.x, state.y);
  context.rotate(state.heading);
  if (lengthM < SMALLEST_CAR_PX * pixel) {
    context.scale((SMALLEST_CAR_PX * pixel) / 100, (SMALLEST_CAR_PX * pixel) / 100);
    stroke(context, ARROW, INK, 18);
    fill(context, ARROW, colour);
  } else {
    drawWheels(context, lengthM, widthM, state.steering);
    context.scale(lengthM / 100, widthM / 100);
    fill(context, SHELL, colour);
    if (!plain) {
      fill(context, GLASS, INK);
      fill(context, ROOF, colour);
    }
    fill(context, WING, INK);
    if (state.pedal < -0.05) fill(context, BRAKE_LIGHTS, "#ff3b30");
  }
  context.restore();
}

/**
 * @param {Context} context
 * @param {number} lengthM
 * @param {number} widthM
 * @param {number} steering
 */
function drawWheels(context, lengthM, widthM, steering) {
  context.fillStyle = INK;
  for (const ahead of [-0.29, 0.29]) {
    for (const left of [-0.42, 0.42]) {
      context.save();
      context.translate(ahead * lengthM, left * widthM);
      if (ahead > 0) context.rotate(steering * SHOWN_LOCK_RAD);
      context.fillRect(-0.09 * lengthM, -0.1 * widthM, 0.18 * lengthM, 0.2 * widthM);
      context.restore();
    }
  }
}

/**
 * @param {Context} context
 * @param {Pose} pose
 * @param {RayMount[]} mounts
 * @param {number[]} distancesM
 * @param {number} pixel
 */
export function drawRays(context, pose, mounts, distancesM, pixel) {
  const [rays, tips] = [new Path2D(), new Path2D()];
  for (const [index, reach] of distancesM.entries()) {
    const [ahead, left, angle] = mounts[index];
    const [x, y] = [ahead + reach * Math.cos(angle), left + reach * Math.sin(angle)];
    rays.moveTo(ahead, left);
    rays.lineTo(x, y);
    tips.addPath(disc(x, y, 2.5 * pixel));
  }
  context.save();
  context.translate(pose.x, pose.y);
  context.rotate(pose.heading);
  stroke(context, rays, "#ffffffa6", pixel);
  stroke(context, tips, INK, 1.5 * pixel);
  fill(context, tips, "#ffffff");
  context.restore();
}

/**
 * A ribbon that fades away behind a car.
 * @param {Context} context
 * @param {Point[]} points oldest first
 * @param {Body} body
 * @param {number} pixel
 */
export function drawTrail(context, points, { widthM, colour }, pixel) {
  context.save();
  for (let i = 1; i < points.length; i++) {
    context.globalAlpha = (0.6 * i) / points.length;
    stroke(context, polyline([points[i - 1], points[i]]), colour, Math.max(widthM / 5, 3 * pixel));
  }
  context.restore();
}

/**
 * The mark of a crash: a burst, which stays visible around a car on top of it.
 * @param {Context} context
 * @param {Pose} pose
 * @param {Body} body
 * @param {number} pixel
 */
export function drawCrash(context, { x, y }, { lengthM, colour }, pixel) {
  const radius = Math.max(0.85 * lengthM, 15 * pixel);
  const burst = polyline(
    Array.from({ length: 20 }, (_, corner) => {
      const [angle, reach] = [(corner * Math.PI) / 10, radius * (corner % 2 ? 0.7 : 1)];
      return [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
    }),
  );
  burst.closePath();
  fill(context, burst, "#d92d2099");
  stroke(context, burst, colour, 1.5 * pixel);
}

/**
 * The mark of a contact that the car drove on from: a ring round where it was.
 * @param {Context} context
 * @param {Pose} pose
 * @param {Body} body
 * @param {number} pixel
 */
export function drawBump(context, { x, y }, { lengthM }, pixel) {
  const ring = disc(x, y, Math.max(0.65 * lengthM, 6 * pixel));
  fill(context, ring, "#ff3b3040");
  stroke(context, ring, "#ff3b30", 1.5 * pixel);
}
