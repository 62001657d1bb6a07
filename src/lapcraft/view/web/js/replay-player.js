/** The replay as a whole: the picture, its controls, the list of cars and their lap times. */

import { Dashboard } from "./dashboard.js";
import { button, checkbox, element, groupName, radio, radioGroup, setText, swatch } from "./dom.js";
import { clock, distance, number } from "./format.js";
import { legend } from "./legend.js";
import { gapS, ranked } from "./order.js";
import { Playback } from "./playback.js";
import { PassTour } from "./replay-passes.js";
import { ReplayStage } from "./replay-stage.js";
import { card } from "./shell.js";
import { reducedMotion } from "./theme.js";

/** @import { Drive } from "./drive.js" */
/** @import { Scene } from "./track.js" */
/** @typedef {"showStates" | "showPaths" | "showAnswers" | "showRays"} Switch */

const HINT =
  "Drag to pan. Click the map, then scroll or pinch to zoom. " +
  "Keys on the map: Space plays, F switches the camera, arrows pan, + and − zoom, 0 resets.";
const PASS_HINT = " N and P go to the next and the previous pass.";

export class ReplayPlayer {
  #scene;
  #drives;
  #ordered;
  #stage;
  #playback;
  #rows;
  #tour;
  #dashboard = new Dashboard();
  #laps = element("div", { class: "laps", role: "group", "aria-label": "Lap times" });
  #notice = element(
    "p",
    { class: "notice", hidden: "" },
    "To keep this file small, it has no rays from here on.",
  );
  #viewGroup = groupName();
  #views = ["Follow", "Whole track"].map((name, index) => {
    const input = radio(this.#viewGroup, index === 0, () => this.#follow(index === 0));
    return { input, label: element("label", {}, input, name) };
  });

  /**
   * @param {Scene} scene
   * @param {Drive[]} drives
   * @param {Drive} selected the car to follow at first
   * @param {{title?: string, note?: string, ordered?: boolean}} [options] `ordered` lists the
   *   cars in their running order
   */
  constructor(scene, drives, selected, { title = "Replay", note = "", ordered = false } = {}) {
    this.#scene = scene;
    this.#drives = drives;
    this.#ordered = ordered;
    const stage = (this.#stage = new ReplayStage(scene, drives, selected, (drive) =>
      this.#select(drive),
    ));
    const endS = Math.max(...drives.map((drive) => drive.endS));
    const tour = (this.#tour = drives.some((drive) => drive.passes.length)
      ? new PassTour(drives, endS, (drive, timeS) => {
          this.#select(drive);
          this.#follow(true);
          this.#playback.seek(timeS);
        })
      : undefined);
    const playback = (this.#playback = new Playback(endS, () => this.#show(), tour));
    const carGroup = groupName();
    this.#rows = drives.map((drive) => {
      const input = radio(carGroup, drive === selected, () => this.#select(drive));
      const status = element("small");
      const name = element("span", {}, drive.label);
      const [place, gap] = ["place", "gap"].map((style) => element("b", { class: style }));
      return {
        drive,
        input,
        status,
        place,
        gap,
        label: element("label", {}, input, place, swatch(drive.colour), name, gap, status),
      };
    });
    this.element = this.#layOut(title, note);

    stage.canvas.element.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === " ") playback.toggle();
      else if (event.key.toLowerCase() === "f") this.#follow(!stage.following);
      else return;
      event.preventDefault();
    });
    this.element.addEventListener("keydown", (event) => tour?.press(event));
    new IntersectionObserver((entries) => {
      playback.held = !entries.at(-1)?.isIntersecting;
    }).observe(this.element);

    this.#select(selected);
    playback.seek(0);
    if (!reducedMotion.matches) playback.toggle();
  }

  /**
   * @param {string} title
   * @param {string} note
   */
  #layOut(title, note) {
    const [stage, drives] = [this.#stage, this.#drives];
    /** @type {[offered: boolean, name: string, key: Switch][]} */
    const switches = [
      [drives.some((drive) => drive.saysState), "States", "showStates"],
      [drives.some((drive) => drive.path), "Paths", "showPaths"],
      [drives.some((drive) => drive.arrivalsS.length), "Answers", "showAnswers"],
      [true, "Rays", "showRays"],
    ];
    const options = element(
      "div",
      { class: "options" },
      ...(note ? [note] : []),
      ...switches
        .filter(([offered]) => offered)
        .map(([, name, key]) =>
          checkbox(name, stage[key], (checked) => {
            stage[key] = checked;
            this.#show();
          }),
        ),
      radioGroup("Camera", "segments", this.#views),
    );
    const layers = [stage.canvas.element, this.#dashboard.element, stage.zoomButtons, this.#notice];
    if (this.#tour) layers.push(this.#tour.caption);
    return card(
      title,
      options,
      element(
        "div",
        { class: "player" },
        element("div", { class: "viewport" }, ...layers),
        element("div", {}, this.#playback.element, legend(this.#scene, drives)),
        element(
          "div",
          { class: "side" },
          element("h3", {}, this.#ordered ? "Running order" : "Cars"),
          radioGroup("Car to follow", "roster", this.#rows),
          element("h3", {}, "Lap times"),
          this.#laps,
          element("p", { class: "note hint" }, HINT, this.#tour ? PASS_HINT : ""),
        ),
      ),
    );
  }

  /** @param {Drive} drive */
  #select(drive) {
    this.#stage.selected = drive;
    for (const row of this.#rows) row.input.checked = row.drive === drive;
    const laps = drive.lapsS.map((lapS, lap) => {
      const best = lap === drive.bestLap && drive.lapsS.length > 1;
      const name = `Go to lap ${lap + 1}, ${clock(lapS, 3)}${best ? ", the best" : ""}`;
      const jump = button(name, element("span", {}, `Lap ${lap + 1}`), () =>
        this.#playback.seek(drive.lapStartsS[lap]),
      );
      jump.append(element("em", {}, best ? "best" : ""), element("b", {}, clock(lapS, 3)));
      return jump;
    });
    if (drive.ended !== "finished") {
      const name = `Go to the end: ${drive.outcome}`;
      laps.push(button(name, drive.outcome, () => this.#playback.seek(drive.endS)));
    }
    if (drive.bumps.length) {
      laps.push(button("Go to the next contact", "Next contact", () => this.#nextContact(drive)));
    }
    this.#laps.replaceChildren(...laps);
    this.#show();
  }

  /** @param {Drive} drive */
  #nextContact({ bumps }) {
    const next = bumps.find(({ timeS }) => timeS > this.#playback.timeS) ?? bumps[0];
    this.#playback.seek(next.timeS);
  }

  /** @param {boolean} following */
  #follow(following) {
    this.#views[following ? 0 : 1].input.checked = true;
    this.#stage.following = following;
    this.#dashboard.element.hidden = !following;
    this.#stage.camera.reset();
    this.#show();
  }

  #show() {
    const stage = this.#stage;
    const { timeS } = this.#playback;
    stage.timeS = timeS;
    stage.rate = this.#playback.rate;
    if (this.#ordered) this.#showOrder(timeS);
    stage.canvas.repaint();
    this.#tour?.show(stage.selected, timeS);

    const { lap, lapS } = stage.selected.lapAt(timeS);
    const lapName = this.#scene.closed ? `Lap ${lap + 1}` : "Time";
    this.#dashboard.show(stage.selected.stateAt(timeS), lapName, lapS);
    this.#notice.hidden = !stage.showRays || stage.selected.raysAt(timeS) !== null;
    for (const [index, jump] of [...this.#laps.children].entries()) {
      jump.classList.toggle("current", index === lap);
    }
    for (const { drive, status } of this.#rows) setText(status, this.#status(drive, timeS));
  }

  /**
   * The rows keep their places in the document, so that the keyboard's focus is not disturbed.
   * @param {number} timeS
   */
  #showOrder(timeS) {
    const order = (this.#stage.order = ranked(this.#drives, timeS));
    for (const { drive, label, place, gap } of this.#rows) {
      const ahead = order.indexOf(drive);
      const behindS = ahead ? gapS(drive, order[0], timeS) : null;
      label.style.order = `${ahead}`;
      setText(place, `${ahead + 1}`);
      setText(gap, behindS === null ? "" : `+${number(behindS, 1)} s`);
    }
  }

  /**
   * @param {Drive} drive
   * @param {number} timeS
   */
  #status(drive, timeS) {
    const { progressM, contacts } = drive.stateAt(timeS);
    const bumps =
      drive.bounces && contacts ? ` · ${contacts} contact${contacts > 1 ? "s" : ""}` : "";
    if (timeS >= drive.endS) return drive.outcome + bumps;
    const driven = distance(Math.max(progressM, 0)) + bumps;
    return this.#scene.closed ? `Lap ${drive.lapAt(timeS).lap + 1} · ${driven}` : driven;
  }
}
