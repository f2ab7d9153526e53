// The picture that is played on: it animates moves, and marks cells.

import { shape } from "./dom.js";
import { Layout, minus, plus } from "./layout.js";
import { draw } from "./picture.js";
import { centred } from "./pieces.js";

/**
 * @typedef {import("./api.js").Pair} Pair
 * @typedef {import("./api.js").Piece} Piece
 * @typedef {import("./picture.js").Item} Item
 */

const isCalm = matchMedia("(prefers-reduced-motion: reduce)");
const RETURN_TIME = 120;

/** @type {(point: number[], more?: string) => Keyframe} */
const frame = ([x, y], more = "") => ({ transform: `translate(${x}px,${y}px) ${more}` });

export class Board {
  /** @type {Piece[]} */
  pieces = [];
  isLabelled = false;
  /** @type {Item[]} */
  #items = [];
  /** @type {Map<number, Pair>} How far the pointer has carried the piece in each cell. */
  #carried = new Map();

  /**
   * @param {SVGSVGElement} svg
   * @param {import("./game.js").Game} game
   */
  constructor(svg, game) {
    this.svg = svg;
    this.game = game;
    /** It is there from the first "open". */
    this.layout = /** @type {Layout} */ ({});
    game.on("open", () => (this.layout = new Layout(game.figure)));
    game.on("change", () => this.show(game.view.pieces, game.view.journeys, game.duration));
  }

  /** @param {number} cell */
  itemAt = (cell) => this.#items.find(({ cells }) => cells.includes(cell));

  /** @param {number} cell */
  stackAt = (cell) => this.game.figure.stacks.find((cells) => cells.includes(cell));

  /**
   * The cell whose piece is taken by a press on `cell`: on a stack, the top one.
   * @param {number} cell
   */
  grasped = (cell) =>
    this.stackAt(cell)
      ?.filter((own) => this.pieces[own].role === "piece")
      .at(-1) ?? cell;

