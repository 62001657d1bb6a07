/** Colours that are the same in both themes, chosen to stay apart for colour-blind people. */

import { clamp } from "./maths.js";

/** The hues of Okabe and Ito's set, lightened to stand out on asphalt. */
const CARS = [
  "#ffab1f",
  "#5cbcf6",
  "#1fc499",
  "#e58fc1",
  "#f3e84f",
  "#f0662e",
  "#8583ff",
  "#f2f4f7",
];

/** Slow to fast. Lightness rises throughout, so the order survives without hue. */
const SPEEDS = ["#5a3fe0", "#b03fb8", "#ee5f73", "#fca044", "#f5ec4a"];

export const SPEED_GRADIENT = `linear-gradient(to right in srgb, ${SPEEDS.join(", ")})`;

/** For outlines, and for text on a car's colour. */
export const INK = "#14181f";

/** @param {number} index */
export function carColour(index) {
  return CARS[index % CARS.length];
}

/** @param {number} hueDeg of a car that has a colour of its own */
export function hueColour(hueDeg) {
  return `hsl(${hueDeg} 85% 66%)`;
}

/** @param {number} share from 0 for the slowest to 1 for the fastest */
export function speedColour(share) {
  const place = clamp(share, 0, 1) * (SPEEDS.length - 1);
  const stop = Math.min(Math.floor(place), SPEEDS.length - 2);
  const channels = [1, 3, 5].map((start) => {
    const [from, to] = [stop, stop + 1].map((i) => parseInt(SPEEDS[i].slice(start, start + 2), 16));
    return Math.round(from + (to - from) * (place - stop));
  });
  return `rgb(${channels.join(" ")})`;
}
