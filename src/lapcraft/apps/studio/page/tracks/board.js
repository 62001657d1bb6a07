/** The drawing board: shows the server's drawing, and turns presses and keys into its commands. */

import { Camera } from "../../../../view/web/js/camera.js";
import { Canvas } from "../../../../view/web/js/canvas.js";
import { element } from "../../../../view/web/js/dom.js";
import { panAndZoom } from "../../../../view/web/js/gestures.js";
import { palette } from "../../../../view/web/js/theme.js";
import { drawGround, drawTrack, loadScene } from "../../../../view/web/js/track.js";
import { apart, ARROWS, nearest, plainKey } from "../input.js";
import {
  drawArrow,
  drawHandles,
  drawLine,
  drawProblems,
  drawRoute,
  drawScaleBar,
} from "./paint.js";

/** @import { Point } from "../../../../view/web/js/camera.js" */
/** @import { Context } from "../../../../view/web/js/canvas.js" */
/** @import { Scene, SceneData } from "../../../../view/web/js/track.js" */
/** @import { Drawing, GripOutput as Grip, Handle, Room } from "./messages.js" */
/** @typedef {"move" | "pen" | "point" | "wall" | "waypoint" | "start" | "patch"} Tool */

const MARGIN_PX = 84;
const REACH_PX = { mouse: 11, touch: 22 };
const SLOP_PX = 4;
const MOST_STROKE_POINTS = 5000;
/** @type {Partial<Record<Grip["part"], Grip["part"]>>} */
const OWNERS = { width: "point", heading: "start", vertex: "patch" };

export class Board {
  /** @type {Tool} */
  tool = "move";
  /** @type {Drawing | undefined} */
  drawing;
  /** @type {((at: Point) => void) | undefined} takes the next click in place of the tool */
  picking;
  /** @type {Scene | undefined} */
  #scene;
  /** @type {Drawing["bounds"] | undefined} */
  #framed;
  /** @type {Grip | undefined} */
  #chosen;
  /** @type {{grip: Grip, at: Point} | undefined} drawn here until the server has caught up */
  #held;
  /** @type {Point[]} */
  #stroke = [];
  #room;
  #changed;
  #shown = 0;
  /** The gesture of the arrow key that is down. */
  #nudging = "";
  #showing = Promise.resolve();
  #adding = Promise.resolve();

