/** Keep: shelves of runs, drivers, tracks, logs and recipes, to open, download and add to. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { sentence } from "../../../../view/web/js/format.js";
import { Refused } from "../connection.js";
import { fileChooser, takeDrops } from "../file-input.js";
import { ICONS } from "../icons.js";
import { toast } from "../toast.js";
import { action, layout, note, section } from "../widgets.js";
import { details } from "./details.js";
import { deleted, fileActions } from "./file-actions.js";
import { Tile } from "./tile.js";
import { trainingNow } from "./training.js";

/** @import { App } from "../app.js" */
/** @import { Kind } from "../library.js" */
/** @import { Catalogue } from "../messages.js" */
/** @import { Room } from "./messages.js" */

/** @type {Record<Kind, string>} what each shelf says while it is empty */
const SHELVES = {
  runs: "No runs yet. Those of the Train view and of “lapcraft train” appear here.",
  drivers: "",
  tracks: "",
  logs: "No logs yet. Record one in the Drive view.",
  recipes: "",
};

/**
 * @param {Room} room
 * @param {App} app
 */
export function mount(room, app) {
  return new Keep(room, app).element;
}

class Keep {
  #room;
  #app;
  /** @type {Map<string, Tile>} by kind and name */
  #tiles = new Map();
  /** @type {Tile | null} */
  #chosen = null;
  #shown = "";
  /** @type {Tile | null} whose name is in the field, which a new card must not wipe */
  #named = null;
  #fileActions = element("div", { class: "keep-chosen" });
  #head = element("div", { class: "keep-chosen" });
  #details = element("div", { class: "keep-chosen" });
  #folder = element("code");
  #shelves = /** @type {Kind[]} */ (Object.keys(SHELVES)).map((kind) => {
    const [grid, empty] = [element("div", { class: "keep-grid" }), note(SHELVES[kind])];
    const title = element("h2", {}, sentence(kind));
    const whole = element("section", { "aria-label": sentence(kind) }, title, grid, empty);
    return { kind, grid, empty, whole };
  });

  /**
   * @param {Room} room
   * @param {App} app
   */
  constructor(room, app) {
    this.#room = room;
    this.#app = app;
    const chooser = fileChooser((files) => this.#upload(files));
    const top = element(
      "header",
      {},
      element("p", { class: "note" }, "Everything is saved as ordinary files in ", this.#folder),
      action("Add files", () => chooser.click(), { icon: ICONS.plus, title: "Or drop them here" }),
      chooser,
    );
    const shelves = element("div", { class: "keep" }, top, ...this.#shelves.map((s) => s.whole));
    const training = trainingNow(app, (run) => this.#choose(this.#tiles.get(`runs/${run}`), true));
    this.element = layout(
      shelves,
      deleted(room),
      this.#head,
      this.#fileActions,
      this.#details,
      training,
    );
    takeDrops(shelves, (files) => this.#upload(files));
    app.library.on((catalogue) => this.#showCatalogue(catalogue));
  }

  /** @param {Catalogue} catalogue */
  #showCatalogue(catalogue) {
    setText(this.#folder, catalogue.folder);
    const before = this.#tiles;
    this.#tiles = new Map();
    const hooks = {
      chosen: (/** @type {Tile} */ tile) => this.#choose(tile),
      loaded: () => this.#showDetails(),
    };
    for (const { kind, grid, empty } of this.#shelves) {
      const entries = catalogue[kind].toSorted((one, other) => +one.builtin - +other.builtin);
      entries.forEach((entry, at) => {
        const key = `${kind}/${entry.name}`;
        const tile = before.get(key) ?? new Tile(this.#room, kind, entry, hooks);
        tile.update(entry);
        this.#tiles.set(key, tile);
        // Moving a tile would take the keyboard's focus from it.
        if (grid.children[at] !== tile.element) grid.insertBefore(tile.element, grid.children[at]);
      });
      empty.hidden = entries.length > 0;
    }
    for (const [key, tile] of before) if (!this.#tiles.has(key)) tile.remove();
    const listed = [...this.#tiles.values()];
    this.#choose(listed.find((tile) => tile === this.#chosen) ?? listed[0]);
  }

  /**
   * @param {Tile | undefined} tile
   * @param {boolean} [reveal]
   */
  #choose(tile, reveal = false) {
    if (!tile) return;
    if (this.#chosen) this.#chosen.element.ariaPressed = "false";
    this.#chosen = tile;
    tile.element.ariaPressed = "true";
    if (reveal) tile.element.scrollIntoView({ block: "center" });
    tile.load();
    this.#showDetails();
    if (tile !== this.#named) this.#showFileActions((this.#named = tile));
  }

  /** @param {Tile} tile */
  #showFileActions(tile) {
    const { kind, entry } = tile;
    const runsDriver = kind === "drivers" && this.#tiles.has(`runs/${entry.name}`);
    const renamed = (/** @type {string} */ name) =>
      this.#choose(this.#tiles.get(`${kind}/${name}`), true);
    const own = !entry.builtin && !runsDriver;
    this.#fileActions.replaceChildren(...(own ? [fileActions(this.#room, tile, renamed)] : []));
  }

  #showDetails() {
    const tile = this.#chosen;
    const now = JSON.stringify([tile?.kind, tile?.entry.name, tile?.card]);
    if (now === this.#shown) return;
    this.#shown = now;
    const [head, ...rest] = tile?.card
      ? details(tile, tile.card, this.#app)
      : [section(tile?.entry.label ?? "", note("Reading it…"))];
    this.#head.replaceChildren(head);
    this.#details.replaceChildren(...rest);
  }

  /** @param {File[]} files one that is refused does not stop the others */
  async #upload(files) {
    const uploads = [];
    for (const file of files) {
      try {
        uploads.push(await this.#app.library.upload(file));
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
      }
    }
    // They are read only now, since a map or a recipe needs the files that came with it.
    for (const { kind, name } of await this.#room.ask("admit", { uploads })) {
      toast(`Added ${name}.`);
      this.#choose(this.#tiles.get(`${kind}/${name}`), true);
    }
  }
}
