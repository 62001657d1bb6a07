// Written by `python -m lapcraft.apps.studio.typings`, from the Python types. Do not edit.

/** @import { RoomLink } from "../room-link.js" */
/** @typedef {RoomLink<Topics, Commands>} Room */

/**
 * @typedef {{
 *   busy: string[],
 *   scene: Scene,
 *   cars: Cars,
 *   boxes: Box[],
 *   clock: Clock,
 *   laps: Laps[],
 *   place: Whereabouts,
 *   driver: Panel,
 *   town: Town,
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
 *   populate: {args: {vehicles?: number, seed?: number}, result: null},
 *   character: {args: {name: string}, result: null},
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
 * }} Box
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
 *   count: number,
 *   bestS: number,
 *   recentS: number[],
 * }} Laps
 */

/**
 * @typedef {{
 *   gates: [[number, number], [number, number]][],
 *   waypoints: [number, number, number][],
 * }} Marks
 */

/**
 * @typedef {{
 *   car: number | null,
 *   name: string,
 *   kind: string,
 *   changed: boolean,
 *   sliders: Slider[],
 *   rays: Ray[],
 *   shortestRayM: number,
 *   longestRayM: number,
 *   network: Weights | null,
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
 *   track: any,
 *   marks: Marks,
 * }} Scene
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
 * }} Slider
 */

/**
 * @typedef {{
 *   vehicles: number,
 *   mostVehicles: number,
 *   seed: number,
 *   characters: string[],
 * }} Town
 */

/**
 * @typedef {{
 *   inputs: string[],
 *   weights: number[],
 *   hidden: number[],
 *   outputs: string[],
 *   directLinks: boolean,
 *   sharedBiases: boolean,
 * }} Weights
 */

/**
 * @typedef {{
 *   track: string | null,
 *   label: string,
 * }} Whereabouts
 */

/**
 * @typedef {{
 *   totals: string[],
 *   steering: number[],
 *   pedal: number[],
 * }} Wires
 */

export {};
