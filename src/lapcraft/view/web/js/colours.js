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

/** Time gained, none, and time lost. */
const LOSSES = ["#2f9bff", "#f2f4f7", "#ff5a1f"];

export const [SPEED_GRADIENT, LOSS_GRADIENT] = [SPEEDS, LOSSES].map(
  (stops) => `linear-gradient(to right in srgb, ${stops.join(", ")})`,
);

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
  return along(SPEEDS, share);
}

/** @param {number} share from −1 for the greatest gain to 1 for the greatest loss */
export function lossColour(share) {
  return along(LOSSES, (share + 1) / 2);
}

/**
 * @param {string[]} stops
 * @param {number} share from 0 to 1
 */
function along(stops, share) {
  const place = clamp(share, 0, 1) * (stops.length - 1);
  const stop = Math.min(Math.floor(place), stops.length - 2);
  const channels = [1, 3, 5].map((start) => {
    const [from, to] = [stop, stop + 1].map((i) => parseInt(stops[i].slice(start, start + 2), 16));
    return Math.round(from + (to - from) * (place - stop));
  });
  return `rgb(${channels.join(" ")})`;
}
