/** Draws what lies over the track: handles, problems and the pen's line. All sizes are pixels. */

import { disc, fill, polyline, stroke } from "../../../../view/web/js/canvas.js";
import { INK } from "../../../../view/web/js/colours.js";
import { roundStep } from "../../../../view/web/js/maths.js";
import { precise } from "../../../../view/web/js/format.js";
import { palette } from "../../../../view/web/js/theme.js";

/** @import { Camera, Point } from "../../../../view/web/js/camera.js" */
/** @import { Context } from "../../../../view/web/js/canvas.js" */
/** @import { Handle, DrawingProblem } from "./messages.js" */

const WHITE = "#ffffff";
const CHOSEN = "#ffab1f";
const WAYPOINT = "#8fd0ff";
const START = "#5fe0b0";
const FATAL = "#c4261d";
const WARNING = "#ffd84d";
const CROWDED_PX = 14;

/**
 * @param {Context} context
 * @param {Camera} camera
 * @param {Handle[]} handles
 * @param {(handle: Handle) => boolean} isChosen
 */
export function drawHandles(context, camera, handles, isChosen) {
  const places = handles.map(({ at }) => camera.toScreen(...at));
  const owners = new Map();
  let before = [Infinity, Infinity];
  for (const [index, handle] of handles.entries()) {
    if (handle.part === "point" || handle.part === "start")
      owners.set(handle.number, places[index]);
    if (handle.part !== "width" && handle.part !== "heading") continue;
    stroke(context, polyline([owners.get(handle.number), places[index]]), CHOSEN, 2);
  }
  for (const [index, handle] of handles.entries()) {
    const [x, y] = places[index];
    const chosen = isChosen(handle);
    if (handle.part === "waypoint") {
      badge(context, [x, y], `${handle.number + 1}`, chosen ? CHOSEN : WAYPOINT, INK);
    } else if (handle.part === "start") {
      drawArrow(context, [x, y], handle.value, chosen ? CHOSEN : START);
    } else if (handle.part === "patch") {
      const square = polyline([1, 3, 5, 7, 9].map((eighth) => round([x, y], 8, eighth / 8)));
      outlined(context, square, chosen ? CHOSEN : WHITE);
    } else if (handle.part === "width" || handle.part === "heading") {
      const diamond = polyline([0, 1, 2, 3, 4].map((turn) => round([x, y], 6.5, turn / 4)));
      outlined(context, diamond, CHOSEN);
    } else {
      const crowded = Math.hypot(x - before[0], y - before[1]) < CROWDED_PX;
      outlined(context, disc(x, y, chosen ? 7 : crowded ? 2.5 : 5), chosen ? CHOSEN : WHITE);
      before = [x, y];
    }
  }
}

/**
 * @param {Context} context
 * @param {Point} at
 * @param {number} heading
 * @param {string} [colour]
 */
export function drawArrow(context, at, heading, colour = START) {
  const turn = heading / (2 * Math.PI);
  const shape = [round(at, 14, turn), round(at, 13, turn + 0.38), round(at, 4, turn + 0.5)];
  const path = polyline([...shape, round(at, 13, turn - 0.38)]);
  path.closePath();
  outlined(context, path, colour);
}

/**
 * Call this within `Camera.inWorld`.
 * @param {Context} context
 * @param {Path2D} route
 * @param {number} pixel
 */
export function drawRoute(context, route, pixel) {
  context.setLineDash([8 * pixel, 6 * pixel]);
  stroke(context, route, `${WAYPOINT}b3`, 2 * pixel);
  context.setLineDash([]);
}

/**
 * A ring round each place, with the number that the list gives it. A fatal one's ring is unbroken.
 * @param {Context} context
 * @param {Camera} camera
 * @param {DrawingProblem[]} problems
 */
export function drawProblems(context, camera, problems) {
  for (const [index, { at, fatal }] of problems.entries()) {
    if (!at) continue;
    const [x, y] = camera.toScreen(...at);
    const [ring, colour] = [disc(x, y, 26), fatal ? FATAL : WARNING];
    fill(context, ring, `${colour}30`);
    stroke(context, ring, fatal ? WHITE : INK, 4.5);
    context.setLineDash(fatal ? [] : [7, 4]);
    stroke(context, ring, colour, 3);
    context.setLineDash([]);
    badge(context, [x + 22, y - 22], `${index + 1}`, colour, fatal ? WHITE : INK);
  }
}

/**
 * @param {Context} context
 * @param {Camera} camera
 * @param {Point[]} line
 * @param {string} colour
 * @param {number} width
 */
export function drawLine(context, camera, line, colour, width) {
  context.lineCap = "round";
  stroke(context, polyline(line.map((at) => camera.toScreen(...at))), colour, width);
  context.lineCap = "butt";
}

/**
 * @param {Context} context
 * @param {Camera} camera
 */
export function drawScaleBar(context, camera) {
  const metres = roundStep(48 / camera.scale);
  const [right, y] = [camera.screen.width - 18, camera.screen.height - 18];
  const left = right - metres * camera.scale;
  context.fillStyle = palette.muted;
  context.fillRect(left, y, right - left, 2);
  context.textAlign = "center";
  context.textBaseline = "bottom";
  context.fillText(`${precise(metres)} m`, (left + right) / 2, y - 2);
}

/**
 * @param {Point} centre
 * @param {number} radius
 * @param {number} turn anticlockwise from the right, in whole turns
 * @returns {Point}
 */
function round([x, y], radius, turn) {
  return [x + radius * Math.cos(2 * Math.PI * turn), y - radius * Math.sin(2 * Math.PI * turn)];
}

/**
 * @param {Context} context
 * @param {Path2D} path
 * @param {string} colour
 */
function outlined(context, path, colour) {
  stroke(context, path, INK, 3);
  fill(context, path, colour);
}

/**
 * @param {Context} context
 * @param {Point} at
 * @param {string} text
 * @param {string} colour
 * @param {string} ink
 */
function badge(context, [x, y], text, colour, ink) {
  outlined(context, disc(x, y, 10.5), colour);
  context.save();
  context.font = `bold ${context.font}`;
  context.fillStyle = ink;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillText(text, x, y + 0.5);
  context.restore();
}
