/** Cars from above, nose up, with each ray drawn to its full range. */

import { Camera } from "./camera.js";
import { Canvas, disc, stroke } from "./canvas.js";
import { drawCar, drawRays } from "./cars.js";
import { carColour, hueColour } from "./colours.js";
import { element } from "./dom.js";
import { number, precise } from "./format.js";
import { extent, roundStep } from "./maths.js";
import { palette } from "./theme.js";

/** @import { Bounds } from "./camera.js" */
/** @import { Context } from "./canvas.js" */

/**
 * @typedef {object} CarData
 * @property {string} label
 * @property {number} lengthM
 * @property {number} widthM
 * @property {number | null} hueDeg
 * @property {[ahead: number, left: number, angle: number, rangeM: number][]} rays
 */

const POSE = { x: 0, y: 0, heading: Math.PI / 2, steering: 0, pedal: 0 };
/** In car lengths. A longer ray runs out of the picture. */
const LONGEST_SHOWN = 60;
const MOST_LISTED = 8;

/** @param {CarData[]} cars */
export function sensorViews(cars) {
  const bounds = boundsOf(cars);
  return cars.map((car) => {
    /** @type {Canvas} */
    const canvas = new Canvas(`${car.label}: the rays on the car`, (context) => {
      const camera = new Camera(canvas);
      camera.fit(bounds, 24);
      paint(context, camera, car);
    });
    return element(
      "figure",
      {},
      element("h3", {}, car.label),
      element("div", { class: "plot" }, canvas.element),
      element("figcaption", { class: "note" }, describe(car)),
    );
  });
}

/**
 * @param {Context} context
 * @param {Camera} camera
 * @param {CarData} car
 */
function paint(context, camera, car) {
  const { width, height } = camera.screen;
  context.fillStyle = palette.road;
  context.fillRect(0, 0, width, height);
  const { left, right, bottom, top } = camera.visible;
  const stepM = roundStep(44 / camera.scale);
  const count = Math.floor(Math.hypot(Math.max(right, -left), Math.max(top, -bottom)) / stepM);
  const rings = Array.from({ length: count }, (_, ring) => (ring + 1) * stepM);
  camera.inWorld(context, (pixel) => {
    for (const radius of rings) stroke(context, disc(0, 0, radius), "#ffffff1f", pixel);
    const colour = car.hueDeg === null ? carColour(0) : hueColour(car.hueDeg);
    const ranges = car.rays.map(([, , , rangeM]) => Math.min(rangeM, 4 * count * stepM));
    drawRays(context, POSE, car.rays, ranges, 1.5 * pixel);
    drawCar(context, { ...car, colour }, POSE, pixel);
  });
  context.fillStyle = "#dfe3e8";
  context.fillText(`Rings ${precise(stepM)} m apart`, 10, height - 10);
}

/**
 * What holds every car and the tips of its rays.
 * @param {CarData[]} cars
 * @returns {Bounds}
 */
function boundsOf(cars) {
  const points = cars.flatMap(({ lengthM, rays }) => [
    [-lengthM, -lengthM],
    [lengthM, lengthM],
    ...rays.map(([ahead, left, angle, rangeM]) => {
      const reach = Math.min(rangeM, LONGEST_SHOWN * lengthM);
      return [-left - reach * Math.sin(angle), ahead + reach * Math.cos(angle)];
    }),
  ]);
  const [, half] = extent(points.map(([x]) => Math.abs(x)));
  const [bottom, top] = extent(points.map(([, y]) => y));
  return { left: -half, right: half, bottom, top };
}

/** @param {CarData} car */
function describe({ rays }) {
  if (!rays.length) return "No rays";
  const ranges = new Set(extent(rays.map((ray) => ray[3])).map(precise));
  if (rays.length > MOST_LISTED || ranges.size === 1) {
    return `${number(rays.length)} ray${rays.length > 1 ? "s" : ""} of ${[...ranges].join(" to ")} m`;
  }
  const each = rays.map(([, , angle, rangeM]) => {
    return `${number((angle * 180) / Math.PI)}°:\u00a0${precise(rangeM)}\u00a0m`;
  });
  return each.join(" · ");
}
