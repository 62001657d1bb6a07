import { element } from "./dom.js";
import { pageData } from "./shell.js";

for (const { label, ended, lapsS } of pageData().drives) {
  document.body.append(element("p", {}, `${label}: ${ended}; laps ${lapsS.join(", ")}`));
}
