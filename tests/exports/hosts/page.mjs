// Loads an exported page's race with no browser, and runs a test's script on it.

import { readFileSync } from "node:fs";

const { page, script, given } = JSON.parse(readFileSync(0, "utf8"));
const html = readFileSync(page, "utf8");
const part = (mark) => JSON.parse(html.split(mark)[1].split("</script>")[0]);
const [{ imports }, data] = [part('type="importmap">'), part('id="page-data">')];

// Node has no import maps, so each name becomes the module that it stands for.
function urlOf(name) {
  const source = Buffer.from(imports[name].split(",")[1], "base64").toString();
  const linked = source.replace(/from "(lapcraft\/.*?)"/g, (_, other) => `from "${urlOf(other)}"`);
  return `data:text/javascript;base64,${Buffer.from(linked).toString("base64")}`;
}

const names = ["lapcraft/race.js", data.carModule];
const [{ loadRace }, Car] = await Promise.all(names.map((name) => import(urlOf(name))));
const race = await loadRace(data.race, Car.default);
const run = (seconds, done = () => false) => {
  for (const endS = race.timeS + seconds; race.timeS < endS && !done(); ) race.step();
};
console.log(JSON.stringify(new Function("race", "given", "run", script)(race, given, run)));
