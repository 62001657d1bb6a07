/** A run folder's `report.html`. */

import { carColour } from "./colours.js";
import { Drive } from "./drive.js";
import { lapCard } from "./lap.js";
import { learningCard } from "./learning.js";
import { Player } from "./player.js";
import { pageData, showPage } from "./shell.js";
import { loadScene } from "./track.js";

/** @import { ReplayData } from "./drive.js" */
/** @import { History } from "./learning.js" */

const data = /** @type {ReplayData & {history: History, facts: [string, string][]}} */ (pageData());
const scene = await loadScene(data.scene);
// The saved driver comes last, and takes the first colour.
const last = data.drives.length - 1;
const drives = await Promise.all(
  data.drives.map((drive, i) => Drive.load(drive, carColour(last - i))),
);

showPage(
  "training report",
  scene.name,
  data.facts,
  new Player(scene, drives, drives[last]).element,
  lapCard(scene, drives[last]),
  learningCard(data.history),
);
