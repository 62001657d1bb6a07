/** A run folder's `report.html`. */

import { carColour } from "./colours.js";
import { loadReplay } from "./drive.js";
import { figureCard } from "./figures.js";
import { lapCard } from "./lap-card.js";
import { learningCard } from "./learning.js";
import { ReplayPlayer } from "./replay-player.js";
import { pageData, showPage } from "./shell.js";

/** @import { ReplayData } from "./drive.js" */
/** @import { FigureData } from "./figures.js" */
/** @import { History } from "./learning.js" */

/** @typedef {{history: History, facts: [string, string][], figures: FigureData[]}} RunData */

const data = /** @type {ReplayData & RunData} */ (pageData());
// The saved driver comes last, and takes the first colour.
const last = data.drives.length - 1;
const { scene, drives } = await loadReplay(data, (index) => carColour(last - index));

showPage(
  "training report",
  scene.name,
  data.facts,
  new ReplayPlayer(scene, drives, drives[last]).element,
  lapCard(scene, drives[last]),
  learningCard(data.history),
  ...(await Promise.all(data.figures.map(figureCard))),
);
