/** The page's end of the WebSocket. `apps/studio/messages.py` says what goes over it. */

import { RoomLink } from "./room-link.js";
import { toast } from "./toast.js";

/** @import { FromPage, ToPage } from "./messages.js" */

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 2000;
/** While a room is flat out, drawing its frames takes about this share of one core at most. */
const DRAWING_SHARE = 0.03;
const LONGEST_REST_MS = 500;

/** A command that failed. The user has been told why, so nobody needs to catch this. */
export class Refused extends Error {}

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refused) event.preventDefault();
});

/** @returns {Promise<number>} how long this thread takes to paint what is asked for from now on */
function renderingMs() {
  return new Promise((resolve) =>
    requestAnimationFrame(() => {
      const beganMs = performance.now();
      setTimeout(() => resolve(performance.now() - beganMs));
    }),
  );
}

export class Connection {
  /** @type {Map<string, RoomLink>} */
  #rooms = new Map();
  /** @type {Map<number, {resolve: (value: unknown) => void, reject: (error: Error) => void}>} */
  #asked = new Map();
  #asks = 0;
  /** @type {string | null} */
  #wanted = null;
  /** @type {string | null} whose frames are arriving */
  #looking = null;
  /** @type {string[]} what was said before the socket opened */
  #early = [];
  #retryMs = FIRST_RETRY_MS;
  #lost = false;
  /** @type {ArrayBuffer | null} a frame that has yet to be acknowledged */
  #owed = null;
  #changed;
  #socket;

  /** @param {(connected: boolean, reason: string) => void} changed */
  constructor(changed) {
    this.#changed = changed;
    this.#socket = this.#open();
  }

  /** @param {string} name */
  room(name) {
    const room = this.#rooms.get(name) ?? new RoomLink(name, this);
    this.#rooms.set(name, room);
    return room;
  }

  /** @param {string | null} room the one whose frames are wanted */
  look(room) {
    this.#wanted = room;
    if (this.#socket.readyState === WebSocket.OPEN) this.send({ type: "look", room });
  }

  /**
   * Nothing is kept through a lost connection: a stale command would be a surprise.
   * @param {FromPage} message
   */
  send(message) {
    if (this.#owed) this.#acknowledge(); // What the user does is shown without a rest.
    const text = JSON.stringify(message);
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(text);
    else if (!this.#lost) this.#early.push(text);
  }

  /**
   * @param {{room: string, command: string, args: object}} message
   * @returns {Promise<any>}
   */
  ask(message) {
    return new Promise((resolve, reject) => {
      if (this.#lost) return reject(new Refused("The studio is not answering."));
      this.#asked.set(++this.#asks, { resolve, reject });
      this.send({ type: "ask", id: this.#asks, ...message });
    });
  }

  #open() {
    const socket = new WebSocket(`ws://${location.host}/ws${location.search}`);
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => {
      this.#lost = false;
      this.look(this.#wanted);
      for (const text of this.#early.splice(0)) socket.send(text);
    });
    socket.addEventListener("message", ({ data }) => {
      if (typeof data === "string") return this.#read(JSON.parse(data));
      this.#readFrame(data);
    });
    socket.addEventListener("message", () => this.#answered(), { once: true });
    socket.addEventListener("close", ({ reason }) => this.#closed(reason));
    return socket;
  }

  /** @param {ArrayBuffer} frame */
  #readFrame(frame) {
    const room = this.#looking ? this.room(this.#looking) : null;
    if (!room?.flatOut) {
      this.#acknowledge();
      return room?.receiveFrame(frame);
    }
    // The next frame waits, since a page without a graphics card draws on the engine's cores.
    this.#owed = frame;
    renderingMs().then((spentMs) => {
      const restMs = Math.min(spentMs / DRAWING_SHARE, LONGEST_REST_MS);
      setTimeout(() => this.#owed === frame && this.#acknowledge(), restMs);
    });
    room.receiveFrame(frame);
  }

  #acknowledge() {
    this.#owed = null;
    this.send({ type: "ack" });
  }

  #answered() {
    this.#retryMs = FIRST_RETRY_MS;
    this.#changed(true, "");
  }

  /** @param {string} reason */
  async #closed(reason) {
    [this.#lost, this.#looking, this.#early] = [true, null, []];
    for (const { reject } of this.#asked.values()) reject(new Refused("The connection was lost."));
    this.#asked.clear();
    // A refused socket is not told why, but a request is.
    const answer = reason ? null : await fetch(location.href).catch(() => null);
    this.#changed(false, answer?.status === 403 ? await answer.text() : reason);
    setTimeout(() => (this.#socket = this.#open()), this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
  }

  /** @param {ToPage} message */
  #read(message) {
    if (message.type === "topic") this.room(message.room).receive(message.topic, message.value);
    if (message.type === "looking") this.#looking = message.room;
    if (message.type === "notice")
      toast(message.text, message.level === "info" ? "news" : "problem");
    if (message.type !== "reply") return;
    const asked = this.#asked.get(message.id);
    this.#asked.delete(message.id);
    if (message.error === null) return asked?.resolve(message.value);
    toast(message.error, "problem");
    asked?.reject(new Refused(message.error));
  }
}
