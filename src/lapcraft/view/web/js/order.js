/** Who is ahead of whom. */

/** @import { Drive } from "./drive.js" */

/**
 * Those that have finished by their time, then the others by how far they have got.
 * @param {Drive[]} drives
 * @param {number} [timeS] by default, the end
 */
export function ranked(drives, timeS = Infinity) {
  const home = drives.filter((drive) => drive.hasFinished(timeS));
  const others = drives
    .filter((drive) => !drive.hasFinished(timeS))
    .map((drive) => ({ drive, ...drive.stateAt(timeS) }));
  return [
    ...home.sort((a, b) => a.totalS - b.totalS),
    ...others.sort((a, b) => b.progressM - a.progressM).map(({ drive }) => drive),
  ];
}

/**
 * How long ago the leader was where a car is now; null before the line and once it has retired.
 * @param {Drive} drive
 * @param {Drive} leader
 * @param {number} timeS
 */
export function gapS(drive, leader, timeS) {
  if (drive.hasFinished(timeS)) return drive.totalS - leader.totalS;
  const { progressM } = drive.stateAt(timeS);
  if (timeS >= drive.endS || progressM <= Math.max(leader.series.progressM[0], 0)) return null;
  return Math.max(timeS - leader.timeAt(progressM), 0);
}
