/** A population's colours: a column for each generation, and in it a cell for each car. */

import { Axis } from "./axis.js";
import { Canvas } from "./canvas.js";
import { drawXAxis } from "./chart.js";
import { hueColour } from "./colours.js";
import { element } from "./dom.js";
import { extent } from "./maths.js";

/** @typedef {{name: string, generations: number[], huesDeg: number[][]}} StripData */

const AXIS_PX = 38;

/** @param {StripData} data */
export function hueStrip({ name, generations, huesDeg }) {
  const [first, last] = extent(generations);
  /** @type {Canvas} */
  const canvas = new Canvas(`${name}: the cars' colours by generation`, (context) => {
    const axis = new Axis([first - 0.5, last + 0.5], [0, canvas.width], { whole: true });
    const height = canvas.height - AXIS_PX;
    // Edges lie on whole pixels, so that no seam shows between neighbours.
    for (const [column, hues] of huesDeg.entries()) {
      const left = Math.round(axis.toPixel(generations[column] - 0.5));
      const right = Math.round(axis.toPixel((generations[column + 1] ?? last + 1) - 0.5));
      for (const [car, hue] of hues.entries()) {
        const top = Math.round((height * car) / hues.length);
        context.fillStyle = hueColour(hue);
        context.fillRect(left, top, right - left, height - top);
      }
    }
    drawXAxis(context, axis, height, "Generation", canvas.width);
  });
  const plot = element("div", { class: "plot" }, canvas.element);
  return element("figure", {}, element("h3", {}, name), plot);
}
