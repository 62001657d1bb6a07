/** What is drawn over a map in pixels: name tags, a scale bar and a small overview. */

import { Camera } from "./camera.js";
import { disc, fill, polyline, stroke } from "./canvas.js";
import { INK } from "./colours.js";
import { number } from "./format.js";
import { clamp, roundStep } from "./maths.js";
import { drawSign } from "./states.js";
import { palette } from "./theme.js";

/** @import { Context } from "./canvas.js" */
/** @import { Doing } from "./states.js" */
/** @import { Scene } from "./track.js" */
/** @typedef {{x: number, y: number, colour: string}} Marker */

const MARGIN_PX = 12;
const TAG_HEIGHT_PX = 20;
const TAG_LETTERS = 30;
const SIGN_PX = 10;
const MOST_TAGS = 24;

/** @typedef {{x: number, y: number, width: number, height: number}} Box about its centre */

/**
 * Names each marker that is in view, on a side where the tag hides no car and no earlier tag.
 * @param {Context} context
 * @param {Camera} camera
 * @param {(Marker & {label: string, lengthM: number, place: number, doing: Doing | null})[]} markers
 *   a place of 0 is not shown
 */
export function drawTags(context, camera, markers) {
  const cars = markers.map((marker) => {
    const [x, y] = camera.toScreen(marker.x, marker.y);
    const size = Math.max(marker.lengthM * camera.scale, 20);
    return { x, y, width: size, height: size };
  });
  const taken = [...cars];
  context.textAlign = "center";
  context.textBaseline = "middle";
  for (const [index, { label, colour, place, doing }] of markers.entries()) {
    if (taken.length - cars.length >= MOST_TAGS) break;
    // The end of a path, or of "generation 12", is what tells it from the others.
    const letters = [...label];
    const name = (letters.length > TAG_LETTERS ? "…" : "") + letters.slice(-TAG_LETTERS).join("");
    const text = place ? `${place} · ${name}` : name;
    const room = doing ? SIGN_PX + 5 : 0;
    const tag = around(
      cars[index],
      context.measureText(text).width + room + 14,
      TAG_HEIGHT_PX,
    ).find((box) => inside(box, camera.screen) && !taken.some((other) => overlap(box, other)));
    if (!tag) continue;
    taken.push(tag);

    const pill = new Path2D();
    pill.roundRect(tag.x - tag.width / 2, tag.y - tag.height / 2, tag.width, tag.height, 10);
    fill(context, pill, `${INK}d9`);
    context.fillStyle = colour;
    context.fillText(text, tag.x - room / 2, tag.y + 0.5);
    if (doing) drawSign(context, doing, tag.x + tag.width / 2 - 13, tag.y, SIGN_PX, doing.colour);
  }
}

/**
 * Boxes of a given size above, below, right and left of another.
 * @param {Box} box
 * @param {number} width
 * @param {number} height
 * @returns {Box[]}
 */
function around(box, width, height) {
  const [across, down] = [(box.width + width) / 2 + 6, (box.height + height) / 2 + 6];
  const offsets = [
    [0, -down],
    [0, down],
    [across, 0],
    [-across, 0],
  ];
  return offsets.map(([dx, dy]) => ({ x: box.x + dx, y: box.y + dy, width, height }));
}

/**
 * @param {Box} a
 * @param {Box} b
 */
function overlap(a, b) {
  return (
    2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height
  );
}

/**
 * @param {Box} box
 * @param {{width: number, height: number}} screen
 */
function inside({ x, y, width, height }, screen) {
  return Math.min(x, screen.width - x) > width / 2 && Math.min(y, screen.height - y) > height / 2;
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
    fill(context, scene.surface, palette.line);
    stroke(context, scene.route, palette.muted, 2 * pixel);
    for (const { x, y, colour } of markers) {
      const dot = disc(x, y, 4 * pixel);
      stroke(context, dot, INK, 2 * pixel);
      fill(context, dot, colour);
    }
  });
  context.restore();
}
