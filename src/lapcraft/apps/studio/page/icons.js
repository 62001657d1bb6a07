/** Outlines for `icon()` of view/web/js/dom.js: each is filled, in a box of 16 by 16. */

import { LIVE_ICONS } from "../../../view/web/js/icons.js";

export const ICONS = {
  ...LIVE_ICONS,
  train:
    "M1 1h1.6v12.4H15V15H1zM4 10.5l3.2-4 2.4 2L12.2 5 11 4l4-1.5-.3 4.4L13.5 6l-3.6 4.8-2.4-2-2.2 2.7z",
  meddle: "M1 3h7V1.5h3V3h4v1.6h-4v1.5H8V4.6H1zM1 11h3V9.5h3V11h8v1.6H7v1.5H4v-1.5H1z",
  tracks: "M11.5 1L15 4.5l-1.8 1.8-3.5-3.5zM8.7 3.8l3.5 3.5L5 14.5 1 15l.5-4z",
  traffic:
    "M6 .5a2 2 0 0 0-2 2v11a2 2 0 0 0 2 2h4a2 2 0 0 0 2-2v-11a2 2 0 0 0-2-2zM8 2a1.6 1.6 0 1 1 0 3.2A1.6 1.6 0 0 1 8 2zm0 4.4a1.6 1.6 0 1 1 0 3.2 1.6 1.6 0 0 1 0-3.2zm0 4.4A1.6 1.6 0 1 1 8 14a1.6 1.6 0 0 1 0-3.2z",
  keep: "M1 3.5A1.5 1.5 0 0 1 2.5 2H6l1.5 2h6A1.5 1.5 0 0 1 15 5.5v7a1.5 1.5 0 0 1-1.5 1.5h-11A1.5 1.5 0 0 1 1 12.5z",
  step: "M2 2.5L10 8l-8 5.5zM11 2.5h2.5v11H11z",
  plus: "M7 3h2v4h4v2H9v4H7V9H3V7h4z",
  close:
    "M4.2 2.8L8 6.6l3.8-3.8 1.4 1.4L9.4 8l3.8 3.8-1.4 1.4L8 9.4l-3.8 3.8-1.4-1.4L6.6 8 2.8 4.2z",
  download: "M7 1h2v6h3l-4 4.5L4 7h3zM2 13h12v2H2z",
  copy: "M5 1h9v10H5zM2 4h1.6v8.4H11V14H2z",
};
