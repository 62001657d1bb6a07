// A top-down car in planck.js, with four tyres and walls. Its command line is that of program.py.
//
// A unit is two metres, and a step 1/30 s. y is down, and the heading is in radians, clockwise from
// +x, and never wraps. Positive steering turns left. The brake becomes reverse at a standstill.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { Box, Chain, World } from "planck";

const STEP = 1 / 30;
const [LENGTH, WIDTH, ROAD] = [2.2, 0.95, 6.5];
const [GRIP, DRIVE, BRAKE, REVERSE] = [8, 3.6, 6, 2]; // Accelerations of the whole car.
const [ROLLING, DRAG, TOP_REVERSE] = [0.25, 0.006, 4];
const [LOCK, LOCK_HALVES_AT, STEERING_RATE] = [0.6, 12, 2.5];
const TYRES = [0.7, -0.7].flatMap((x) => [0.42, -0.42].map((y) => ({ x, y })));

const clamp = (value, limit) => Math.max(-limit, Math.min(limit, value));
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const between = (a, b, share) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share });

/** A ring of random corners, rounded off. Each point has the road's direction and curvature. */
function circuit(seed) {
  let state = (seed * 2654435761) % 2147483647 || 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  for (;;) {
    let points = Array.from({ length: 13 }, (_, i) => {
      const [angle, reach] = [((i + 0.6 * random()) * 2 * Math.PI) / 13, 0.35 + 0.65 * random()];
      return { x: 120 * reach * Math.cos(angle), y: 80 * reach * Math.sin(angle) };
    });
    const after = (i) => points[(i + 1) % points.length];
    for (let round = 0; round < 4; round++)
      points = points.flatMap((p, i) => [between(p, after(i), 0.25), between(p, after(i), 0.75)]);
    points.forEach((p, i) => {
      p.angle = Math.atan2(after(i).y - points.at(i - 1).y, after(i).x - points.at(i - 1).x);
    });
    points.forEach((p, i) => {
      p.bend = Math.abs(Math.sin(after(i).angle - p.angle)) / distance(p, after(i));
    });
    const facing = (p, q) => Math.cos(p.angle - q.angle) < -0.7 && distance(p, q) < 1.3 * ROAD;
    if (points.some((p) => p.bend > 1 / ROAD || points.some((q) => facing(p, q)))) continue;
    const bends = points.map((_, i) => [-8, -4, 0].reduce((s, k) => s + points.at(i + k).bend, 0));
    const first = bends.indexOf(Math.min(...bends));
    return [...points.slice(first), ...points.slice(0, first)];
  }
}

class Car {
  constructor(world, [x, y, angle]) {
    this.body = world.createDynamicBody({ position: { x, y }, angle, allowSleep: false });
    this.body.createFixture(new Box(LENGTH / 2, WIDTH / 2), { density: 1, restitution: 0.2 });
    this.wheel = 0;
  }

  get x() {
    return this.body.getPosition().x;
  }

  get y() {
    return this.body.getPosition().y;
  }

  get heading() {
    return this.body.getAngle();
  }

  get hit() {
    return this.touches("static");
  }

  get bumped() {
    return this.touches("dynamic");
  }

  touches(type) {
    for (let edge = this.body.getContactList(); edge; edge = edge.next)
      if (edge.contact.isTouching() && edge.other.getType() === type) return true;
    return false;
  }

