/** A driver's network, lit by the signals that pass through it. A link can be picked. */

import { Canvas, disc, fill, stroke } from "../../../view/web/js/canvas.js";
import { precise } from "../../../view/web/js/format.js";
import { clamp, extent } from "../../../view/web/js/maths.js";
import { palette } from "../../../view/web/js/theme.js";

/** @import { Point } from "../../../view/web/js/camera.js" */
/** @import { Context } from "../../../view/web/js/canvas.js" */

/**
 * @typedef {object} Link
 * @property {number} from a unit, counting through the layers from the first input
 * @property {number} to
 * @property {number} weight
 * @property {number} index its place in the driver's `weights`
 */

/**
 * @typedef {object} Wiring
 * @property {string[][]} layers each unit's name; those of the first and last layers are drawn
 * @property {Link[]} links
 */

/** Only the strongest are drawn: more would be a slow grey blur. */
const MOST_LINKS = 500;
/** Links are stroked in this many shades of each sign, a path for each shade. */
const SHADES = 6;
/** Hundreds of long lines are slow to paint, and the cars need the time more. */
const LIGHTING_MS = 40;
const REACH_PX = 8;
const NAME_PX = 10;

/**
 * The wiring of a `network` driver, or of a `linear` one, which has no hidden layers.
 * @param {object} driver
 * @param {string[]} driver.inputs
 * @param {ArrayLike<number>} driver.weights
 * @param {number[]} [driver.hidden]
 * @param {string[]} [driver.outputs]
 * @param {boolean} [driver.directLinks]
 * @param {boolean} [driver.sharedBiases]
 * @returns {Wiring}
 */
export function layered({ inputs, weights, hidden = [], outputs, directLinks, sharedBiases }) {
  const inner = hidden.map((units, layer) =>
    Array.from({ length: units }, (_, unit) => `unit ${layer + 1}.${unit + 1}`),
  );
  const layers = [inputs, ...inner, outputs ?? ["steering", "pedal"]];
  /** @type {Link[]} */
  const links = [];
  let [first, index] = [0, 0];
  for (let layer = 1; layer < layers.length; layer++) {
    const fed = layers[layer - 1].length;
    const sources = Array.from({ length: fed }, (_, unit) => first + unit);
    if (directLinks && hidden.length && layer > hidden.length) sources.push(...inputs.keys());
    first += fed;
    for (const unit of layers[layer].keys()) {
      if (!sharedBiases) index++;
      for (const from of sources) {
        links.push({ from, to: first + unit, weight: weights[index], index: index++ });
      }
    }
  }
  return { layers, links };
}

/**
 * What each of a network's outputs carries. A driver may have one for each way that a control moves.
 * @param {string[]} outputs their names
 * @param {{steering: number, pedal: number}} controls
 */
export function outputSignals(outputs, { steering, pedal }) {
  return outputs.map((name) => {
    const half = { drive: pedal, brake: -pedal, left: steering, right: -steering }[name];
    if (half !== undefined) return Math.max(half, 0);
    return name === "pedal" ? pedal : steering;
  });
}

/** Its `element` is a canvas, which needs a size: put it in a box with the class `plot`. */
export class NetworkView {
  #canvas;
  #picked;
  /** @type {Wiring} */
  #wiring = { layers: [], links: [] };
  /** @type {Link[]} */
  #drawn = [];
  /** @type {number[]} of the weights into each unit, which its links are shaded against */
  #strongest = [];
  #lighting = false;
  /** @type {ArrayLike<number>} */
  #signals = [];
  /** @type {Point[]} */
  #places = [];
  /** @type {number | null} */
  #chosen = null;

  /**
   * @param {string} name for screen readers
   * @param {(link: Link) => void} [picked] if given, a click or the arrow keys choose a link
   */
  constructor(name, picked) {
    this.#canvas = new Canvas(name, (context) => this.#paint(context));
    this.#picked = picked;
    this.element = this.#canvas.element;
    if (picked) this.#listen();
    else this.element.removeAttribute("tabindex");
  }

