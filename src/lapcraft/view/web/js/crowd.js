/** Draws hundreds of cars quickly, by stamping a small picture of each kind. */

import { drawCar, SMALLEST_CAR_PX } from "./cars.js";

/** @import { Context } from "./canvas.js" */
/** @import { LiveCar } from "./live-car.js" */

/** Of a car that has stopped for good. */
export const ENDED_ALPHA = 0.3;
const MOST_PICTURES = 1000;
/** Round a car in its picture, in car lengths. */
const BORDER = 0.08;
const AT_REST = { x: 0, y: 0, heading: 0, steering: 0, pedal: 0 };

/** @type {Map<string, Map<number, HTMLCanvasElement>>} by colour, then by size and shape */
const pictures = new Map();
let made = 0;

/**
 * A car is never drawn smaller than can be seen.
 * @param {{lengthM: number}} car
 * @param {number} pixel
 */
export function shownLength({ lengthM }, pixel) {
  return Math.max(lengthM, 1.001 * SMALLEST_CAR_PX * pixel);
}

/**
 * Call this within `Camera.inWorld`.
 * @param {Context} context
 * @param {LiveCar[]} cars
 * @param {(car: LiveCar) => string} colourOf
 * @param {number} pixel
 */
export function drawCrowd(context, cars, colourOf, pixel) {
  const { a: across, d: up, e: left, f: top } = context.getTransform();
  context.save();
  for (const car of cars) {
    const lengthPx = shownLength(car, pixel) * across;
    const step = Math.min(Math.ceil(2 * Math.log2(lengthPx)), 18);
    const picture = pictureOf(colourOf(car), step, Math.round((10 * car.widthM) / car.lengthM));
    const scale = lengthPx / 2 ** (step / 2);
    const cosine = scale * Math.cos(car.heading);
    const sine = scale * Math.sin(car.heading);
    context.globalAlpha = car.ending === "driving" ? 1 : ENDED_ALPHA;
    context.setTransform(cosine, -sine, sine, cosine, left + across * car.x, top + up * car.y);
    context.drawImage(picture, -picture.width / 2, -picture.height / 2);
  }
  context.restore();
}

/**
 * @param {string} colour
 * @param {number} step its length is 2 ** (step / 2) pixels
 * @param {number} tenths its width, as a share of its length
 */
function pictureOf(colour, step, tenths) {
  const key = step + 32 * tenths;
  const known = pictures.get(colour)?.get(key);
  if (known) return known;
  if (++made % MOST_PICTURES === 0) pictures.clear();

  const lengthM = 2 ** (step / 2);
  const widthM = (lengthM * Math.max(tenths, 1)) / 10;
  const picture = document.createElement("canvas");
  picture.width = Math.ceil((1 + 2 * BORDER) * lengthM);
  picture.height = Math.ceil(widthM + 2 * BORDER * lengthM);
  const context = /** @type {Context} */ (picture.getContext("2d"));
  context.translate(picture.width / 2, picture.height / 2);
  drawCar(context, { lengthM, widthM, colour }, AT_REST, 0);
  pictures.set(colour, (pictures.get(colour) ?? new Map()).set(key, picture));
  return picture;
}
