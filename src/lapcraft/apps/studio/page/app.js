/** The shell: a tab for each room, whose view is loaded when it is first opened. */

import { element, icon } from "../../../view/web/js/dom.js";
import { sentence } from "../../../view/web/js/format.js";
import { themeButton } from "../../../view/web/js/theme.js";
import { Connection } from "./connection.js";
import { ICONS } from "./icons.js";
import { Library } from "./library.js";
import { Notices } from "./notices.js";

/**
 * What a view's `mount(room, app)` returns, if not just its element.
 * @typedef {{element: HTMLElement, shown?: () => void, hidden?: () => void}} View
 */

const ROOMS = /** @type {const} */ (["train", "meddle", "drive", "tracks", "traffic", "keep"]);

export class App {
  /** The name of the room in view. */
  current = "";
  /** @type {string | null} */
  #lost = null;
  #notices = new Notices();
  #connection = new Connection((connected, reason) => {
    this.#lost = connected ? null : reason;
    this.#showNotices();
  });
  library = new Library(this.room("studio"));
  #tabs = new Map(ROOMS.map((name) => [String(name), this.#tab(name)]));
  /** @type {Map<string, Promise<View>>} */
  #views = new Map();

  constructor() {
    const parts = [...this.#tabs.values()];
    const tabs = element("nav", { class: "tabs", role: "tablist" }, ...parts.map(({ tab }) => tab));
    tabs.addEventListener("keydown", (event) => this.#stepTabs(event));
    const logo = element("img", { src: "/view/web/icon.svg", alt: "" });
    const title = element("h1", {}, logo, element("span", {}, "Lapcraft"));
    document.body.prepend(
      element("header", { class: "top" }, title, tabs, themeButton(sessionStorage)),
      element("main", {}, ...parts.map(({ panel }) => panel), ...this.#notices.elements),
    );
    this.room("studio").on("compiling", () => this.#showNotices());
    for (const name of ROOMS) {
      for (const topic of ["busy", "scene"]) this.room(name).on(topic, () => this.#showNotices());
    }
    addEventListener("hashchange", () => this.#show(location.hash.slice(1)));
    document.addEventListener("visibilitychange", () => this.#look());
    this.#show(location.hash.slice(1));
  }

  /** @param {string} name */
  room(name) {
    return this.#connection.room(name);
  }

  /** @param {string} name of the room to show */
  go(name) {
    if (name !== this.current) history.pushState(null, "", `#${name}`);
    this.#show(name);
  }

  /** @param {string} wanted */
  #show(wanted) {
    const [before, name] = [this.current, this.#tabs.has(wanted) ? wanted : ROOMS[0]];
    if (name === before) return;
    this.current = name;
    document.title = `${sentence(name)} · Lapcraft studio`;
    for (const [each, { tab, panel }] of this.#tabs) {
      tab.ariaSelected = `${each === name}`;
      tab.tabIndex = each === name ? 0 : -1;
      panel.hidden = each !== name;
      if (each === name && !this.#views.has(name)) this.#views.set(name, this.#mount(name, panel));
    }
    this.#look();
    this.#showNotices();
    this.#views.get(before)?.then((view) => view.hidden?.());
    this.#views.get(name)?.then((view) => this.current === name && view.shown?.());
  }

  #look() {
    this.#connection.look(document.hidden ? null : this.current);
  }

  /**
   * @param {string} name
   * @param {HTMLElement} panel
   * @returns {Promise<View>}
   */
  async #mount(name, panel) {
    const { href } = new URL(`./${name}/${name}.css`, import.meta.url);
    const sheet = element("link", { rel: "stylesheet", href });
    const styled = new Promise((resolve) => (sheet.onload = sheet.onerror = resolve));
    document.head.append(sheet);
    try {
      const [{ mount }] = await Promise.all([import(`./${name}/view.js`), styled]);
      const made = await mount(this.room(name), this);
      const view = made instanceof HTMLElement ? { element: made } : made;
      panel.append(view.element);
      this.#showNotices();
      return view;
    } catch (error) {
      reportError(error);
      const words = element("p", { class: "veil" }, "This view did not load. Reload the page.");
      panel.append(words);
      return { element: words };
    }
  }

  #showNotices() {
    const room = this.room(this.current);
    for (const { panel } of this.#tabs.values()) panel.inert = this.#lost !== null;
    this.#notices.show({
      lost: this.#lost,
      compiling: this.room("studio").latest("compiling") ?? null,
      empty: !room.latest("scene") && Boolean(document.querySelector(`#room-${room.name} .live`)),
      busy: room.latest("busy") ?? [],
    });
  }

  /** @param {typeof ROOMS[number]} name */
  #tab(name) {
    const label = sentence(name);
    const tab = element(
      "button",
      { type: "button", role: "tab", "aria-controls": `room-${name}` },
      icon(ICONS[name]),
      element("span", {}, label),
    );
    tab.addEventListener("click", ({ detail }) => {
      this.go(name);
      // After a click the arrow keys are the view's, to drive with.
      if (detail) tab.blur();
    });
    const attributes = { id: `room-${name}`, class: "room", role: "tabpanel", "aria-label": label };
    return { tab, panel: element("div", attributes) };
  }

  /** @param {KeyboardEvent} event */
  #stepTabs(event) {
    const at = ROOMS.findIndex((name) => name === this.current);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    this.go(ROOMS[(to + ROOMS.length) % ROOMS.length]);
    this.#tabs.get(this.current)?.tab.focus();
  }
}
