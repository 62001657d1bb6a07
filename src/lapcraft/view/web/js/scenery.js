/** What lies round a live track: mown grass, a verge, kerbs and trees. */

import { disc, fill, polyline, stroke } from "./canvas.js";
import { unpackAll } from "./packed.js";
import { palette } from "./theme.js";
import { boundsOf, unpackLines } from "./track.js";

/** @import { Bounds, Camera, Point } from "./camera.js" */
/** @import { Context } from "./canvas.js" */
/** @import { Packed } from "./packed.js" */
/** @import { Lines, Scene } from "./track.js" */

/** @typedef {{kerbs: Lines, trees: Record<"x" | "y" | "radiusM", Packed>}} SceneryData made by `view/web/scenery.py` */
/** @typedef {Awaited<ReturnType<typeof loadScenery>>} Scenery */

const NARROWEST_STRIPE_PX = 28;
/** A road narrower than this on screen has no kerbs. */
const CLOSE_PX = 12;

/** @param {SceneryData} data */
export async function loadScenery({ kerbs, trees }) {
  const { x, y, radiusM } = await unpackAll(trees);
  return {
    kerbs: (await unpackLines(kerbs)).map((points) => ({
      bounds: boundsOf(points),
      path: polyline(points),
    })),
    trees: Array.from(radiusM, (radius, at) => ({
      bounds: boundsOf([/** @type {Point} */ ([x[at], y[at]])]),
      shade: disc(x[at] + 0.25 * radius, y[at] - 0.3 * radius, radius),
      crown: disc(x[at], y[at], radius),
      light: disc(x[at] - 0.18 * radius, y[at] + 0.2 * radius, 0.62 * radius),
    })),
  };
}

/**
 * Fills the view. Draw the track over it.
 * @param {Context} context
 * @param {Camera} camera
 * @param {Scene} scene
 * @param {Scenery} scenery
 */
export function drawScenery(context, camera, { surface, widthM }, { kerbs, trees }) {
  const { left, right, bottom, top } = camera.visible;
  const inView = (/** @type {{bounds: Bounds}} */ { bounds: box }) =>
    Math.max(left - box.right, box.left - right, bottom - box.top, box.bottom - top) < widthM;
  const close = widthM * camera.scale > CLOSE_PX;

  drawGrass(context, camera, widthM);
  camera.inWorld(context, () => {
    context.lineJoin = "bevel";
    stroke(context, surface, palette.verge, 0.5 * widthM);
    const seen = trees.filter(inView);
    if (close) for (const { shade } of seen) fill(context, shade, "#0000001c");
    for (const { crown, light } of seen) {
      fill(context, crown, palette.tree);
      if (close) fill(context, light, palette.leaf);
    }
    for (const { path } of close ? kerbs.filter(inView) : []) {
      context.setLineDash([]);
      stroke(context, path, "#f2f4f7", widthM / 5);
      context.setLineDash([widthM / 5, widthM / 5]);
      stroke(context, path, "#dd4b42", widthM / 5);
    }
  });
}

/**
 * @param {Context} context
 * @param {Camera} camera
 * @param {number} widthM
 */
function drawGrass(context, camera, widthM) {
  const { width, height } = camera.screen;
  const { left, right } = camera.visible;
  const doublings = Math.ceil(Math.log2(NARROWEST_STRIPE_PX / (widthM * camera.scale)));
  const stripeM = widthM * 2 ** Math.max(doublings, 0);
  context.fillStyle = palette.grass;
  context.fillRect(0, 0, width, height);
  context.fillStyle = palette.mown;
  for (let x = 2 * stripeM * Math.floor(left / (2 * stripeM)); x < right; x += 2 * stripeM) {
    context.fillRect(camera.toScreen(x, 0)[0], 0, stripeM * camera.scale, height);
  }
}
