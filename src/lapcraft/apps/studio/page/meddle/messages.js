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
 *   driver: Panel,
 *   choice: Choice,
 *   command: string | null,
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
 *   tune: {args: {key: string, value: number}, result: null},
 *   aim_ray: {args: {sensor: number, angle_deg?: number | null, range_m?: number | null}, result: null},
 *   set_weight: {args: {index: number, value: number}, result: null},
 *   wire: {args: {control: "steering" | "pedal", total: "left" | "right" | "ahead" | "behind", value: number}, result: null},
 *   cross_wires: {args: {}, result: null},
 *   move_node: {args: {node: number, x: number, y: number}, result: null},
 *   revert: {args: {}, result: null},
 *   start_again: {args: {}, result: null},
 *   save: {args: {name?: string}, result: string},
 *   use: {args: {driver?: string | null, track?: string | null}, result: null},
 *   send: {args: {to: "drive" | "meddle"}, result: null},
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
 *   driver: string,
 * }} Choice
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
 *   key: string,
 *   label: string,
 *   value: number,
 *   low: number,
 *   high: number,
 *   step: number,
 *   hint: string,
 *   unit: string,
 * }} DriverSlider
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
 *   car: number | null,
 *   name: string,
 *   kind: string,
 *   changed: boolean,
 *   sliders: DriverSlider[],
 *   rays: Ray[],
 *   shortestRayM: number,
 *   longestRayM: number,
 *   network: NetworkShape | null,
 *   wires: Wires | null,
 *   nodes: [number, number][],
 * }} Panel
 */

/**
 * @typedef {{
 *   sensor: number,
 *   aheadM: number,
 *   leftM: number,
 *   angleDeg: number,
 *   rangeM: number,
 * }} Ray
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

/**
 * @typedef {{
 *   totals: string[],
 *   steering: number[],
 *   pedal: number[],
 * }} Wires
 */

export {};
