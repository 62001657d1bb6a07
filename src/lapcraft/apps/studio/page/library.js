/** What the studio has on offer, and files going in and out of its working folder. */

import { element } from "../../../view/web/js/dom.js";
import { Refused } from "./connection.js";
import { toast } from "./toast.js";
import { select } from "./widgets.js";

/** @import { Catalogue, Entry, Room, Uploaded } from "./messages.js" */
/** @import { Choice } from "./widgets.js" */
/** @typedef {NonNullable<Uploaded["kind"]>} Kind */

export class Library {
  #studio;

  /** @param {Room} studio */
  constructor(studio) {
    this.#studio = studio;
  }

  /** @param {(catalogue: Catalogue) => void} listener called now if it is known, and on changes */
  on(listener) {
    this.#studio.on("library", listener);
  }

  /**
   * @param {Kind} kind
   * @returns {Entry[]}
   */
  entries(kind) {
    return this.#studio.latest("library")?.[kind] ?? [];
  }

  /**
   * A `select` of names that keeps itself up to date.
   * @param {Kind} kind
   * @param {Parameters<typeof select>[0]} options its `choices` come before the library's
   */
  picker(kind, options) {
    const control = select(options);
    this.on((catalogue) => {
      const own = catalogue[kind].map(({ name, label }) => /** @type {Choice} */ ([name, label]));
      control.offer([...(options.choices ?? []), ...own]);
    });
    return control;
  }

  /** @param {string} name of a file in the working folder */
  urlOf(name) {
    return `/files/${name.split("/").map(encodeURIComponent).join("/")}`;
  }

  /** @param {string} name of a file in the working folder */
  download(name) {
    element("a", { href: this.urlOf(name), download: "" }).click();
  }

  /**
   * It fails as `RoomLink.ask` does.
   * @param {File} file
   * @returns {Promise<Uploaded>}
   */
  async upload(file) {
    const url = `/files?name=${encodeURIComponent(file.name)}`;
    const answer = await fetch(url, { method: "POST", body: file })
      .then((response) => response.json())
      .catch(() => ({}));
    if (answer.name) return answer;
    const problem = answer.error?.message ?? `${file.name} could not be sent to the studio.`;
    toast(problem, "problem");
    throw new Refused(problem);
  }
}
