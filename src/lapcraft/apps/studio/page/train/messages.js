// Written by `python -m lapcraft.apps.studio.typings`, from the Python types. Do not edit.

/** @import { RoomLink } from "../room-link.js" */
/** @typedef {RoomLink<Topics, Commands>} Room */

/**
 * @typedef {{
 *   busy: string[],
 *   scene: TrackScene,
 *   cars: Cars,
 *   boxes: BoxState[],
 *   clock: Clock,
 *   laps: CarLaps[],
 *   place: TrackName,
 *   progress: Progress,
 *   focus: Focus,
 *   stop: number | null,
 *   time_lost: any,
 *   run: RunInfo,
 *   curve: LearningCurve,
 *   last_curve: LearningCurve | null,
 *   sliders: RecipeSlider[],
 * }} Topics
 */

/**
 * @typedef {{
 *   play: {args: {}, result: null},
 *   pause: {args: {}, result: null},
 *   step: {args: {}, result: null},
 *   speed: {args: {rate: number | null}, result: null},
 *   select: {args: {car?: number | null}, result: null},
 *   add_box: {args: {x: number, y: number, size?: number | null, shape?: "box" | "circle"}, result: number},
 *   move_box: {args: {id: number, x: number, y: number, heading?: number | null}, result: null},
 *   delete_box: {args: {id: number}, result: null},
 *   reset_boxes: {args: {}, result: null},
 *   lift_car: {args: {car: number, x: number, y: number, heading?: number | null}, result: null},
 *   drop_car: {args: {car: number, x: number, y: number, heading?: number | null}, result: null},
 *   skip: {args: {}, result: null},
 *   stop_at: {args: {generation: number | null}, result: null},
 *   send: {args: {to: "drive" | "meddle"}, result: null},
 *   save: {args: {best?: boolean}, result: string},
 *   start: {args: {recipe?: string | null, track?: string | null}, result: null},
 *   reset: {args: {}, result: null},
 *   again: {args: {}, result: null},
 *   open: {args: {run: string}, result: null},
 *   adjust: {args: {key: string, value: number}, result: null},
 *   keep: {args: {name?: string}, result: string},
 * }} Commands
 */

/**
 * @typedef {{
 *   id: number,
 *   round: boolean,
 *   at: [number, number],
 *   sizeM: [number, number],
 *   heading: number,
 *   travelM: [number, number],
 *   tripsPerS: number,
 *   phase: number,
 *   level: number | null,
 * }} BoxState
 */

/**
 * @typedef {{
 *   label: string,
 *   hueDeg: number | null,
 *   lengthM: number,
 *   widthM: number,
 *   path: number | null,
 * }} Car
 */

/**
 * @typedef {{
 *   car: number,
 *   count: number,
 *   bestS: number,
 *   recentS: number[],
 * }} CarLaps
 */

/**
 * @typedef {{
 *   edition: number,
 *   cars: Car[],
 *   paths: [number, number][][],
 *   solid: boolean,
 *   player: number | null,
 *   header: string[],
 *   columns: string[],
 *   rayColumns: string[],
 *   otherRayColumns: string[],
 *   endings: string[],
 * }} Cars
 */

/**
 * @typedef {{
 *   playing: boolean,
 *   rate: number | null,
 *   selected: number | null,
 * }} Clock
 */

/**
 * @typedef {{
 *   car: number,
 *   selected: boolean,
 *   label: string,
 *   generation: number,
 *   score: number | null,
 *   rank: number | null,
 *   kind: string,
 *   genes: GeneValue[],
 *   network: NetworkShape | null,
 * }} Focus
 */

/**
 * @typedef {{
 *   name: string,
 *   value: number,
 *   low: number,
 *   high: number,
 * }} GeneValue
 */

/**
 * @typedef {{
 *   label: string,
 *   generation: number[],
 *   bestScore: number[],
 *   medianScore: number[],
 *   bestLapS: (number | null)[],
 *   marks: Mark[],
 * }} LearningCurve
 */

/**
 * @typedef {{
 *   generation: number,
 *   label: string,
 * }} Mark
 */

/**
 * @typedef {{
 *   gates: [[number, number], [number, number]][],
 *   waypoints: [number, number, number][],
 * }} Marks
 */

/**
 * @typedef {{
 *   inputs: string[],
 *   hidden: number[],
 *   outputs: string[],
 *   directLinks: boolean,
 *   sharedBiases: boolean,
 *   weights: number[],
 * }} NetworkShape
 */

/**
 * @typedef {{
 *   generation: number,
 *   population: number,
 *   bestScore: number | null,
 *   medianScore: number | null,
 *   bestLapS: number | null,
 *   closed: boolean,
 *   seconds: number,
 *   carSteps: number,
 *   timeLimitS: number,
 *   showing: string,
 * }} Progress
 */

/**
 * @typedef {{
 *   key: string,
 *   label: string,
 *   group: "Evolution" | "World" | "Score",
 *   help: string,
 *   value: number,
 *   low: number,
 *   high: number,
 *   step: number,
 *   unit: string,
 *   pending: boolean,
 * }} RecipeSlider
 */

/**
 * @typedef {{
 *   recipe: string,
 *   track: string | null,
 *   trackName: string,
 *   description: string,
 *   seed: number,
 *   folder: string | null,
 *   command: string,
 *   repeatCommand: string | null,
 *   resumeCommand: string | null,
 * }} RunInfo
 */

/**
 * @typedef {{
 *   track: string | null,
 *   label: string,
 * }} TrackName
 */

/**
 * @typedef {{
 *   track: any,
 *   marks: Marks,
 * }} TrackScene
 */

export {};
