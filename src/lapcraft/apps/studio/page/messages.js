// Written by `python -m lapcraft.apps.studio.typings`, from the Python types. Do not edit.

/** @import { RoomLink } from "./room-link.js" */
/** @typedef {RoomLink<Topics, Commands>} Room */

/**
 * @typedef {{
 *   library: Catalogue,
 *   compiling: Compiling | null,
 * }} Topics
 */

/**
 * @typedef {{
 * }} Commands
 */

/** @typedef {Look | Ack | Ask} FromPage */

/** @typedef {Topic | Looking | Reply | Notice} ToPage */

/** @typedef {Uploaded} UploadReply */

/**
 * @typedef {{
 *   type: "ack",
 * }} Ack
 */

/**
 * @typedef {{
 *   type: "ask",
 *   id?: number | null,
 *   room: string,
 *   command: string,
 *   args?: Record<string, any>,
 * }} Ask
 */

/**
 * @typedef {{
 *   folder: string,
 *   tracks: Entry[],
 *   drivers: Entry[],
 *   recipes: Entry[],
 *   runs: Entry[],
 *   logs: Entry[],
 * }} Catalogue
 */

/**
 * @typedef {{
 *   part: string,
 *   done: string[],
 *   seconds: number,
 * }} Compiling
 */

/**
 * @typedef {{
 *   name: string,
 *   label: string,
 *   builtin: boolean,
 *   summary: string,
 *   modified: number | null,
 * }} Entry
 */

/**
 * @typedef {{
 *   type: "look",
 *   room: string | null,
 * }} Look
 */

/**
 * @typedef {{
 *   type: "looking",
 *   room: string | null,
 * }} Looking
 */

/**
 * @typedef {{
 *   type: "notice",
 *   room: string,
 *   level: "info" | "warning" | "error",
 *   text: string,
 * }} Notice
 */

/**
 * @typedef {{
 *   type: "reply",
 *   id: number,
 *   value: any,
 *   error: string | null,
 * }} Reply
 */

/**
 * @typedef {{
 *   type: "topic",
 *   room: string,
 *   topic: string,
 *   value: any,
 * }} Topic
 */

/**
 * @typedef {{
 *   name: string,
 *   kind: "tracks" | "drivers" | "recipes" | "runs" | "logs",
 * }} Uploaded
 */

export {};