  /** @param {Wiring} wiring */
  show(wiring) {
    this.#wiring = wiring;
    const strongest = wiring.layers.flat().map(() => Number.MIN_VALUE);
    for (const { to, weight } of wiring.links) {
      strongest[to] = Math.max(strongest[to], Math.abs(weight));
    }
    const share = (/** @type {Link} */ { to, weight }) => Math.abs(weight) / strongest[to];
    this.#drawn = wiring.links.toSorted((a, b) => share(b) - share(a)).slice(0, MOST_LINKS);
    this.#strongest = strongest;
    this.#canvas.repaint();
  }

  /** @param {ArrayLike<number>} signals one for each unit; with none, links show their weights */
  light(signals) {
    const old = this.#signals;
    const now = Array.from(signals);
    if (now.length === old.length && now.every((signal, unit) => signal === old[unit])) return;
    this.#signals = now;
    if (this.#lighting) return;
    this.#lighting = true;
    setTimeout(() => {
      this.#lighting = false;
      this.#canvas.repaint();
    }, LIGHTING_MS);
  }

  /** @param {number | null} index of the weight whose link stands out */
  choose(index) {
    this.#chosen = index;
    this.#canvas.repaint();
  }

  /** @param {Link} link */
  describe({ from, to }) {
    const names = this.#wiring.layers.flat();
    return `${plain(names[from])} → ${plain(names[to])}`;
  }

  #listen() {
    const pick = (/** @type {Link | undefined} */ link) => {
      if (!link) return;
      this.choose(link.index);
      this.#picked?.(link);
    };
    this.element.addEventListener("click", (event) => pick(this.#linkAt(event)));
    this.element.addEventListener("pointermove", (event) => {
      this.element.style.cursor = this.#linkAt(event) ? "pointer" : "";
    });
    this.element.addEventListener("keydown", (event) => {
      const { links } = this.#wiring;
      const move = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[event.key];
      if (!move) return;
      event.preventDefault();
      const now = links.findIndex((link) => link.index === this.#chosen);
      pick(links.at(now < 0 ? 0 : (now + move * (event.shiftKey ? 10 : 1)) % links.length));
    });
  }

  /** @param {MouseEvent} event */
  #linkAt({ offsetX, offsetY }) {
    if (!this.#places.length) return undefined;
    const gaps = this.#drawn.map(({ from, to }) =>
      gapToLine([offsetX, offsetY], this.#places[from], this.#places[to]),
    );
    const [least] = extent(gaps);
    return least <= REACH_PX ? this.#drawn[gaps.indexOf(least)] : undefined;
  }

  /** @param {Context} context */
  #paint(context) {
    const { layers } = this.#wiring;
    const { width, height } = this.#canvas;
    if (layers.length < 2) return;
    context.font = context.font.replace(/\d+px/, `${NAME_PX + 1}px`);
    const captions = layers.map((layer, column) => {
      const outer = column === 0 || column === layers.length - 1;
      return outer ? captionsOf(layer, height / layer.length) : [];
    });
    const [left, right] = [captions[0], captions[layers.length - 1]].map((texts) => {
      const widths = texts.map((text) => context.measureText(text).width);
      return Math.min(Math.max(0, ...widths), width / 3) + 18;
    });
    const pitches = layers.map((layer) => Math.min(height / layer.length, height / 3));
    this.#places = layers.flatMap((layer, column) =>
      layer.map((_, row) => {
        const x = left + ((width - left - right) * column) / (layers.length - 1);
        const y = height / 2 + (row - (layer.length - 1) / 2) * pitches[column];
        return /** @type {Point} */ ([x, y]);
      }),
    );
    this.#drawLinks(context);

    context.textBaseline = "middle";
    let unit = 0;
    for (const [column, layer] of layers.entries()) {
      const radius = clamp(0.38 * pitches[column], 0.5, 9);
      const side = Number(column === layers.length - 1) - Number(column === 0);
      for (const row of layer.keys()) {
        const [x, y] = this.#places[unit];
        drawUnit(context, x, y, radius, this.#signals[unit++] || 0);
        if (!captions[column][row]) continue;
        context.textAlign = side < 0 ? "right" : "left";
        context.fillStyle = side < 0 ? palette.muted : palette.text;
        context.fillText(captions[column][row], x + side * (radius + 5), y, width / 3);
      }
    }
    this.#drawChosen(context);
  }

  /** @param {Context} context */
  #drawLinks(context) {
    const paths = [0, 1].map(() => Array.from({ length: SHADES }, () => new Path2D()));
    for (const { from, to, weight } of this.#drawn) {
      const carried = (weight * (this.#signals[from] ?? 1)) / this.#strongest[to];
      const shade = Math.min(Math.floor(Math.abs(carried || 0) ** 0.7 * SHADES), SHADES - 1);
      // A link that carries next to nothing is only worth its paint if it can be picked.
      if (!shade && !this.#picked && this.#drawn.length > 100) continue;
      const path = paths[Number(carried < 0)][shade];
      path.moveTo(...this.#places[from]);
      path.lineTo(...this.#places[to]);
    }
    for (let shade = 0; shade < SHADES; shade++) {
      const strength = (shade + 1) / SHADES;
      context.globalAlpha = 0.12 + 0.68 * strength ** 2;
      stroke(context, paths[0][shade], palette.first, 0.6 + strength ** 2);
      stroke(context, paths[1][shade], palette.second, 0.6 + strength ** 2);
    }
    context.globalAlpha = 1;
  }

  /** @param {Context} context */
  #drawChosen(context) {
    const link = this.#wiring.links.find(({ index }) => index === this.#chosen);
    if (!link) return;
    const [from, to] = [this.#places[link.from], this.#places[link.to]];
    const path = new Path2D();
    path.moveTo(...from);
    path.lineTo(...to);
    context.lineCap = "round";
    stroke(context, path, palette.card, 7);
    stroke(context, path, palette.text, 3);
    const [x, y] = [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];
    const row = clamp(y - 12, 8, this.#canvas.height - 8);
    context.textAlign = "center";
    context.strokeStyle = palette.card;
    context.lineWidth = 5;
    context.strokeText(precise(link.weight), x, row);
    context.fillStyle = palette.text;
    context.fillText(precise(link.weight), x, row);
  }
}

/**
 * A ring that fills as its signal grows: orange if that is positive, and blue if negative.
 * @param {Context} context
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @param {number} signal
 */
function drawUnit(context, x, y, radius, signal) {
  const [ring, strength] = [disc(x, y, radius), Math.min(Math.abs(signal), 1)];
  const colour = signal < 0 ? palette.second : palette.first;
  fill(context, ring, palette.card);
  stroke(context, ring, palette.muted, 1);
  fill(context, disc(x, y, (radius + 0.5) * Math.sqrt(strength)), colour);
}

/**
 * What to write beside each unit. Where they are crowded, the rays share one caption.
 * @param {string[]} names
 * @param {number} pitch the pixels that each has
 */
function captionsOf(names, pitch) {
  if (pitch >= 1.3 * NAME_PX) return names.map(plain);
  const rays = names.filter((name) => name.startsWith("ray"));
  return names.map((name) => {
    if (!rays.includes(name)) return pitch >= 0.9 * NAME_PX ? plain(name) : "";
    return name === rays[rays.length >> 1] ? `${rays.length} rays` : "";
  });
}

/** @param {string} name such as `speed_mps` */
function plain(name) {
  return name
    .replace(/_(m|mps|rad|radps)$/, "")
    .replace("sideways_speed", "sliding")
    .replaceAll("_", " ");
}

/**
 * @param {Point} point
 * @param {Point} from
 * @param {Point} to
 */
function gapToLine([x, y], [x0, y0], [x1, y1]) {
  const [dx, dy] = [x1 - x0, y1 - y0];
  const along = clamp(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy), 0, 1);
  return Math.hypot(x - x0 - along * dx, y - y0 - along * dy);
}
