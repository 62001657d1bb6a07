// Written by `python -m lapcraft.apps.studio.typings`, from the Python types. Do not edit.

/** @import { RoomLink } from "../room-link.js" */
/** @typedef {RoomLink<Topics, Commands>} Room */

/**
 * @typedef {{
 *   busy: string[],
 *   drawing: Drawing,
 *   unfinished: string[],
 * }} Topics
 */

/**
 * @typedef {{
 *   new: {args: {kind: "circuit" | "arena"}, result: null},
 *   generate: {args: {seed?: number | null, length_m?: number | null, difficulty?: number | null}, result: null},
 *   edit: {args: {track: string}, result: null},
 *   resume: {args: {drawing: string}, result: null},
 *   take: {args: {files: Upload[]}, result: null},
 *   correct: {args: {option: string, value?: string | null}, result: null},
 *   point_out: {args: {option: "start" | "road", at: [number, number]}, result: null},
 *   convert: {args: {kind: "circuit" | "arena"}, result: null},
 *   move: {args: {grip: GripInput, to: [number, number], gesture?: string | null}, result: null},
 *   add_patch: {args: {at: [number, number]}, result: GripOutput},
 *   add_patch_corner: {args: {grip: GripInput}, result: GripOutput},
 *   set_patch: {args: {grip: GripInput, surface: SurfaceInput, gesture?: string | null}, result: null},
 *   set_off_road: {args: {surface?: SurfaceInput | null, gesture?: string | null}, result: null},
 *   add: {args: {part: "point" | "corner" | "wall" | "waypoint" | "start", at: [number, number], pixel_m?: number, after?: GripInput | null}, result: GripOutput},
 *   stroke: {args: {points: [number, number][], pixel_m?: number}, result: null},
 *   remove: {args: {grip: GripInput, whole_wall?: boolean}, result: null},
 *   widen: {args: {width_m: number, grip?: GripInput | null, gesture?: string | null}, result: null},
 *   start_at: {args: {grip: GripInput}, result: null},
 *   reorder: {args: {grip: GripInput, by: -1 | 1}, result: GripOutput},
 *   reverse: {args: {}, result: null},
 *   set_closed: {args: {closed: boolean}, result: null},
 *   set_crossing: {args: {crossing: "bridge" | "flat"}, result: null},
 *   rename: {args: {name: string}, result: null},
 *   undo: {args: {}, result: null},
 *   redo: {args: {}, result: null},
 *   save: {args: {}, result: string},
 * }} Commands
 */

/**
 * @typedef {{
 *   kind: "circuit" | "arena" | "file",
 *   name: string,
 *   sheet: number,
 *   bounds: [[number, number], [number, number]],
 *   problems: DrawingProblem[],
 *   can_undo: boolean,
 *   can_redo: boolean,
 *   saved_as: string | null,
 *   scene: Record<string, any> | null,
 *   origin: [number, number],
 *   figures: Figures | null,
 *   arrow: [number, number, number] | null,
 *   outlines: [number, number][][],
 *   handles: Handle[],
 *   closed: boolean,
 *   crossing: "bridge" | "flat",
 *   width_m: number | null,
 *   file: FileRead | null,
 *   off_road: SurfaceOutput | null,
 *   patches: SurfaceOutput[],
 *   named_surfaces: Record<string, SurfaceOutput>,
 * }} Drawing
 */

/**
 * @typedef {{
 *   fault: "narrow" | "tight" | "crossing" | "start" | "unreachable" | "other",
 *   text: string,
 *   at: [number, number] | null,
 *   fatal: boolean,
 * }} DrawingProblem
 */

/**
 * @typedef {{
 *   length_m: number,
 *   width: string,
 *   car: string,
 * }} Figures
 */

/**
 * @typedef {{
 *   source: string,
 *   guesses: Guess[],
 *   options: Record<string, any>,
 *   unit: "pixel" | "unit",
 * }} FileRead
 */

/**
 * @typedef {{
 *   part: "point" | "width" | "corner" | "waypoint" | "start" | "heading" | "patch" | "vertex",
 *   number: number,
 *   within?: number,
 * }} GripInput
 */

/**
 * @typedef {{
 *   part: "point" | "width" | "corner" | "waypoint" | "start" | "heading" | "patch" | "vertex",
 *   number: number,
 *   within: number,
 * }} GripOutput
 */

/**
 * @typedef {{
 *   text: string,
 *   options: string[],
 * }} Guess
 */

/**
 * @typedef {{
 *   part: "point" | "width" | "corner" | "waypoint" | "start" | "heading" | "patch" | "vertex",
 *   number: number,
 *   within: number,
 *   at: [number, number],
 *   value: number,
 * }} Handle
 */

/**
 * @typedef {{
 *   grip?: number,
 *   drag_per_s?: number,
 *   boost_mps2?: number,
 * }} SurfaceInput
 */

/**
 * @typedef {{
 *   grip: number,
 *   drag_per_s: number,
 *   boost_mps2: number,
 * }} SurfaceOutput
 */

/**
 * @typedef {{
 *   name: string,
 *   original: string,
 * }} Upload
 */

export {};
