/** Draws a track: ground, road, patches, walls, obstacles, start line and bridges. */

import { fill, polyline, stroke } from "./canvas.js";
import { INK } from "./colours.js";
import { extent, roundStep } from "./maths.js";
import { drawObstacles } from "./obstacles.js";
import { unpackAll } from "./packed.js";
import { palette } from "./theme.js";

/** @import { Bounds, Camera, Point } from "./camera.js" */
/** @import { Context } from "./canvas.js" */
/** @import { Obstacle } from "./obstacles.js" */
/** @import { Packed } from "./packed.js" */

/** @typedef {Record<"x" | "y" | "sizes", Packed>} Lines polylines, laid end to end */

/**
 * @typedef {object} SceneData made by `view/web/scene.py`
 * @property {string} name
 * @property {boolean} closed
 * @property {boolean} centreLine false where waypoints show the way instead
 * @property {number} lengthM
 * @property {number} widthM the road's usual width, which sets the size of details
 * @property {Lines} route
 * @property {Lines} surface outlines of the road
 * @property {Lines} gates the start line and an open road's finish, each from left to right
 * @property {{level: number | null, lines: Lines}[]} walls
 * @property {boolean} openEdges whether cars can cross the walls
 * @property {{level: number | null, colour: string, lines: Lines}[]} patches
 * @property {{level: number, sides: Lines}[]} bridges lowest first
 * @property {Obstacle[]} obstacles
 */

/** @typedef {Awaited<ReturnType<typeof loadScene>>} Scene */

const OPEN_EDGE = "#e0b040";

/** @param {SceneData} data */
export async function loadScene(data) {
  const route = await unpackLines(data.route);
  const surface = await unpackLines(data.surface);
  const walls = data.walls.map(async ({ level, lines }) => ({
    level,
    path: pathOf(await unpackLines(lines)),
  }));
  const patches = data.patches.map(async ({ level, colour, lines }) => ({
    level,
    colour,
    path: pathOf(await unpackLines(lines)),
  }));
  const bridges = data.bridges.map(async ({ level, sides }) => {
    const [left, right] = await unpackLines(sides);
    return {
      level,
      sides: pathOf([left, right]),
      deck: polyline([...left, ...right.toReversed()]),
    };
  });
  return {
    name: data.name,
    closed: data.closed,
    centreLine: data.centreLine,
    lengthM: data.lengthM,
    widthM: data.widthM,
    bounds: boundsOf(surface.flat()),
    route: pathOf(route),
    surface: pathOf(surface),
    chequers: (await unpackLines(data.gates)).map(chequer),
    walls: await Promise.all(walls),
    openEdges: data.openEdges,
    patches: await Promise.all(patches),
    bridges: await Promise.all(bridges),
    obstacles: data.obstacles,
  };
}

/**
 * Draws from the ground up. What is on the road is drawn by `onLevels`, so that bridges cover it.
 * @param {Context} context
 * @param {Camera} camera
 * @param {Scene} scene
 * @param {(has: (level: number) => boolean, pixel: number) => void} onLevels draws, in world
 *   units, the things whose level passes `has`; each level passes once
 * @param {number} [timeS] which places the obstacles that move
 */
