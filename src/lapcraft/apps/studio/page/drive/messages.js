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
 *   race: RaceSettings,
 *   dials: AceDials,
 *   services: ServiceHealth[],
 *   recording: RecordingState,
 *   lesson: TeachingResult,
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
 *   steer: {args: {steering: number, pedal: number, number?: number}, result: null},
 *   rescue: {args: {}, result: null},
 *   restart: {args: {}, result: null},
 *   set_track: {args: {track: string, driving?: boolean}, result: null},
 *   set_race: {args: {driving?: boolean | null, solid?: boolean | null, power?: number | null, aces?: number | null}, result: null},
 *   set_difficulty: {args: {name: string}, result: null},
 *   set_dials: {args: {pace?: number | null, aggression?: number | null, mistakes?: number | null, catch_up?: number | null}, result: null},
 *   set_latency: {args: {seconds: number}, result: null},
 *   add_rival: {args: {driver: string}, result: null},
 *   add_service: {args: {url: string}, result: null},
 *   remove_rival: {args: {car: number}, result: null},
 *   record: {args: {on: boolean}, result: null},
 *   new_recording: {args: {}, result: null},
 *   teach: {args: {}, result: null},
 *   race_pupils: {args: {driving?: boolean}, result: null},
 *   correct: {args: {}, result: null},
 * }} Commands
 */

/**
 * @typedef {{
 *   dials: Dial[],
 *   difficulties: string[],
 *   difficulty: string | null,
 * }} AceDials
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
 *   pupil: string,
 *   taken: boolean,
 *   takeovers: number,
 * }} Correcting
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
 * }} Dial
 */

/**
 * @typedef {{
 *   gates: [[number, number], [number, number]][],
 *   waypoints: [number, number, number][],
 * }} Marks
 */

/**
 * @typedef {{
 *   driving: boolean,
 *   solid: boolean,
 *   power: number,
 *   topSpeedMps: number,
 *   latencyS: number,
 *   aces: number,
 *   mostAces: number,
 *   rivals: RivalCar[],
 * }} RaceSettings
 */

/**
 * @typedef {{
 *   on: boolean,
 *   correcting: Correcting | null,
 *   canCorrect: boolean,
 *   seconds: number,
 *   leastS: number,
 *   log: string | null,
 *   install: string | null,
 * }} RecordingState
 */

/**
 * @typedef {{
 *   car: number,
 *   label: string,
 *   service: boolean,
 * }} RivalCar
 */

/**
 * @typedef {{
 *   car: number,
 *   answersPerS: number,
 *   fault: string,
 * }} ServiceHealth
 */

/**
 * @typedef {{
 *   model: string,
 *   driver: string,
 *   error: number,
 *   bestLapS: number | null,
 *   contacts: number,
 * }} TaughtModel
 */

/**
 * @typedef {{
 *   seconds: number,
 *   pupils: TaughtModel[],
 *   report: string,
 *   command: string,
 * }} TeachingResult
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
