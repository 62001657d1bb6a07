/** The key to the town's picture, with how many vehicles are in each state. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { PATH } from "../../../../view/web/js/path.js";
import { STATES, stateChip } from "../../../../view/web/js/states.js";

/** @import { LiveStage } from "../live/stage.js" */

/** @param {LiveStage} stage */
export function legend(stage) {
  const rows = STATES.flatMap((doing, state) => {
    if (!doing) return [];
    const [chip, count] = [stateChip(doing), element("b")];
    chip.append(count);
    return [{ state, chip, count }];
  });
  stage.onFrame(() => {
    for (const { state, count } of rows) {
      setText(count, `${stage.cars.filter((car) => car.state === state).length}`);
    }
  });
  const path = element("i", { class: "line" });
  path.style.color = PATH;
  return element(
    "div",
    { class: "legend census", role: "group", "aria-label": "Legend" },
    ...rows.map(({ chip }) => chip),
    element("span", {}, element("i", { class: "ray" }), "Rays"),
    element("span", {}, path, "Path"),
  );
}
