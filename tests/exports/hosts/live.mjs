// Holds a driver for each car. A line in names a method or member; a line out has the results.
import { createInterface } from "node:readline";
import Driver from "./driver.mjs";

const drivers = Array.from({ length: Number(process.argv[2]) }, () => new Driver());
for await (const line of createInterface({ input: process.stdin })) {
  const [name, given] = JSON.parse(line);
  const results = drivers.map((driver, car) => {
    if (!(name in driver)) throw new Error(`The class has no ${name}.`);
    if (typeof driver[name] === "function") return driver[name](...given[car]);
    return (driver[name] = given[car][0]);
  });
  console.log(JSON.stringify(results));
}
