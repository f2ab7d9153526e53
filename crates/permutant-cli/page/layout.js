// Where the cells of a puzzle lie in its picture, and which is at a point or beside another.

/** @typedef {import("./api.js").Pair} Pair */

export const CELL = 100;
/** The room for one piece, where that is not a square cell. */
const ROOM = { pancakes: [620, 58], pegs: [270, 46], tubes: [132, 88] };
const RING_STEP = 112;

/** @type {Record<string, Pair>} */
export const DIRECTIONS = {
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
};

/** @type {(one: number[], other: number[]) => Pair} */
export const minus = ([x, y], [u, v]) => [x - u, y - v];

/** @type {(one: number[], other: number[]) => Pair} */
export const plus = ([x, y], [u, v]) => [x + u, y + v];

export class Layout {
  /** @type {Pair[]} */
  middles = [];
  /** @type {Map<string, number>} */
  #cells;

  /** @param {import("./api.js").Figure} figure */
  constructor({ kind, places, stacks, outlines, links }) {
    const isStacked = kind === "pancakes" || kind === "pegs" || kind === "tubes";
    this.width = isStacked ? ROOM[kind][0] : CELL;
    this.height = isStacked ? ROOM[kind][1] : CELL;
    this.radius = Math.max(CELL, RING_STEP / 2 / Math.sin(Math.PI / Math.max(2, places.length)));
    if (stacks.length) this.#stack(stacks, kind === "tubes");
    else if (kind === "ring") this.#encircle(places.length);
    else this.middles = places.map(([x, y]) => [(x + 0.5) * this.width, (y + 0.5) * this.height]);
    this.#cells = new Map(this.middles.map((middle, cell) => [`${middle.map(Math.round)}`, cell]));

    const half = [this.width / 2, this.height / 2];
    const corners =
      outlines?.flat().map(([x, y]) => [x * CELL, y * CELL]) ??
      this.middles.flatMap((middle) => [minus(middle, half), plus(middle, half)]);
    const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
    // Stacks need room above for a lifted piece, and below for their numbers.
    const margin = links.length ? 44 : 24;
    const [side, above, below] = stacks.length
      ? [16, this.height + 24, 70]
      : [margin, margin, margin];
    const [left, top] = [Math.min(...xs) - side, Math.min(...ys) - above];
    this.box = [left, top, Math.max(...xs) + side - left, Math.max(...ys) + below - top];
  }

  /**
   * @param {number[][]} stacks
   * @param {boolean} mayWrap
   */
  #stack(stacks, mayWrap) {
    const rows = mayWrap ? Math.ceil(stacks.length / 7) : 1;
    const across = Math.ceil(stacks.length / rows);
    const pitch = (Math.max(...stacks.map((cells) => cells.length)) + 2) * this.height;
    stacks.forEach((cells, stack) => {
      const [x, y] = [(stack % across) * this.width, Math.floor(stack / across) * pitch];
      cells.forEach((cell, level) => (this.middles[cell] = [x, y - level * this.height]));
    });
  }

  /** @param {number} count */
  #encircle(count) {
    for (let cell = 0; cell < count; cell++) {
      const angle = (2 * Math.PI * cell) / count;
      this.middles.push([this.radius * Math.sin(angle), -this.radius * Math.cos(angle)]);
    }
  }

  /**
   * The cell so many columns and rows from `cell`, if there is one.
   * @param {number} cell
   * @param {number[]} steps
   */
  shifted(cell, [columns, rows]) {
    const middle = plus(this.middles[cell], [columns * CELL, rows * CELL]);
    return this.#cells.get(`${middle.map(Math.round)}`);
  }

  /**
   * @param {number[]} point
   * @param {(middle: Pair) => boolean} isAllowed
   */
  nearest(point, isAllowed = () => true) {
    const distances = this.middles.map((middle) =>
      isAllowed(middle) ? Math.hypot(...minus(middle, point)) : Infinity,
    );
    return distances.indexOf(Math.min(...distances));
  }

  /**
   * The next cell in a direction, or `cell` itself if there is none.
   * @param {number} cell
   * @param {number[]} direction
   */
  beside(cell, [right, down]) {
    const isAhead = (/** @type {Pair} */ middle) => {
      const [x, y] = minus(middle, this.middles[cell]);
      return x * right + y * down > 0.72 * Math.hypot(x, y) * Math.hypot(right, down);
    };
    return this.middles.some(isAhead) ? this.nearest(this.middles[cell], isAhead) : cell;
  }
}
