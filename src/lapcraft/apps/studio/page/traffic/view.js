/** The Traffic view: the town's vehicles in their state colours, and their characters to change. */

import { setText } from "../../../../view/web/js/dom.js";
import { number, sentence } from "../../../../view/web/js/format.js";
import { addDragging } from "../dragging/tools.js";
import { ICONS } from "../icons.js";
import { LiveStage } from "../live/stage.js";
import { addPathNodes } from "../meddle/handles.js";
import { driverSliders } from "../meddle/sliders.js";
import { Readings } from "../meddle/readings.js";
import { onFocus, saveButton, undoButton } from "../meddle/tuning.js";
import { tiles } from "../../../../view/web/js/tiles.js";
import { action, layout, note, row, section, select, slider, toggle } from "../widgets.js";
import { Headway } from "./headway.js";
import { legend } from "./legend.js";

/** @import { Room } from "./messages.js" */

const FASTEST = 16;
const EVERY_VEHICLE = "all";

/** @param {Room} room */
export function mount(room) {
  const show = { marks: false, names: false };
  const stage = new LiveStage(room, { follow: false, fastest: FASTEST, show });
  const readings = new Readings();
  addPathNodes(stage, addDragging(stage), room);
  stage.hud.append(legend(stage));
  onFocus(stage, ({ rays }) => readings.show(rays));

  const shows = (/** @type {string} */ label, /** @type {keyof typeof stage.show} */ part) =>
    toggle({
      label,
      value: stage.show[part],
      change(on) {
        stage.show[part] = on;
        stage.repaint();
      },
    });
  return layout(
    stage,
    townSection(room, stage),
    characterSection(room, stage),
    section(
      "Show",
      shows("State colours", "states"),
      shows("Rays", "rays"),
      shows("Paths", "paths"),
      shows("Names", "names"),
    ),
    readings,
  );
}

/**
 * @param {Room} room
 * @param {LiveStage} stage
 */
function townSection(room, stage) {
  const figures = tiles({ speed: "Mean speed", moving: "Moving", contacts: "Bumps" });
  const headway = new Headway();
  stage.onFrame(({ timeS }) => {
    const { cars } = stage;
    const total = (/** @type {(car: typeof cars[0]) => number} */ of) =>
      cars.reduce((sum, car) => sum + of(car), 0);
    figures.set({
      speed: `${number((3.6 * total((car) => Math.abs(car.speedMps))) / cars.length)} km/h`,
      moving: `${headway.count(cars, timeS)} of ${cars.length}`,
      contacts: number(total((car) => car.contacts)),
    });
  });

  const controls = row();
  /** @type {ReturnType<typeof slider> | undefined} */
  let count;
  const populate = (/** @type {number} */ vehicles, seedsOn = 0) =>
    room.ask("populate", { vehicles, seed: (room.latest("town")?.seed ?? 0) + seedsOn });
  room.on("town", ({ vehicles, mostVehicles }) => {
    if (!count) {
      const made = slider({
        label: "Vehicles",
        min: 1,
        max: mostVehicles,
        step: 1,
        change: populate,
      });
      const scatter = action("Scatter", () => populate(made.value, 1), { icon: ICONS.again });
      controls.append(made.element, scatter);
      count = made;
    }
    count.set(vehicles);
  });
  return section("The town", figures, controls);
}

/**
 * @param {Room} room
 * @param {LiveStage} stage
 */
function characterSection(room, stage) {
  const who = select({
    label: "Change",
    change: (car) => stage.select(stage.cars[Number(car)] ?? null),
  });
  room.on("cars", ({ cars }) => {
    who.offer([
      [EVERY_VEHICLE, "Every vehicle"],
      ...cars.map(({ label }, car) => /** @type {[string, string]} */ ([`${car}`, label])),
    ]);
  });
  room.on("clock", ({ selected }) => who.set(`${selected ?? EVERY_VEHICLE}`));

  const characters = row();
  characters.classList.add("characters");
  const help = note("");
  room.on("town", (town) => {
    const buttons = town.characters.map((name) =>
      action(sentence(name), () => room.ask("character", { name })),
    );
    if (!characters.childElementCount) characters.append(...buttons);
  });
  room.on("driver", ({ car }) => {
    setText(
      help,
      car === null
        ? "The sliders start from the first vehicle's values. Click a vehicle to change it alone."
        : "Drag a large blue node to move its path, or drag the vehicle itself.",
    );
  });
  const buttons = row(undoButton(room), saveButton(room));
  return section("Character", who, characters, driverSliders(room), help, buttons);
}