  /** Each tyre cancels its sideways speed and drives or brakes, as far as its grip allows. */
  control(steering, pedal) {
    const { body } = this;
    const share = body.getMass() / TYRES.length;
    const speed = body.getLocalVector(body.getLinearVelocity()).x;
    const lock = LOCK / (1 + Math.abs(speed) / LOCK_HALVES_AT);
    this.wheel += clamp(-clamp(steering, 1) * lock - this.wheel, STEERING_RATE * STEP);
    const braking = pedal * speed < 0 && Math.abs(speed) > 0.2;
    const engine = pedal > 0 ? DRIVE : speed > -TOP_REVERSE ? REVERSE : 0;
    const impulses = TYRES.map((tyre) => {
      const front = tyre.x > 0;
      const angle = body.getAngle() + (front ? this.wheel : 0);
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      const velocity = body.getLinearVelocityFromLocalPoint(tyre);
      const rolling = velocity.x * cos + velocity.y * sin;
      const push = clamp(pedal, 1) * (braking ? BRAKE : engine);
      const along = push * STEP - clamp(rolling, (ROLLING + DRAG * rolling ** 2) * STEP);
      const across = 0.6 * (velocity.x * sin - velocity.y * cos);
      const grip = GRIP * STEP * (front ? 0.95 : 1.05);
      const scale = share * Math.min(1, grip / (Math.hypot(along, across) || 1));
      return { x: scale * (along * cos - across * sin), y: scale * (along * sin + across * cos) };
    });
    TYRES.forEach((tyre, i) => body.applyLinearImpulse(impulses[i], body.getWorldPoint(tyre)));
  }
}

class Game {
  constructor(seed) {
    this.middle = circuit(seed);
    this.world = new World();
    for (const side of [ROAD / 2, -ROAD / 2]) {
      const wall = this.middle.map(({ x, y, angle }) => ({
        x: x - side * Math.sin(angle),
        y: y + side * Math.cos(angle),
      }));
      this.world.createBody().createFixture(new Chain(wall, true), { friction: 0.3 });
    }
    this.start = [this.middle[0].x, this.middle[0].y, this.middle[0].angle];
    this.time = 0;
    this.cars = [];
    this.stand([this.start]);
  }

  stand(poses) {
    for (const car of this.cars) this.world.destroyBody(car.body);
    this.cars = poses.map((pose) => new Car(this.world, pose));
  }

  step(controls) {
    this.cars.forEach((car, i) => car.control(...controls[i]));
    this.world.step(STEP);
    this.time += STEP;
  }

  writeLevel(folder) {
    const path = join(folder, "level.csv");
    const rows = this.middle.map(({ x, y }) => `${x.toFixed(3)},${y.toFixed(3)},${ROAD}\n`);
    writeFileSync(path, `x,y,width\n${rows.join("")}`);
    const flags = ["--track", path, "--scale", "2", "--axes", "x,-y"];
    flags.push("--car-length-m", `${2 * LENGTH}`, "--car-width-m", `${2 * WIDTH}`);
    return { flags, middle: this.middle.map(({ x, y }) => [x, y]), width: ROAD };
  }
}

const say = (message) => console.log(JSON.stringify(message));

async function link(game) {
  const report = ([{ x, y, heading, hit }]) => say({ time: game.time, x, y, heading, hit });
  report(game.cars);
  for await (const line of createInterface({ input: process.stdin })) {
    const answer = JSON.parse(line);
    if (answer.reset) game.stand([game.start]);
    else game.step([[answer.steering, answer.pedal]]);
    report(game.cars);
  }
}

async function drive(game, file, scenes) {
  const { default: Driver } = await import(pathToFileURL(file).href);
  for (const [scene, { poses, pace, seconds }] of scenes.entries()) {
    game.stand(poses ?? [game.start]);
    const drivers = game.cars.map(() => Object.assign(new Driver(), { pace }));
    for (const end = game.time + seconds; game.time < end;) {
      const controls = game.cars.map((car, i) => {
        const rivals = game.cars.filter((other) => other !== car).map(({ x, y }) => [x, y]);
        return drivers[i].drive(game.time, car.x, car.y, car.heading, rivals);
      });
      game.step(controls);
      const cars = game.cars.map(({ x, y, hit, bumped }) => [x, y, hit, bumped]);
      say({ scene, time: game.time, cars });
    }
  }
}

const [seed = "1", mode, path, scenes] = process.argv.slice(2);
const game = new Game(Number(seed));
if (mode === "level") say(game.writeLevel(path));
else if (mode === "drive") await drive(game, path, JSON.parse(readFileSync(scenes, "utf8")));
else await link(game);
