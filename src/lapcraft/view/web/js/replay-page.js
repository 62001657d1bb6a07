/** The page that `lapcraft race --replay` writes. */

import { loadReplay } from "./drive.js";
import { clock, distance, number } from "./format.js";
import { extent } from "./maths.js";
import { ranked } from "./order.js";
import { ReplayPlayer } from "./replay-player.js";
import { resultsCard } from "./results.js";
import { pageData, showPage } from "./shell.js";

/** @import { ReplayData } from "./drive.js" */

const { scene, drives } = await loadReplay(/** @type {ReplayData} */ (pageData()));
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
  new ReplayPlayer(scene, drives, ranked(drives)[0], { ordered: drives.length > 1 }).element,
  resultsCard(drives),
);
