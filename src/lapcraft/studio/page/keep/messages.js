// Written by `python -m lapcraft.studio.typings`, from the Python types. Do not edit.

/** @import { RoomLink } from "../room-link.js" */
/** @typedef {RoomLink<Topics, Commands>} Room */

/**
 * @typedef {{
 *   busy: string[],
 * }} Topics
 */

/**
 * @typedef {{
 * }} Commands
 */

export {};
