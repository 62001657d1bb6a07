/** A replay's passes: their marks on the timeline, the way from one to the next, and a caption. */

import { button, element, icon, shape, swatch } from "./dom.js";
import { number } from "./format.js";

/** @import { Drive } from "./drive.js" */
/** @typedef {{timeS: number, passing: Drive, passed: Drive}} Pass */

/** A pass is shown from this long before the cars are level, until this long after. */
const BEFORE_S = 3;
const AFTER_S = 3;
/** The timeline has room for no more marks than this. */
const MARK_PLACES = 2000;
const PREVIOUS = "M3 3h2v10H3zM13 3v10L6 8z";
const NEXT = "M11 3h2v10h-2zM3 3v10l7-5z";

export class PassTour {
  caption = element("div", { class: "pass-caption", role: "status" });
  /** @type {Pass[]} in order of time */
  #passes;
  /** @type {Pass | undefined} the one in the caption */
  #current;
  #timeS = 0;
  #endS;
  #go;
  #currentMark = shape("path", { class: "current" });

  /**
   * @param {Drive[]} drives with at least one pass among them
   * @param {number} endS
   * @param {(drive: Drive, timeS: number) => void} go follows a car from a time
   */
  constructor(drives, endS, go) {
    this.#passes = drives
      .flatMap((passing) =>
        passing.passes.map(([timeS, passed]) => ({ timeS, passing, passed: drives[passed] })),
      )
      .sort((a, b) => a.timeS - b.timeS);
    this.#endS = endS;
    this.#go = go;
    this.buttons = element(
      "div",
      { class: "pass-buttons" },
      button("Previous pass", icon(PREVIOUS), () => this.#jump(-1)),
      button("Next pass", icon(NEXT), () => this.#jump(1)),
    );
    const all = new Set(this.#passes.map((pass) => this.#markOf(pass)));
    this.marks = shape(
      "svg",
      {
        class: "pass-marks",
        viewBox: `0 0 ${MARK_PLACES} 4`,
        preserveAspectRatio: "none",
        "aria-hidden": "true",
      },
      shape("path", { d: [...all].join("") }),
      this.#currentMark,
    );
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const way = { n: 1, p: -1 }[event.key.toLowerCase()];
    if (!way || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.#jump(way);
  }

  /**
   * The caption is of a pass by the car that is followed. One that is showing stays to its end,
   * or until that car's next is nearer.
   * @param {Drive} followed
   * @param {number} timeS
   */
  show(followed, timeS) {
    this.#timeS = timeS;
    const isOn = (/** @type {Pass} */ pass) =>
      pass.passing === followed && timeS >= pass.timeS - BEFORE_S && timeS < pass.timeS + AFTER_S;
    const was = this.#current;
    if (was && isOn(was) && timeS <= was.timeS) return;
    const awayS = (/** @type {Pass} */ pass) => Math.abs(pass.timeS - timeS);
    this.#name(this.#passes.filter(isOn).sort((a, b) => awayS(a) - awayS(b))[0]);
  }

  /**
   * From the pass in the caption, so that those at the same time are each reached. It goes round.
   * @param {number} way 1 or −1
   */
  #jump(way) {
    const passes = this.#passes;
    const gone = passes.filter((pass) => pass.timeS < this.#timeS).length;
    const index = this.#current ? passes.indexOf(this.#current) + way : gone - Number(way < 0);
    const pass = passes[(index + passes.length) % passes.length];
    this.#go(pass.passing, Math.max(pass.timeS - BEFORE_S, 0));
    this.#name(pass);
  }

  /** @param {Pass | undefined} pass */
  #name(pass) {
    if (pass === this.#current) return;
    this.#current = pass;
    this.#currentMark.setAttribute("d", pass ? this.#markOf(pass) : "");
    if (!pass) return this.caption.replaceChildren();
    const [passing, passed] = [pass.passing, pass.passed].map((drive) =>
      element("b", {}, swatch(drive.colour), drive.label),
    );
    const count = `Pass ${number(this.#passes.indexOf(pass) + 1)} of ${number(this.#passes.length)}`;
    this.caption.replaceChildren(passing, " passes ", passed, element("small", {}, count));
  }

  /** @param {Pass} pass */
  #markOf({ timeS }) {
    return `M${Math.round((MARK_PLACES * timeS) / this.#endS)} 0v1`;
  }
}
