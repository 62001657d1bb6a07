/** The chosen thing: its facts, the rooms that it can go to, its downloads and its commands. */

import { element, icon } from "../../../../view/web/js/dom.js";
import { sendButton } from "../handover.js";
import { ICONS } from "../icons.js";
import { command } from "../readouts.js";
import { toast } from "../toast.js";
import { action, note, row, section } from "../widgets.js";

/** @import { App } from "../app.js" */
/** @import { Room as DriveRoom } from "../drive/messages.js" */
/** @import { Room as TracksRoom } from "../tracks/messages.js" */
/** @import { Room as TrainRoom } from "../train/messages.js" */
/** @import { Card } from "./messages.js" */
/** @import { Tile } from "./tile.js" */

const SAVING_MS = 60000;

/**
 * @param {Tile} tile
 * @param {Card} card
 * @param {App} app
 */
export function details(tile, card, app) {
  const { label, summary, modified } = tile.entry;
  const saved = modified === null ? {} : { Saved: moment(modified) };
  const facts = Object.entries({ ...card.facts, ...saved }).flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, `${value}`),
  ]);
  const downloads = Object.entries(card.downloads).map(([words, href]) =>
    link(words, ICONS.download, { href, download: "", "aria-label": `Download: ${words}` }),
  );
  const exports = Object.entries(card.exports).map(([words, url]) =>
    action(words, () => save(url), { icon: ICONS.download }),
  );
  const commands = Object.entries(card.commands).map(([words, line]) =>
    element("div", { class: "field" }, element("span", {}, words), command(line).element),
  );
  const head = element(
    "section",
    { class: "section keep-details", "aria-label": "Chosen" },
    element("h3", {}, label),
    ...(summary ? [note(summary)] : []),
    ...(card.problem ? [element("p", { class: "keep-problem", role: "alert" }, card.problem)] : []),
    element("dl", {}, ...facts),
    row(...uses(tile, card, app)),
  );
  return [
    head,
    ...(downloads.length ? [section("Download", row(...downloads))] : []),
    ...(exports.length ? [section("Download the driver as", exportRow(exports))] : []),
    ...(commands.length ? [section("On the command line", ...commands)] : []),
  ];
}

/**
 * @param {Tile} tile
 * @param {Card} card
 * @param {App} app
 */
function uses({ kind, entry: { name } }, card, app) {
  /** @type {[TrainRoom, DriveRoom, TracksRoom]} */
  const [train, drive, tracks] = [app.room("train"), app.room("drive"), app.room("tracks")];
  const sound = card.problem ? null : kind;
  const edit = card.problem ? "Correct" : "Edit";
  /** @type {[boolean, string, keyof typeof ICONS, () => Promise<unknown>][]} */
  const ways = [
    [sound === "runs", "Open", "train", () => train.ask("open", { run: name })],
    [sound === "recipes", "Train", "train", () => train.ask("start", { recipe: name })],
    [sound === "tracks", "Train", "train", () => train.ask("start", { track: name })],
    [sound === "tracks", "Drive", "drive", () => drive.ask("set_track", { track: name })],
    [kind === "tracks", edit, "tracks", () => tracks.ask("edit", { track: name })],
  ];
  /** @type {HTMLElement[]} */
  const buttons = ways
    .filter(([offered]) => offered)
    .map(([, words, room, send]) => {
      const pressed = async () => {
        await send();
        app.go(room);
      };
      return action(words, pressed, { icon: ICONS[room] });
    });
  if (card.drives) {
    buttons.push(
      sendButton(app, app.room("keep"), "drive", { label: "Race", driver: name }),
      sendButton(app, app.room("keep"), "meddle", { label: "Meddle", driver: name }),
    );
  }
  buttons[0]?.classList.add("main");
  if (!card.report) return buttons;
  return [...buttons, link("Report", "", { href: card.report, target: "_blank", rel: "noopener" })];
}

/**
 * @param {string} words
 * @param {string} outline
 * @param {Record<string, string>} attributes
 */
function link(words, outline, attributes) {
  const face = outline ? [icon(outline), words] : [words];
  return element("a", { class: "action keep-link", ...attributes }, ...face);
}

/** @param {HTMLElement[]} buttons */
function exportRow(buttons) {
  return element("div", { class: "keep-exports" }, ...buttons);
}

/**
 * A plain link would hide the reason for a refusal.
 * @param {string} url
 */
async function save(url) {
  const response = await fetch(url).catch(() => null);
  if (!response?.ok) {
    const answer = await response?.json().catch(() => null);
    toast(answer?.error?.message ?? "The studio did not answer.", "problem");
    return;
  }
  const name = response.headers.get("content-disposition")?.split("''")[1] ?? "";
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

/** @param {number} seconds since 1970 */
function moment(seconds) {
  return new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
