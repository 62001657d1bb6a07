/** What is drawn over a map in pixels: name tags, a scale bar and a small overview. */

import { Camera } from "./camera.js";
import { disc, fill, polyline, stroke } from "./canvas.js";
import { INK } from "./colours.js";
import { number } from "./format.js";
import { clamp, roundStep } from "./maths.js";
import { palette } from "./theme.js";

/** @import { Context } from "./canvas.js" */
/** @import { Scene } from "./track.js" */
/** @typedef {{x: number, y: number, colour: string}} Marker */

const MARGIN_PX = 12;
const TAG_HEIGHT_PX = 20;
const TAG_LETTERS = 22;

/**
 * Names each marker that is in view, above or below it, unless earlier tags are in the way.
 * @param {Context} context
 * @param {Camera} camera
 * @param {(Marker & {label: string, lengthM: number})[]} markers
 */
export function drawTags(context, camera, markers) {
  /** @type {{x: number, y: number, width: number}[]} */
  const placed = [];
  context.textAlign = "center";
  context.textBaseline = "middle";
  for (const marker of markers) {
    const [column, row] = camera.toScreen(marker.x, marker.y);
    if (column < 0 || row < 0 || column > camera.screen.width || row > camera.screen.height)
      continue;
    // The end of a path or of "generation 12" is what tells it from the others.
    const letters = [...marker.label];
    const text = (letters.length > TAG_LETTERS ? "…" : "") + letters.slice(-TAG_LETTERS).join("");
    const width = context.measureText(text).width + 14;
    const x = clamp(column, width / 2, camera.screen.width - width / 2);
    const offset = Math.max(0.6 * marker.lengthM * camera.scale, 12) + 0.75 * TAG_HEIGHT_PX;
    const free = (/** @type {number} */ y) =>
      placed.every(
        (tag) =>
          Math.abs(tag.x - x) > (tag.width + width) / 2 || Math.abs(tag.y - y) > TAG_HEIGHT_PX,
      );
    const y = [row - offset, row + offset].find(free);
    if (y === undefined) continue;
    placed.push({ x, y, width });

    const pill = new Path2D();
    pill.roundRect(x - width / 2, y - TAG_HEIGHT_PX / 2, width, TAG_HEIGHT_PX, TAG_HEIGHT_PX / 2);
    fill(context, pill, `${INK}d9`);
    context.fillStyle = marker.colour;
    context.fillText(text, x, y + 0.5);
  }
}

/**
 * @param {Context} context
 * @param {Camera} camera
 */
export function drawScaleBar(context, camera) {
  const metres = roundStep(48 / camera.scale);
  const [left, right] = [MARGIN_PX, MARGIN_PX + metres * camera.scale];
  const y = camera.screen.height - MARGIN_PX;
  const bar = polyline([
    [left, y - 4],
    [left, y],
    [right, y],
    [right, y - 4],
  ]);
  const text = `${number(metres, Math.max(0, -Math.floor(Math.log10(metres))))} m`;
  stroke(context, bar, palette.ground, 4);
  context.textAlign = "left";
  context.textBaseline = "bottom";
  context.strokeText(text, left + 5, y - 4);
  stroke(context, bar, palette.muted, 1.5);
  context.fillStyle = palette.muted;
  context.fillText(text, left + 5, y - 4);
}

/**
 * The whole route with a dot per marker, in the bottom right corner.
 * @param {Context} context
 * @param {{width: number, height: number}} screen
 * @param {Scene} scene
 * @param {Marker[]} markers the last is drawn on top
 */
export function drawOverview(context, screen, scene, markers) {
  const width = clamp(screen.width / 4, 100, 220);
  const height = 0.7 * width;
  const camera = new Camera({ width, height });
  camera.fit(scene.bounds, 12);
  const panel = new Path2D();
  panel.roundRect(0, 0, width, height, 10);

  context.save();
  context.translate(screen.width - width - MARGIN_PX, screen.height - height - MARGIN_PX);
  fill(context, panel, `${palette.card}eb`);
  stroke(context, panel, palette.line, 1);
  context.clip(panel);
  camera.inWorld(context, (pixel) => {
    stroke(context, scene.route, palette.muted, 2 * pixel);
    for (const { x, y, colour } of markers) {
      const dot = disc(x, y, 4 * pixel);
      stroke(context, dot, INK, 2 * pixel);
      fill(context, dot, colour);
    }
  });
  context.restore();
}
