// Follows a mouse or a finger on the board, and tells which cells it went from and to.

import { CELL, DIRECTIONS, minus, plus } from "./layout.js";

/**
 * @typedef {import("./api.js").Pair} Pair
 * @typedef {import("./board.js").Board} Board
 * @typedef {"playing" | "arranging" | "painting"} Mode
 * @typedef {{from: number, to: number, arrow: string | null}} Gesture `arrow` is the key that points its way, unless it is a tap.
 */

/** A press that goes no farther, in pixels, is a tap. */
const TAP = 8;
/** A sliding piece is moved in steps of this share of a cell, and slips into a gap from `SLIP` away. */
const [STEP, SLIP] = [0.125, 0.375];

/** @param {number[]} way */
function arrowOf([x, y]) {
  if (Math.abs(x) > Math.abs(y)) return x > 0 ? "ArrowRight" : "ArrowLeft";
  return y > 0 ? "ArrowDown" : "ArrowUp";
}

/**
 * How near to `wanted` a piece gets from `offset`, without going through others. Both are in cells.
 * @param {Board} board
 * @param {number[]} cells
 * @param {number[]} offset
 * @param {number[]} wanted
 */
function slid({ layout, pieces, game }, cells, offset, wanted) {
  const isFree = (/** @type {number | undefined} */ cell) =>
    cell !== undefined && (cells.includes(cell) || pieces[cell].role === "blank");
  const fits = (/** @type {number[]} */ [x, y]) =>
    [Math.floor(x), Math.ceil(x)].every((column) =>
      [Math.floor(y), Math.ceil(y)].every((row) =>
        cells.every((cell) => isFree(layout.shifted(cell, [column, row]))),
      ),
    );
  const lane = game.figure.lanes[pieces[cells[0]].label];
  for (const axis of lane === "row" ? [0] : lane === "column" ? [1] : [0, 1, 0]) {
    while (Math.abs(wanted[axis] - offset[axis]) > STEP / 2) {
      const next = [...offset];
      next[axis] += Math.sign(wanted[axis] - offset[axis]) * STEP;
      const aligned = Math.round(next[1 - axis]);
      if (!fits(next) && Math.abs(next[1 - axis] - aligned) <= SLIP) next[1 - axis] = aligned;
      if (!fits(next)) break;
      offset = next;
    }
  }
  return offset;
}

/**
 * @param {Board} board
 * @param {() => Mode} mode
 * @param {(gesture: Gesture) => void} onGesture While painting, each cell passed is a tap.
 */
export function followPointer(board, mode, onGesture) {
  const { svg, game } = board;
  /** @param {PointerEvent} event */
  const pointOf = (event) => {
    const { x, y } = new DOMPoint(event.x, event.y).matrixTransform(svg.getScreenCTM()?.inverse());
    return [x, y];
  };
  /** Polygons differ in size, so the nearest middle may be a neighbour's. */
  const cellAt = (/** @type {PointerEvent} */ event) => {
    const hit = game.figure.outlines && document.elementFromPoint(event.x, event.y);
    const cell = hit?.closest("#board [data-cell]")?.getAttribute("data-cell");
    return cell ? Number(cell) : board.layout.nearest(pointOf(event));
  };

  svg.addEventListener("pointerdown", (down) => {
    if (down.button !== 0 || !down.isPrimary) return;
    const [{ layout }, { kind, arrows, stacks, gestures }] = [board, game.figure];
    const isPlaying = mode() === "playing";
    const isOutside = (/** @type {PointerEvent} */ event) =>
      document.elementFromPoint(event.x, event.y) === svg && !stacks.length && kind !== "marbles";
    if ((isPlaying && !gestures) || (isOutside(down) && kind !== "pancakes")) return;
    const from = cellAt(down);
    const item = board.itemAt(isPlaying ? board.grasped(from) : from);
    const slides = isPlaying && (kind === "blocks" || (kind === "tiles" && arrows));
    const isCarried = !isPlaying || kind === "tiles" || stacks.length > 0;
    let [offset, isTap] = [[0, 0], true];

    /** @param {PointerEvent} event */
    function move(event) {
      if (mode() === "painting") {
        const cell = cellAt(event);
        return isOutside(event) || onGesture({ from: cell, to: cell, arrow: null });
      }
      isTap &&= Math.hypot(event.x - down.x, event.y - down.y) < TAP;
      if (isTap) return;
      const way = minus(pointOf(event), pointOf(down));
      if (item && slides) {
        offset = slid(board, item.cells, offset, [way[0] / CELL, way[1] / CELL]);
        board.carry(item, [offset[0] * CELL, offset[1] * CELL]);
      } else if (item && isCarried) board.carry(item, way);
      else if (!slides && !isCarried) board.showArrow([pointOf(down), pointOf(event)]);
    }

    /** @param {PointerEvent} up */
    function release(up) {
      if (mode() === "painting") return;
      if (isTap) return onGesture({ from, to: from, arrow: null });
      const way = minus(pointOf(up), pointOf(down));
      const arrow = arrowOf(way);
      let to = cellAt(up);
      if (kind === "blocks") to = layout.nearest(plus(layout.middles[from], way));
      if (slides && offset.some((part) => Math.abs(part) >= 0.5))
        to = layout.shifted(from, offset.map(Math.round)) ?? to;
      const isFlick = to === from && isPlaying && !stacks.length && Math.hypot(...way) > CELL / 4;
      if (isFlick) to = layout.beside(from, way);
      // A row that wraps is dragged off the edge as its last two cells would be.
      if (isFlick && to === from && kind === "pieces")
        return onGesture({
          from: layout.beside(from, minus([0, 0], DIRECTIONS[arrow])),
          to,
          arrow,
        });
      onGesture({ from, to, arrow });
    }

    const stop = new AbortController();
    /** @type {(type: "pointermove" | "pointerup" | "pointercancel", action: (event: PointerEvent) => void) => void} */
    const on = (type, action) =>
      svg.addEventListener(
        type,
        (event) => {
          if (!event.isPrimary) return;
          if (type !== "pointermove") (stop.abort(), board.showArrow(null));
          action(event);
        },
        { signal: stop.signal },
      );
    game.addEventListener("open", () => stop.abort(), { signal: stop.signal });
    svg.setPointerCapture(down.pointerId);
    on("pointermove", move);
    on("pointerup", release);
    on("pointercancel", () => board.putBack());
    move(down);
  });
}
