// Written by `python -m lapcraft.apps.studio.typings`, from the Python types. Do not edit.

/** @import { RoomLink } from "../room-link.js" */
/** @typedef {RoomLink<Topics, Commands>} Room */

/**
 * @typedef {{
 *   busy: string[],
 *   deleted: string | null,
 * }} Topics
 */

/**
 * @typedef {{
 *   card: {args: {kind: "tracks" | "drivers" | "recipes" | "runs" | "logs", name: string}, result: Card},
 *   admit: {args: {uploads: Uploaded[]}, result: Uploaded[]},
 *   send: {args: {to: "drive" | "meddle", driver: string}, result: null},
 *   rename: {args: {name: string, to: string}, result: string},
 *   delete: {args: {name: string}, result: null},
 *   undelete: {args: {}, result: null},
 * }} Commands
 */

/**
 * @typedef {{
 *   caption: string,
 *   picture: Thumbnail,
 *   facts: Record<string, string>,
 *   downloads: Record<string, string>,
 *   exports: Record<string, string>,
 *   report: string | null,
 *   commands: Record<string, string>,
 *   drives: boolean,
 *   problem: string | null,
 * }} Card
 */

/**
 * @typedef {{
 *   walls: [number, number][][],
 *   curve: [number, number][],
 *   body: [number, number][],
 *   rays: [number, number][][],
 * }} Thumbnail
 */

/**
 * @typedef {{
 *   name: string,
 *   kind: "tracks" | "drivers" | "recipes" | "runs" | "logs",
 * }} Uploaded
 */

export {};