  /**
   * Shows the pieces, each arriving from where its journey starts.
   * @param {Piece[]} pieces
   * @param {Pair[]} journeys
   */
  show(pieces, journeys = [], duration = 0) {
    const { layout, isLabelled, game } = this;
    const before = { items: this.#items, pieces: this.pieces };
    const goal = game.now.to || game.figure.goal;
    this.#items = draw(this.svg, game.figure, pieces, { layout, isLabelled, goal });
    this.pieces = pieces;
    if (duration && !isCalm.matches) {
      const origins = new Map(journeys.map(([from, to]) => [to, from]));
      for (const { cells, node } of this.#items) {
        const from = origins.get(cells[0]);
        if (from === undefined) continue;
        const options = { duration, easing: this.#carried.size ? "ease-out" : "ease-in-out" };
        this.svg.appendChild(node).animate(this.#route(from, cells[0]), options);
      }
      if (game.figure.kind === "marbles") this.#sink(before, journeys, duration);
    }
    this.#carried.clear();
  }

  /** @type {(from: number, to: number) => Keyframe[]} */
  #route(from, to) {
    const { middles } = this.layout;
    const carried = this.#carried.get(from);
    const [start, end] = [plus(middles[from], carried ?? [0, 0]), middles[to]];
    if (this.game.figure.kind === "pancakes")
      return [frame(start, "scaleY(-1)"), frame(end, "scaleY(1)")];
    if (from === to) return [frame(end, "scale(.8)"), frame(end, "scale(1)")];
    const over = this.stackAt(to)
      ? (carried ? [to] : [from, to]).map((cell) => this.#above(cell))
      : [];
    return [start, ...over, end].map((point) => frame(point));
  }

  /**
   * A marble that has fallen has no journey, and rolls to the nearest hole in its row or column.
   * @param {{items: Item[], pieces: Piece[]}} before
   * @param {Pair[]} journeys
   * @param {number} duration
   */
  #sink(before, journeys, duration) {
    const { middles } = this.layout;
    for (const { cells, node } of before.items) {
      const [cell, start] = [cells[0], middles[cells[0]]];
      const hasStayed = this.pieces[cell].label === before.pieces[cell].label;
      if (hasStayed || journeys.some(([from]) => from === cell)) continue;
      const holes = middles.filter(
        (middle, own) => this.pieces[own].role === "hole" && minus(middle, start).includes(0),
      );
      if (!holes.length) continue;
      const end = middles[this.layout.nearest(start, (middle) => holes.includes(middle))];
      const frames = [frame(start, "scale(1)"), frame(end, "scale(1)"), frame(end, "scale(0)")];
      node.removeAttribute("data-cell");
      this.svg.appendChild(node).animate(frames, 2 * duration).onfinish = () => node.remove();
    }
  }

  /**
   * Shows a piece away from its cell, until the next `show` or `putBack`.
   * @param {Item} item
   * @param {Pair} offset
   */
  carry({ cells, node }, offset) {
    cells.forEach((cell) => this.#carried.set(cell, offset));
    if (node.nextSibling && node.isConnected) this.svg.append(node);
    node.setAttribute("transform", `translate(${plus(this.layout.middles[cells[0]], offset)})`);
  }

  putBack() {
    for (const { cells, node } of this.#items) {
      const [offset, middle] = [this.#carried.get(cells[0]), this.layout.middles[cells[0]]];
      if (!offset) continue;
      node.setAttribute("transform", `translate(${middle})`);
      if (!isCalm.matches) node.animate([frame(plus(middle, offset)), frame(middle)], RETURN_TIME);
    }
    this.#carried.clear();
  }

  /**
   * @param {"hinted" | "held"} mark
   * @param {number[]} marked
   */
  mark(mark, marked) {
    for (const { cells, node } of this.#items) {
      const isMarked = cells.some((cell) => marked.includes(cell));
      if (node.classList.toggle(mark, isMarked)) this.svg.append(node);
    }
  }

  /**
   * Marks the pieces that a move takes, and points the way for one of them.
   * @param {Pair[]} journeys
   */
  showHint(journeys) {
    const starts = journeys.map(([from]) => from);
    this.mark("hinted", starts);
    const { middles } = this.layout;
    const span = (/** @type {Pair} */ [from, to]) =>
      Math.hypot(...minus(middles[from], middles[to]));
    // Long journeys may wrap round. The front of a block is where the arrow covers no label.
    const rank = (/** @type {Pair} */ journey) => {
      const [x, y] = minus(middles[journey[1]], middles[journey[0]]);
      const isBehind = starts.includes(
        this.layout.shifted(journey[0], [x, y].map(Math.sign)) ?? -1,
      );
      return span(journey) + Number(isBehind);
    };
    const [shown] = journeys.filter(span).sort((one, other) => rank(one) - rank(other));
    this.showArrow(
      shown?.map((cell) => (this.stackAt(cell) ? this.#above(cell) : middles[cell])) ?? null,
    );
  }

  /** @param {number} cell Of a stack. */
  #above(cell) {
    const { middles, height } = this.layout;
    return minus(middles[this.stackAt(cell)?.at(-1) ?? cell], [0, height + 16]);
  }

  /**
   * Puts a drawing over the pieces, in place of the last of that name.
   * @param {string} name
   * @param {SVGElement | null} drawing
   */
  #overlay(name, drawing) {
    this.svg.querySelector(`.${name}`)?.remove();
    drawing?.classList.add(name);
    if (drawing) this.svg.append(drawing);
  }

  /** @param {number | null} cell */
  showCursor(cell) {
    const { width, height, middles } = this.layout;
    const place = { ...centred(width, height, 14), transform: `translate(${middles[cell ?? 0]})` };
    this.#overlay("cursor", cell === null ? null : shape("rect", place));
  }

  /** @param {number[][] | null} ends */
  showArrow(ends) {
    if (!ends) return this.#overlay("arrow", null);
    const [x, y] = minus(ends[1], ends[0]);
    // It keeps clear of the labels at its ends.
    const length = Math.hypot(x, y);
    const [tail, tip] = [Math.min(32, 0.3 * length), length - Math.min(24, 0.2 * length)];
    const d = `M${tail},0H${tip}m-17,-15l17,15l-17,15`;
    const transform = `translate(${ends[0]}) rotate(${(Math.atan2(y, x) * 180) / Math.PI})`;
    this.#overlay("arrow", shape("g", { transform }, shape("path", { d }), shape("path", { d })));
  }
}
