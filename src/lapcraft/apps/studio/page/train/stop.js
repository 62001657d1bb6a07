/** The generation at which training waits, so that runs can be compared there. */

import { setText } from "../../../../view/web/js/dom.js";
import { number } from "../../../../view/web/js/format.js";
import { toast } from "../toast.js";
import { note, textField } from "../widgets.js";

/** @import { Room } from "./messages.js" */

/** @param {Room} room */
export function stopAt(room) {
  const field = textField({
    label: "Stop at generation",
    placeholder: "Never",
    change: (text) => {
      const generation = text.trim() ? Number(text) : null;
      if (generation === null || (Number.isInteger(generation) && generation > 0)) {
        return room.ask("stop_at", { generation }).finally(show);
      }
      toast("Type a whole number above 0, such as 30, or nothing for no stop.", "problem");
      return setTimeout(show);
    },
  });
  field.element.querySelector("input")?.setAttribute("inputmode", "numeric");
  const status = note("");
  status.role = "status";
  const show = () => {
    const [stop, generation] = [room.latest("stop"), room.latest("progress")?.generation ?? 0];
    field.set(`${stop ?? ""}`);
    status.hidden = !stop || generation < stop;
    const words = `Stopped at generation ${number(generation)}. Raise the number to go on.`;
    if (!status.hidden) setText(status, words);
  };
  room.on("stop", show);
  room.on("progress", show);
  show();
  return { field, status };
}
