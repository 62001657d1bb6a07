/** Counts the vehicles that are getting somewhere, which those that shuffle to and fro are not. */

const AWAY_LENGTHS = 3;
const WITHIN_S = 5;

export class Headway {
  /** @type {{x: number, y: number, timeS: number}[]} where and when each last got away */
  #marks = [];
  #timeS = Infinity;

  /**
   * @param {{to: {x: number, y: number}, lengthM: number}[]} cars
   * @param {number} timeS
   */
  count(cars, timeS) {
    if (timeS < this.#timeS || cars.length !== this.#marks.length) {
      this.#marks = cars.map(({ to: { x, y } }) => ({ x, y, timeS: -Infinity }));
    }
    this.#timeS = timeS;
    this.#marks = cars.map(({ to: { x, y }, lengthM }, at) => {
      const mark = this.#marks[at];
      const stays = mark && Math.hypot(x - mark.x, y - mark.y) < AWAY_LENGTHS * lengthM;
      return stays ? mark : { x, y, timeS };
    });
    return this.#marks.filter((mark) => timeS - mark.timeS < WITHIN_S).length;
  }
}
