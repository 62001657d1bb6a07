/** Taking files from the user, by a dialogue or by a drop. */

import { element } from "../../../view/web/js/dom.js";

/**
 * A hidden input, whose `click()` opens the dialogue.
 * @param {(files: File[]) => unknown} take
 */
export function fileChooser(take) {
  const chooser = element("input", { type: "file", multiple: "", hidden: "" });
  chooser.addEventListener("change", () => {
    take([...(chooser.files ?? [])]);
    chooser.value = "";
  });
  return chooser;
}

/**
 * @param {HTMLElement} target has the class `dropping` while files are held over it
 * @param {(files: File[]) => unknown} take
 */
export function takeDrops(target, take) {
  target.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    target.classList.add("dropping");
  });
  target.addEventListener("dragleave", () => target.classList.remove("dropping"));
  target.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    target.classList.remove("dropping");
    take([...event.dataTransfer.files]);
  });
}
