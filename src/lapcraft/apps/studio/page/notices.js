/** What covers a view while it cannot be used, and the note that slow work is going on. */

import { element, setText } from "../../../view/web/js/dom.js";

/** @import { Compiling } from "./messages.js" */

export class Notices {
  #title = element("h2");
  #words = element("p");
  #detail = element("p", { "aria-live": "off" });
  #veil = element(
    "div",
    { class: "veil", role: "status", hidden: "" },
    element("div", { class: "oval" }, element("i")),
    this.#title,
    this.#words,
    this.#detail,
  );
  #busy = element("p", { class: "busy", role: "status", hidden: "" });
  elements = [this.#busy, this.#veil];

  /**
   * @param {object} now
   * @param {string | null} now.lost why the connection closed, which may be empty; null if it is up
   * @param {Compiling | null} now.compiling
   * @param {boolean} now.empty whether the view has nothing to show yet
   * @param {string[]} now.busy
   */
  show({ lost, compiling, empty, busy }) {
    const dead = lost !== null;
    const covered = dead || (compiling !== null && empty);
    this.#veil.hidden = !covered;
    this.#veil.classList.toggle("dead", dead);
    const part = compiling && `Compiling ${compiling.part}`;
    const done = compiling?.done.map((each) => `✓ Compiled ${each}\n`) ?? [];
    const [title, words, detail] = dead
      ? [
          "The studio is not answering",
          lost || "If it has stopped, start it again with “lapcraft studio”.",
          "This page keeps trying. A studio that starts again has a new address.",
        ]
      : [
          "Warming up the engine",
          "It is being compiled for this machine, which takes about half a minute, just once.",
          compiling ? `${done.join("")}${part}… ${compiling.seconds} s` : "",
        ];
    setText(this.#title, title);
    setText(this.#words, words);
    setText(this.#detail, detail);

    const work = part ? `${part}, just this once` : busy.at(-1);
    this.#busy.hidden = covered || !work;
    setText(this.#busy, work ?? "");
  }
}
