/** Late answers: a delay for every rival, and a real web service as one of them. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { number } from "../../../../view/web/js/format.js";
import { ICONS } from "../icons.js";
import { action, note, row, section, slider, textField } from "../widgets.js";

/** @import { DriveLink } from "./view.js" */

/** @param {DriveLink} room */
export function latencySection(room) {
  const latency = slider({
    label: "Rivals' latency",
    min: 0,
    max: 0.5,
    step: 0.01,
    format: (seconds) => (seconds ? `${number(1000 * seconds)} ms` : "None"),
    input: (seconds) => room.stream("set_latency", { seconds }),
  });
  const url = textField({ label: "A service's URL", placeholder: "http://127.0.0.1:8000" });
  const connect = action(
    "Connect",
    async () => {
      await room.ask("add_service", { url: url.value });
      // Its query may hold a secret, and this may be on a projector.
      url.element.querySelector("input")?.blur();
      url.set("");
    },
    { icon: ICONS.plus },
  );
  url.element.addEventListener("keydown", ({ key }) => key === "Enter" && connect.click());
  const health = element("p", { class: "note services", hidden: "" });

  room.on("race", (race) => latency.set(race.latencyS));
  room.on("services", (services) => {
    const lines = services.map(({ car, answersPerS, fault }) => {
      const label = room.latest("race")?.rivals.find((rival) => rival.car === car)?.label;
      return fault
        ? `${label} has stopped, since ${fault}.`
        : `${label}: ${answersPerS} answers a second`;
    });
    health.hidden = !lines.length;
    setText(health, lines.join("\n"));
  });
  return section(
    "Over the web",
    latency,
    row(url, connect),
    health,
    note("Each late answer makes its car flash red."),
  );
}