  /**
   * @param {Room} room
   * @param {() => void} changed called when the drawing or the choice of handle changes
   */
  constructor(room, changed) {
    this.#room = room;
    this.#changed = changed;
    this.canvas = new Canvas("The drawing", (context) => this.#paint(context));
    this.camera = new Camera(this.canvas);
    // These come before the camera's own listeners, which they may keep an event from.
    const target = this.canvas.element;
    target.addEventListener("pointerdown", (event) => this.#press(event));
    target.addEventListener("pointermove", (event) => this.#hover(event));
    target.addEventListener("keydown", (event) => this.#key(event));
    for (const type of ["keyup", "blur"]) {
      target.addEventListener(type, () => {
        if (this.#nudging) this.#letGo(this.#nudging);
        this.#nudging = "";
      });
    }
    target.addEventListener("wheel", () => target.focus({ preventScroll: true }), {
      passive: true,
    });
    target.addEventListener("dblclick", (event) => {
      const at = pixelOf(event);
      if (this.tool !== "move" || this.drawing?.kind === "file" || this.#handleAt(at)) return;
      this.#add(this.drawing?.kind === "arena" ? "corner" : "point", at);
    });
    const zoom = panAndZoom(this.canvas, this.camera, (at) => this.#tap(at));
    zoom.lastElementChild?.addEventListener("click", () => (this.#framed = this.drawing?.bounds));
    this.element = element("div", { class: "board" }, target, zoom);
    room.on("drawing", (drawing) => (this.#showing = this.#show(drawing)));
  }

  /** The chosen handle, if the drawing still has it. */
  get chosen() {
    return this.drawing?.handles.find((handle) => same(handle, this.#chosen));
  }

  /** @param {Grip | undefined} grip */
  choose(grip) {
    this.#chosen = grip && gripOf(grip);
    this.canvas.repaint();
    this.#changed();
  }

  /** @param {boolean} [wholeWall] */
  async remove(wholeWall = false) {
    const handle = this.chosen;
    if (!handle) return;
    this.choose(undefined);
    await this.#room.ask("remove", { grip: gripOf(handle), whole_wall: wholeWall });
  }

  /** @param {-1 | 1} by places in the order that cars pass the chosen waypoint */
  async reorder(by) {
    const handle = this.chosen;
    if (!handle) return;
    const moved = await this.#room.ask("reorder", { grip: gripOf(handle), by });
    await this.#showing;
    this.choose(moved);
  }

  async addPatchCorner() {
    const handle = this.chosen;
    if (!handle) return;
    const added = await this.#room.ask("add_patch_corner", { grip: gripOf(handle) });
    await this.#showing;
    this.choose(added);
  }

  /** @param {Point} at is brought to the middle, and close */
  lookAt(at) {
    this.camera.reset();
    this.camera.zoom(3);
    const [x, y] = this.camera.toScreen(...at);
    this.camera.pan(this.canvas.width / 2 - x, this.canvas.height / 2 - y);
    this.canvas.repaint();
  }

  /** @param {Drawing} drawing */
  async #show(drawing) {
    const turn = ++this.#shown;
    const scene = drawing.scene && (await loadScene(/** @type {SceneData} */ (drawing.scene)));
    if (turn !== this.#shown) return;
    if (drawing.sheet !== this.drawing?.sheet) {
      [this.#framed, this.#chosen, this.picking] = [drawing.bounds, undefined, undefined];
      this.camera.reset();
    }
    [this.drawing, this.#scene] = [drawing, scene ?? undefined];
    this.canvas.paintNow();
    this.#changed();
  }

  /** Widths, headings and patches' corners have handles only at what is chosen. */
  #handles() {
    const [chosen, held] = [this.#chosen, this.#held];
    return (this.drawing?.handles ?? [])
      .filter(({ part, number }) => {
        const owner = OWNERS[part];
        return !owner || (number === chosen?.number && [owner, part].includes(chosen.part));
      })
      .map((handle) => (held && same(handle, held.grip) ? { ...handle, at: held.at } : handle));
  }

  /**
   * @param {Point} pixel
   * @param {number} [reach]
   */
  #handleAt(pixel, reach = REACH_PX.mouse) {
    return nearest(this.#handles(), ({ at }) => apart(this.camera.toScreen(...at), pixel), reach);
  }

  /** @param {PointerEvent} event */
  #hover(event) {
    const grabs = this.tool !== "pen" && !this.picking && this.#handleAt(pixelOf(event));
    const aims = this.tool !== "move" || this.picking;
    this.canvas.element.style.cursor = grabs ? "move" : aims ? "crosshair" : "";
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button !== 0 || !event.isPrimary || this.picking) return;
    const reach = event.pointerType === "touch" ? REACH_PX.touch : REACH_PX.mouse;
    const handle = this.tool === "pen" ? undefined : this.#handleAt(pixelOf(event), reach);
    if (this.tool === "pen" || (this.tool === "wall" && !handle)) this.#draw(event);
    else if (handle) this.#drag(event, handle);
  }

  /**
   * @param {PointerEvent} event
   * @param {Handle} handle
   */
  #drag(event, handle) {
    const [grip, gesture, before] = [gripOf(handle), `${Math.random()}`, this.chosen];
    const shutsWall =
      this.tool === "wall" && handle.within === 0 && handle.number === before?.number;
    const [x0, y0] = this.camera.toWorld(...pixelOf(event));
    if (!shutsWall) this.choose(grip);
    this.#follow(
      event,
      ([x, y]) => this.#place(grip, [handle.at[0] + x - x0, handle.at[1] + y - y0], gesture),
      (moved) => {
        if (moved) this.#letGo(gesture);
        if (moved || !shutsWall || same(handle, before) || !this.#endsWall(before)) {
          this.choose(grip);
        } else this.#add("wall", this.camera.toScreen(...handle.at));
      },
    );
  }

  /** @param {Handle | undefined} handle */
  #endsWall(handle) {
    const next = handle && { ...handle, within: handle.within + 1 };
    return handle?.part === "corner" && !this.drawing?.handles.some((each) => same(each, next));
  }

  /** @param {PointerEvent} event */
  #draw(event) {
    const from = pixelOf(event);
    const points = (this.#stroke = [this.camera.toWorld(...from)]);
    this.#follow(
      event,
      (at) => {
        if (points.length < MOST_STROKE_POINTS) points.push(at);
        this.canvas.repaint();
      },
      async (moved) => {
        this.choose(moved ? undefined : this.#chosen);
        try {
          if (moved) await this.#room.ask("stroke", { points, pixel_m: 1 / this.camera.scale });
          else this.#tap(from);
          await this.#showing;
        } finally {
          if (this.#stroke === points) this.#stroke = [];
          this.canvas.repaint();
        }
      },
    );
  }

  /**
   * Takes a press from the camera, and follows it until it is let go.
   * @param {PointerEvent} press
   * @param {(at: Point) => void} dragged
   * @param {(moved: boolean) => unknown} released
   */
  #follow(press, dragged, released) {
    press.stopImmediatePropagation();
    const [target, from, over] = [this.canvas.element, pixelOf(press), new AbortController()];
    let moved = false;
    const listen = (/** @type {PointerEvent} */ event) => {
      if (event.pointerId !== press.pointerId) return;
      if (event.type !== "pointermove") return (over.abort(), void released(moved));
      const [x, y] = pixelOf(event);
      moved ||= Math.hypot(x - from[0], y - from[1]) > SLOP_PX;
      if (moved) dragged(this.camera.toWorld(x, y));
    };
    target.setPointerCapture(press.pointerId);
    for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"])) {
      target.addEventListener(type, listen, { signal: over.signal });
    }
  }

  /**
   * @param {Grip} grip
   * @param {Point} to
   * @param {string} gesture
   */
  #place(grip, to, gesture) {
    this.#held = { grip, at: to };
    this.#room.stream("move", { grip, to, gesture });
    this.canvas.repaint();
  }

  /**
   * The held handle goes back to being drawn where the server says, once that has been heard.
   * @param {string} gesture
   */
  async #letGo(gesture) {
    const held = this.#held;
    try {
      if (held) await this.#room.ask("move", { grip: held.grip, to: held.at, gesture });
      await this.#showing;
    } finally {
      if (this.#held === held) this.#held = undefined;
      this.canvas.repaint();
    }
  }

  /** @param {Point} pixel */
  #tap(pixel) {
    const picking = this.picking;
    this.picking = undefined;
    if (picking) picking(this.camera.toWorld(...pixel));
    if (picking || this.tool === "move" || this.tool === "pen") this.choose(undefined);
    else this.#add(this.tool, pixel);
  }

  /**
   * @param {"point" | "corner" | "wall" | "waypoint" | "start" | "patch"} part
   * @param {Point} pixel
   */
  #add(part, pixel) {
    const [at, pixel_m] = [this.camera.toWorld(...pixel), 1 / this.camera.scale];
    const earlier = this.#adding;
    // Each click needs the answer to the one before, to know which wall it extends.
    this.#adding = (async () => {
      await earlier.catch(() => {});
      const after = this.tool === "wall" && this.chosen ? this.#chosen : undefined;
      const added = await (part === "patch"
        ? this.#room.ask("add_patch", { at })
        : this.#room.ask("add", { part, at, pixel_m, after }));
      await this.#showing;
      this.choose(added);
    })();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (!plainKey(event)) return;
    const handles = this.#handles();
    const at = handles.findIndex((handle) => same(handle, this.#chosen));
    const nudge = ARROWS[event.key];
    if (event.key === "]" || event.key === "[") {
      this.choose(handles.at(event.key === "]" ? (at + 1) % handles.length : Math.max(at, 0) - 1));
    } else if (nudge && at >= 0) {
      const [grip, [x, y]] = [gripOf(handles[at]), handles[at].at];
      const step = (event.shiftKey ? 20 : 4) / this.camera.scale;
      this.#nudging = JSON.stringify(grip);
      this.#place(grip, [x + nudge[0] * step, y + nudge[1] * step], this.#nudging);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      this.remove(event.shiftKey);
    } else if (event.key === "Enter") {
      this.#tap([this.canvas.width / 2, this.canvas.height / 2]);
    } else if (event.key === "Escape") {
      this.picking = undefined;
      this.choose(undefined);
    } else return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  /** @param {Context} context */
  #paint(context) {
    const { camera, drawing } = this;
    if (!drawing || !this.#framed) return;
    const [[left, bottom], [right, top]] = this.#framed;
    camera.fit({ left, right, bottom, top }, Math.min(MARGIN_PX, this.canvas.width / 8));
    drawGround(context, camera);
    const scene = this.#scene;
    if (scene) {
      // A scene is measured from its own middle, which moves with every edit.
      const [x, y] = camera.toWorld(this.canvas.width / 2, this.canvas.height / 2);
      const shifted = new Camera(this.canvas);
      shifted.aim(x - drawing.origin[0], y - drawing.origin[1], camera.scale);
      drawTrack(context, shifted, scene, (_, pixel) => {
        if (drawing.kind === "arena") drawRoute(context, scene.route, pixel);
      });
    }
    for (const line of drawing.outlines) drawLine(context, camera, line, palette.wall, 3);
    if (drawing.arrow && drawing.kind !== "arena") {
      const [[x, y], heading] = [
        camera.toScreen(drawing.arrow[0], drawing.arrow[1]),
        drawing.arrow[2],
      ];
      drawArrow(context, [x + 30 * Math.cos(heading), y - 30 * Math.sin(heading)], heading);
    }
    drawProblems(context, camera, drawing.problems);
    drawHandles(context, camera, this.#handles(), (handle) => same(handle, this.#chosen));
    const penPx = Math.max((drawing.width_m ?? 0) * camera.scale, 3);
    drawLine(context, camera, this.#stroke, `${palette.first}b3`, penPx);
    drawScaleBar(context, camera);
  }
}

/**
 * @param {Grip} grip
 * @returns {Grip}
 */
export function gripOf({ part, number, within }) {
  return { part, number, within };
}

/** @param {Grip | undefined} grip */
export function isOfPatch(grip) {
  return grip?.part === "patch" || grip?.part === "vertex";
}

/**
 * @param {Grip} one
 * @param {Grip | undefined} other
 */
function same(one, other) {
  return one.part === other?.part && one.number === other.number && one.within === other.within;
}

/**
 * @param {MouseEvent} event
 * @returns {Point}
 */
function pixelOf(event) {
  return [event.offsetX, event.offsetY];
}
