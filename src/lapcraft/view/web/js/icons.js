/** Outlines for `icon()` of dom.js: each is filled, in a box of 16 by 16. */

export const LIVE_ICONS = {
  drive:
    "M8 1a7 7 0 1 0 0 14A7 7 0 0 0 8 1zm5.2 5.8H2.8a5.3 5.3 0 0 1 10.4 0zM2.8 9.2c2.4 0 4 1.6 4 4a5.3 5.3 0 0 1-4-4zm6.4 4c0-2.4 1.6-4 4-4a5.3 5.3 0 0 1-4 4z",
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  again: "M8 2.5V0L3.8 3.5 8 7V4.5a4 4 0 1 1-4 4H2a6 6 0 1 0 6-6z",
  follow:
    "M7 0v2.1A6 6 0 0 0 2.1 7H0v2h2.1A6 6 0 0 0 7 13.9V16h2v-2.1A6 6 0 0 0 13.9 9H16V7h-2.1A6 6 0 0 0 9 2.1V0zm1 3.8a4.2 4.2 0 1 1 0 8.4 4.2 4.2 0 0 1 0-8.4zM8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
};
