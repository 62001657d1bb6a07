// Makes the calls in calls.bin on the class in driver.mjs. The format is in runners.py.
import { readFileSync, writeFileSync } from "node:fs";
import Driver from "./driver.mjs";

const plain = (name) => name.replaceAll("_", "").toLowerCase();
const names = readFileSync("names.txt", "utf8").split(" ");
const stream = new Float64Array(new Uint8Array(readFileSync("calls.bin")).buffer);
const numbers = (value) =>
  typeof value === "object" ? Object.values(value).flatMap(numbers) : [Number(value)];

function find(driver, name) {
  for (const [owner, keys] of [[driver, driver], [driver, Driver.prototype], [Driver, Driver]]) {
    const key = Object.getOwnPropertyNames(keys).find((each) => plain(each) === plain(name));
    if (key) return [owner, key];
  }
  throw new Error(`The class has no ${name}.`);
}

const driver = new Driver();
const results = [];
const times = [];
for (let at = 0; at < stream.length; ) {
  const [owner, key] = find(driver, names[stream[at++]]);
  const given = Array.from({ length: stream[at++] }, () => {
    const size = stream[at++];
    if (size === -3)
      return Array.from({ length: stream[at++] / 2 }, () => [stream[at++], stream[at++]]);
    if (size < 0) return size === -1 ? stream[at++] : Boolean(stream[at++]);
    return Array.from(stream.subarray(at, (at += size)));
  });
  const beganMs = performance.now();
  let result = owner[key];
  if (typeof result === "function") result = owner[key](...given);
  else if (given.length) result = void (owner[key] = given[0]);
  times.push((performance.now() - beganMs) / 1000);
  const found = result === undefined ? [] : numbers(result);
  results.push([found.length], found);
}
writeFileSync("results.bin", Float64Array.from(results.flat()));
writeFileSync("times.bin", Float64Array.from(times));
console.log("THE END");
