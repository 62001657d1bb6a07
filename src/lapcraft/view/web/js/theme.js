/** Light and dark. `css/tokens.css` holds the colours of both; canvases read them from there. */

import { button, icon } from "./dom.js";

/** For the lines of a chart, in order. */
export const SERIES_COLOURS = /** @type {const} */ ([
  "first",
  "second",
  "third",
  "fourth",
  "fifth",
  "sixth",
  "seventh",
  "eighth",
]);

const NAMES = /** @type {const} */ ([
  "text",
  "muted",
  "line",
  "card",
  "ground",
  "grid",
  "grass",
  "mown",
  "verge",
  "tree",
  "leaf",
  "road",
  "wall",
  ...SERIES_COLOURS,
]);

/** @typedef {Record<typeof NAMES[number], string>} Palette */

const HALF_MOON = "M8 1a7 7 0 1 0 0 14A7 7 0 0 0 8 1zm0 1.5v11a5.5 5.5 0 0 1 0-11z";

const root = document.documentElement;
const systemDark = matchMedia("(prefers-color-scheme: dark)");
export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const changes = new EventTarget();

/** The colours in use. Its fields change with the theme. */
export const palette = /** @type {Palette} */ ({});

/** @param {boolean} dark */
function setTheme(dark) {
  root.dataset.theme = dark ? "dark" : "light";
  const style = getComputedStyle(root);
  for (const name of NAMES) palette[name] = style.getPropertyValue(`--${name}`).trim();
  changes.dispatchEvent(new Event("change"));
}

/** @param {() => void} listener */
export function onThemeChange(listener) {
  changes.addEventListener("change", listener);
}

/** @param {Storage} [memory] where the choice is kept through a reload */
export function themeButton(memory) {
  const chosen = memory?.getItem("theme");
  if (chosen) setTheme(chosen === "dark");
  const swap = () => {
    const dark = root.dataset.theme !== "dark";
    setTheme(dark);
    memory?.setItem("theme", dark ? "dark" : "light");
  };
  return button("Switch between light and dark", icon(HALF_MOON), swap);
}

setTheme(systemDark.matches);
systemDark.addEventListener("change", () => setTheme(systemDark.matches));
