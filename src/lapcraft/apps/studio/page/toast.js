/** Short messages that come and go. */

import { button, element, icon } from "../../../view/web/js/dom.js";
import { ICONS } from "./icons.js";

const SHOWN_MS = { news: 3500, problem: 15000 };
const MOST = 3;

const stack = element("div", { class: "toasts", "aria-live": "polite" });
document.body.append(stack);

/**
 * @param {string} text
 * @param {keyof typeof SHOWN_MS} [kind]
 */
export function toast(text, kind = "news") {
  const made = element(
    "div",
    { class: `toast ${kind}`, role: kind === "problem" ? "alert" : "status" },
    element("p", {}, text),
    button("Dismiss", icon(ICONS.close), () => made.remove()),
  );
  [...stack.children].find((other) => other.textContent === text)?.remove();
  stack.append(made);
  if (stack.childElementCount > MOST) stack.firstElementChild?.remove();
  setTimeout(() => made.remove(), SHOWN_MS[kind]);
}
