/** One room of the server, as its view sees it: topics and frames in, commands out. */

/** @import { Connection } from "./connection.js" */

/**
 * @template {Record<string, any>} [Topics=any]
 * @template {Record<string, {args: any, result: any}>} [Commands=any]
 */
export class RoomLink {
  #connection;
  /** @type {Map<string, any>} */
  #values = new Map();
  /** @type {Map<string, ((value: any) => void)[]>} */
  #listeners = new Map();
  /** @type {((frame: ArrayBuffer) => void)[]} */
  #frameListeners = [];
  /** @type {ArrayBuffer | null} */
  #frame = null;
  /** @type {{command: string, args: object} | null} what `stream` has not yet sent */
  #waiting = null;
  /** @type {string | null} */
  #streaming = null;

  /**
   * @param {string} name
   * @param {Connection} connection
   */
  constructor(name, connection) {
    this.name = name;
    this.#connection = connection;
    // The next drag may be of something else, and must not replace the end of this one.
    for (const type of ["pointerdown", "focusin"])
      addEventListener(type, () => this.#flush(), true);
  }

  /**
   * Calls `listener` with the topic's value now, if it has one, and with each later one.
   * @template {keyof Topics & string} Name
   * @param {Name} topic
   * @param {(value: Topics[Name]) => void} listener
   */
  on(topic, listener) {
    this.#listeners.set(topic, [...(this.#listeners.get(topic) ?? []), listener]);
    if (this.#values.has(topic)) listener(this.#values.get(topic));
  }

  /**
   * @template {keyof Topics & string} Name
   * @param {Name} topic
   * @returns {Topics[Name] | undefined}
   */
  latest(topic) {
    return this.#values.get(topic);
  }

  /** Whether it is a live room that is going as fast as it can. */
  get flatOut() {
    const clock = this.#values.get("clock");
    return Boolean(clock?.playing) && clock.rate === null;
  }

  /** @param {(frame: ArrayBuffer) => void} listener */
  onFrame(listener) {
    this.#frameListeners.push(listener);
    if (this.#frame) listener(this.#frame);
  }

  /**
   * If the command fails, the user is told and the promise rejects with a `Refused`, which needs
   * no catching: what follows an `await` just does not run.
   * @template {keyof Commands & string} Name
   * @param {Name} command
   * @param {Commands[Name]["args"]} [args]
   * @returns {Promise<Commands[Name]["result"]>}
   */
  ask(command, args = {}) {
    this.#flush();
    return this.#connection.ask({ room: this.name, command, args });
  }

  /**
   * A command that needs no reply.
   * @template {keyof Commands & string} Name
   * @param {Name} command
   * @param {Commands[Name]["args"]} [args]
   */
  tell(command, args = {}) {
    this.#flush();
    this.#connection.send({ type: "ask", room: this.name, command, args });
  }

  /**
   * For a drag: while the room is busy with this command, a newer call replaces one that waits.
   * Commands still arrive in the order given.
   * @template {keyof Commands & string} Name
   * @param {Name} command
   * @param {Commands[Name]["args"]} args
   */
  stream(command, args) {
    if (this.#streaming === command) {
      this.#waiting = { command, args };
      return;
    }
    const asked = this.ask(command, args);
    this.#streaming = command;
    asked.finally(() => {
      if (this.#streaming !== command) return;
      const next = this.#waiting;
      this.#streaming = this.#waiting = null;
      if (next) this.stream(command, next.args);
    });
  }

  /**
   * For the connection to call.
   * @param {string} topic
   * @param {unknown} value
   */
  receive(topic, value) {
    this.#values.set(topic, value);
    for (const listener of this.#listeners.get(topic) ?? []) listener(value);
  }

  /**
   * For the connection to call.
   * @param {ArrayBuffer} frame
   */
  receiveFrame(frame) {
    this.#frame = frame;
    for (const listener of this.#frameListeners) listener(frame);
  }

  #flush() {
    if (this.#waiting) this.#connection.send({ type: "ask", room: this.name, ...this.#waiting });
    this.#waiting = null;
  }
}
