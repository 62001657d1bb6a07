/** The page that `lapcraft race --replay` writes. */

import { carColour } from "./colours.js";
import { Drive } from "./drive.js";
import { clock, distance, number } from "./format.js";
import { extent } from "./maths.js";
import { Player } from "./player.js";
import { ranked, resultsCard } from "./results.js";
import { pageData, showPage } from "./shell.js";
import { loadScene } from "./track.js";

/** @import { ReplayData } from "./drive.js" */

const data = /** @type {ReplayData} */ (pageData());
const scene = await loadScene(data.scene);
const drives = await Promise.all(data.drives.map((drive, i) => Drive.load(drive, carColour(i))));
const [bestLapS] = extent(drives.flatMap((drive) => drive.lapsS));

showPage(
  "replay",
  scene.name,
  [
    [
      scene.closed ? "Best lap" : "Best time",
      Number.isFinite(bestLapS) ? clock(bestLapS, 3) : "none",
    ],
    [scene.closed ? "Circuit" : "Open road", distance(scene.lengthM)],
    ["Cars", number(drives.length)],
  ],
  new Player(scene, drives, ranked(drives)[0]).element,
  resultsCard(drives),
);
