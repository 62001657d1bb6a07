/** Taking a driver to another view, and the list that shows where a view's cars are. */

import { ICONS } from "./icons.js";
import { action } from "./widgets.js";

/** @import { App } from "./app.js" */
/** @import { RoomLink } from "./room-link.js" */

/** No name in the library is empty. */
const UNLISTED = "";

/**
 * A button that takes a driver, with its track and boxes, to a view, and then shows that view.
 * @param {App} app
 * @param {RoomLink} from
 * @param {"drive" | "meddle"} to
 * @param {{label: string, driver?: string, title?: string}} options
 *   with no `driver`, it is the room's own
 */
export function sendButton(app, from, to, { label, driver, ...look }) {
  const send = async () => {
    await from.ask("send", { to, driver });
    app.go(to);
  };
  return action(label, send, { icon: ICONS[to], ...look });
}

/**
 * The library's tracks, and the room's own if that came with a driver.
 * @param {App} app
 * @param {RoomLink} room
 * @param {(track: string) => Promise<unknown>} choose
 */
export function trackPicker(app, room, choose) {
  const show = () => {
    const place = room.latest("place");
    if (place) picker.set(place.track ?? UNLISTED, `${place.label} (the driver's)`);
  };
  const picker = app.library.picker("tracks", {
    label: "Track",
    change: (track) => track && choose(track).finally(show),
  });
  room.on("place", show);
  return picker;
}
