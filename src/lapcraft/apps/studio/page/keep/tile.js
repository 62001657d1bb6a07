/** One thing on a shelf. Its card is asked for when it comes into view, and when its file changes. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { drawn } from "./picture.js";

/** @import { Kind } from "../library.js" */
/** @import { Entry } from "../messages.js" */
/** @import { Card, Room } from "./messages.js" */

/** @type {WeakMap<Element, Tile>} */
const tiles = new WeakMap();
const sight = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) if (isIntersecting) tiles.get(target)?.load();
});

export class Tile {
  /** @type {Card | null} */
  card = null;
  #room;
  #loaded;
  #fresh = false;
  #caption = element("span", { class: "note" }, "\u00a0");

  /**
   * @param {Room} room
   * @param {Kind} kind
   * @param {Entry} entry
   * @param {{chosen: (tile: Tile) => void, loaded: (tile: Tile) => void}} hooks
   */
  constructor(room, kind, entry, { chosen, loaded }) {
    this.#room = room;
    this.#loaded = loaded;
    this.kind = kind;
    this.entry = entry;
    this.element = element(
      "button",
      { type: "button", class: "keep-tile", "aria-pressed": "false", "aria-label": entry.label },
      drawn(),
      element("strong", {}, entry.label),
      this.#caption,
    );
    this.element.addEventListener("click", () => chosen(this));
    tiles.set(this.element, this);
    sight.observe(this.element);
  }

  /** @param {Entry} entry */
  update(entry) {
    if (entry.modified !== this.entry.modified) this.#fresh = false;
    this.entry = entry;
    if (this.#fresh) return;
    sight.unobserve(this.element);
    sight.observe(this.element);
  }

  async load() {
    if (this.#fresh) return;
    this.#fresh = true;
    try {
      this.card = await this.#room.ask("card", { kind: this.kind, name: this.entry.name });
    } catch (error) {
      this.#fresh = false;
      throw error;
    }
    this.element.firstChild?.replaceWith(drawn(this.card.picture));
    this.element.classList.toggle("keep-broken", this.card.problem !== null);
    setText(this.#caption, this.card.problem ? "⚠ Cannot be read" : this.card.caption);
    this.#loaded(this);
  }

  remove() {
    sight.unobserve(this.element);
    this.element.remove();
  }
}
