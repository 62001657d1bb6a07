/** Things to drag on the track itself: the tips of the car's rays, and the nodes of its path. */

import { disc, fill, polyline, stroke } from "../../../../view/web/js/canvas.js";
import { INK } from "../../../../view/web/js/colours.js";
import { PATH } from "../../../../view/web/js/path.js";
import { apart, nearest, plainKey, plus } from "../input.js";
import { REACH_PX } from "../dragging/dragger.js";

/** @import { Point } from "../../../../view/web/js/camera.js" */
/** @import { Context } from "../../../../view/web/js/canvas.js" */
/** @import { Grip, Dragger } from "../dragging/dragger.js" */
/** @import { LiveStage } from "../live/stage.js" */
/** @import { RaysSection } from "./rays.js" */
/** @import { TuningRoom } from "./tuning.js" */

const HANDLE_PX = 6;
const CHOSEN = "#ffab1f";

/**
 * A tip stays under the pointer while the car drives on, so pausing makes it easier to aim.
 * @param {LiveStage} stage
 * @param {Dragger} dragger
 * @param {RaysSection} rays
 */
export function addRayTips(stage, dragger, rays) {
  const placed = () => {
    const car = stage.focus;
    if (!car || !stage.show.rays) return [];
    return rays.handled.map(({ sensor, aheadM, leftM, angleDeg, rangeM, readingM }) => {
      const beside = along([car.x, car.y], car.heading + Math.PI / 2, leftM);
      const [mount, angle] = [along(beside, car.heading, aheadM), (angleDeg * Math.PI) / 180];
      const [met, tip] = [readingM, rangeM].map((m) => along(mount, car.heading + angle, m));
      return { sensor, mount, met, tip, heading: car.heading };
    });
  };

  dragger.finders.unshift((at) => {
    const taken = nearest(placed(), ({ tip }) => apart(tip, at), REACH_PX * stage.pixel);
    if (!taken) return null;
    const now = () => placed().find(({ sensor }) => sensor === taken.sensor);
    return {
      pressed: () => rays.choose(taken.sensor),
      ring: () => ringAt(now()?.tip),
      shift(by) {
        const [{ mount, heading }, to] = [now() ?? taken, plus(taken.tip, by)];
        const angle = Math.atan2(to[1] - mount[1], to[0] - mount[0]) - heading;
        rays.aim(taken.sensor, Math.round((angle * 180) / Math.PI), apart(mount, to));
      },
    };
  });
  stage.addTool({
    draw(context, pixel) {
      const { left, right, bottom, top } = stage.camera.visible;
      for (const { sensor, met, tip } of placed()) {
        if (Math.max(left - tip[0], tip[0] - right, bottom - tip[1], tip[1] - top) > 0) continue;
        context.setLineDash([3 * pixel, 4 * pixel]);
        stroke(context, polyline([met, tip]), "#8b95a5", 1.2 * pixel);
        context.setLineDash([]);
        drawHandle(context, tip, sensor === rays.chosen ? CHOSEN : "#ffffff", INK, pixel);
      }
    },
  });
}

/**
 * @param {LiveStage} stage
 * @param {Dragger} dragger
 * @param {TuningRoom} room
 */
export function addPathNodes(stage, dragger, room) {
  /** @returns {Point[]} */
  const nodes = () => (stage.show.paths && room.latest("driver")?.nodes) || [];
  const nodeNear = (/** @type {Point} */ at, reachM = Infinity) =>
    nearest([...nodes().keys()], (node) => apart(nodes()[node], at), reachM);
  /** @type {WeakMap<Grip, number>} */
  const held = new WeakMap();

  /** @param {number} node */
  function grip(node) {
    const [from, car] = [nodes()[node], room.latest("driver")?.car];
    /** @type {Grip} */
    const made = {
      hint: "Drag the node, or use the arrow keys. Comma and full stop choose its neighbours.",
      ring: () => (room.latest("driver")?.car === car ? ringAt(nodes()[node]) : null),
      shift(by) {
        const [x, y] = plus(from, by);
        room.stream("move_node", { node, x, y });
      },
    };
    held.set(made, node);
    return made;
  }

  dragger.finders.push((at) => {
    const node = nodeNear(at, REACH_PX * stage.pixel);
    return node === undefined ? null : grip(node);
  });
  stage.addTool({
    key(event) {
      const [by, car, count] = [{ ",": -1, ".": 1 }[plainKey(event)], stage.focus, nodes().length];
      if (!by || !car || !count) return false;
      const now = dragger.grip ? held.get(dragger.grip) : undefined;
      dragger.take(
        grip(now === undefined ? (nodeNear([car.x, car.y]) ?? 0) : (now + by + count) % count),
      );
      return true;
    },
    draw(context, pixel) {
      for (const node of nodes()) {
        if (!stage.carAt(node)) drawHandle(context, node, PATH, "#ffffff", pixel);
      }
    },
  });
  stage.canvas.element.ariaKeyShortcuts += " , .";
}

/** @param {Point | undefined} at */
function ringAt(at) {
  return at ? { at, radiusM: 0 } : null;
}

/**
 * @param {Point} from
 * @param {number} angle
 * @param {number} metres
 */
function along(from, angle, metres) {
  return plus(from, [metres * Math.cos(angle), metres * Math.sin(angle)]);
}

/**
 * @param {Context} context
 * @param {Point} at
 * @param {string} colour
 * @param {string} edge
 * @param {number} pixel
 */
function drawHandle(context, at, colour, edge, pixel) {
  const dot = disc(...at, HANDLE_PX * pixel);
  fill(context, dot, colour);
  stroke(context, dot, edge, 1.5 * pixel);
}
