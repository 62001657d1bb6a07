/** The marks of answers that come late, as from a web service: a red flash, and dots on the road. */

import { disc, fill } from "./canvas.js";
import { SMALLEST_CAR_PX } from "./cars.js";
import { clamp, indexBefore } from "./maths.js";
import { reducedMotion } from "./theme.js";

/** @import { Context } from "./canvas.js" */
/** @import { Pose } from "./cars.js" */
/** @import { Drive } from "./drive.js" */

export const ANSWER = "#f0142f";

/**
 * In the viewer's seconds. Since a flash is held this long, quicker answers merge into a steady
 * glow, and nothing blinks more than three times a second at any playback speed.
 */
const HELD_S = 1 / 3;
const FADE_S = 0.15;
/** With reduced motion, the glow stays on for as long as answers keep coming. */
const STEADY_S = 3;
const DOTS_S = 1.5;

/**
 * A glow, for the car to be drawn over.
 * @param {Context} context
 * @param {Drive} drive
 * @param {Pose} pose
 * @param {{timeS: number, rate: number}} playback
 * @param {number} pixel
 */
export function drawFlash(context, drive, pose, { timeS, rate }, pixel) {
  const lastS = drive.arrivalsS[indexBefore(drive.arrivalsS, timeS)];
  if (!(lastS <= timeS) || timeS >= drive.endS) return;
  drawGlow(context, drive, pose, (timeS - lastS) / rate, pixel);
}

/**
 * @param {Context} context
 * @param {{lengthM: number, widthM: number}} body
 * @param {Pose} pose
 * @param {number} sinceS the viewer's seconds since the last answer
 * @param {number} pixel
 */
export function drawGlow(context, { lengthM, widthM }, pose, sinceS, pixel) {
  const heldS = reducedMotion.matches ? STEADY_S : HELD_S;
  const strength = clamp(1 - (sinceS - heldS) / FADE_S, 0, 1);
  if (!strength) return;
  const least = SMALLEST_CAR_PX * pixel;
  const margin = Math.max(0.2 * widthM, 3 * pixel);
  const halfLength = Math.max(lengthM, 1.2 * least) / 2 + margin;
  const halfWidth = (lengthM < least ? least : widthM) / 2 + margin;
  const glow = new Path2D();
  glow.roundRect(-halfLength, -halfWidth, 2 * halfLength, 2 * halfWidth, halfWidth * 0.7);
  context.save();
  context.globalAlpha *= strength;
  context.translate(pose.x, pose.y);
  context.rotate(pose.heading);
  fill(context, glow, ANSWER);
  context.restore();
}

/**
 * A dot where each recent answer reached the car.
 * @param {Context} context
 * @param {Drive} drive
 * @param {number} timeS
 * @param {number} pixel
 */
export function drawArrivals(context, drive, timeS, pixel) {
  const { arrivalsS } = drive;
  context.save();
  for (let at = indexBefore(arrivalsS, timeS); timeS - arrivalsS[at] < DOTS_S; at--) {
    if (arrivalsS[at] > timeS) continue;
    const { x, y } = drive.stateAt(arrivalsS[at]);
    context.globalAlpha = 1 - ((timeS - arrivalsS[at]) / DOTS_S) ** 2;
    fill(context, disc(x, y, Math.max(drive.widthM / 9, 2 * pixel)), ANSWER);
  }
  context.restore();
}