export function drawTrack(context, camera, scene, onLevels, timeS = 0) {
  camera.inWorld(context, (pixel) => {
    const close = scene.widthM > 24 * pixel;
    const wallWidth = Math.max(Math.min(scene.widthM / 40, 5 * pixel), pixel);
    const floors = [-Infinity, ...new Set(scene.bridges.map((bridge) => bridge.level))];

    fill(context, scene.surface, palette.road);
    // From afar a road is thinner than a pixel.
    if (!close) stroke(context, scene.route, palette.road, 3 * pixel);
    if (close && scene.centreLine) drawCentreLine(context, scene, pixel);
    for (const [storey, floor] of floors.entries()) {
      const has = (/** @type {number} */ level) =>
        level >= floor && level < (floors[storey + 1] ?? Infinity);
      for (const bridge of scene.bridges) {
        if (bridge.level === floor) drawBridge(context, bridge, wallWidth, scene.widthM / pixel);
      }
      for (const { level, colour, path } of scene.patches) {
        if (level === null || has(level)) fill(context, path, `${colour}d9`);
      }
      for (const { light, dark } of storey ? [] : scene.chequers) {
        fill(context, dark, INK);
        fill(context, light, "#f2f4f7");
      }
      if (scene.openEdges) context.setLineDash([scene.widthM / 6, scene.widthM / 6]);
      for (const { level, path } of scene.walls) {
        const colour = scene.openEdges ? OPEN_EDGE : palette.wall;
        if (has(level ?? -Infinity)) stroke(context, path, colour, wallWidth);
      }
      context.setLineDash([]);
      // One that is on every level is drawn on each, or a bridge would hide it.
      const obstacles = scene.obstacles.filter(({ level }) => level === null || has(level));
      drawObstacles(context, obstacles, timeS, pixel);
      onLevels(has, pixel);
    }
  });
}

/**
 * Fills the view with ground, and a grid that shows how fast the camera moves.
 * @param {Context} context
 * @param {Camera} camera
 */
export function drawGround(context, camera) {
  const { width, height } = camera.screen;
  const { left, right, bottom, top } = camera.visible;
  const step = roundStep(48 / camera.scale);
  context.fillStyle = palette.ground;
  context.fillRect(0, 0, width, height);
  context.fillStyle = palette.grid;
  for (let x = Math.ceil(left / step) * step; x < right; x += step) {
    context.fillRect(camera.toScreen(x, 0)[0], 0, 1, height);
  }
  for (let y = Math.ceil(bottom / step) * step; y < top; y += step) {
    context.fillRect(0, camera.toScreen(0, y)[1], width, 1);
  }
}

/**
 * The deck is slightly clear, so that a car beneath it can still be made out.
 * @param {Context} context
 * @param {{deck: Path2D, sides: Path2D}} bridge
 * @param {number} wallWidth
 * @param {number} roadPx the road's width on screen
 */
function drawBridge(context, { deck, sides }, wallWidth, roadPx) {
  context.save();
  context.shadowColor = "#000";
  context.shadowBlur = Math.min(roadPx / 5, 24) * devicePixelRatio;
  stroke(context, sides, palette.wall, 3 * wallWidth);
  context.restore();
  fill(context, deck, `${palette.road}d9`);
  stroke(context, sides, palette.wall, wallWidth);
}

/**
 * @param {Context} context
 * @param {Scene} scene
 * @param {number} pixel
 */
function drawCentreLine(context, scene, pixel) {
  context.setLineDash([scene.widthM / 4, scene.widthM / 2]);
  stroke(context, scene.route, "#ffffff26", 1.5 * pixel);
  context.setLineDash([]);
}

/**
 * Two rows of squares across the road.
 * @param {Point[]} gate
 */
function chequer([[x0, y0], [x1, y1]]) {
  const squares = 12;
  const [dx, dy] = [(x1 - x0) / squares, (y1 - y0) / squares];
  const [light, dark] = [new Path2D(), new Path2D()];
  for (let column = 0; column < squares; column++) {
    for (const row of [-1, 0]) {
      const square = new Path2D();
      square.rect(column, row, 1, 1);
      ((column + row) & 1 ? light : dark).addPath(square, new DOMMatrix([dx, dy, -dy, dx, x0, y0]));
    }
  }
  return { light, dark };
}

/** @param {Lines} lines */
export async function unpackLines(lines) {
  const { x, y, sizes } = await unpackAll(lines);
  let next = 0;
  return Array.from(sizes, (length) =>
    Array.from({ length }, () => /** @type {Point} */ ([x[next], y[next++]])),
  );
}

/** @param {Point[][]} lines */
function pathOf(lines) {
  const path = new Path2D();
  for (const points of lines) path.addPath(polyline(points));
  return path;
}

/**
 * @param {Point[]} points
 * @returns {Bounds}
 */
export function boundsOf(points) {
  const [left, right] = extent(points.map(([x]) => x));
  const [bottom, top] = extent(points.map(([, y]) => y));
  return { left, right, bottom, top };
}
