// The state that results when a piece is moved by hand, against the rules.

import { CELL, minus } from "./layout.js";

/**
 * Its text, or null if the piece cannot go there. A piece that is put where it was is turned.
 * @param {import("./board.js").Board} board
 * @param {number} from
 * @param {number} to
 */
export function arranged(board, from, to) {
  const { pieces, layout, game } = board;
  const words = pieces.map((piece) => piece.word);
  const isBlank = (/** @type {number} */ cell) => pieces[cell].role === "blank";
  const [source, destination] = [board.stackAt(from), board.stackAt(to)];
  if (from === to) {
    words[from] = pieces[from].turned;
  } else if (game.figure.kind === "blocks") {
    const cells = board.itemAt(from)?.cells ?? [];
    const steps = minus(layout.middles[to], layout.middles[from]).map((part) => part / CELL);
    const ends = cells.map((cell) => layout.shifted(cell, steps) ?? -1);
    if (!ends.every((end) => cells.includes(end) || (end >= 0 && isBlank(end)))) return null;
    const blank = pieces.find((piece) => piece.role === "blank")?.word ?? "";
    cells.forEach((cell) => (words[cell] = blank));
    ends.forEach((end) => (words[end] = pieces[from].word));
  } else if (source && destination && (isBlank(from) || isBlank(to))) {
    if (isBlank(from)) return null;
    [words[from], words[to]] = [words[to], words[from]];
    // Pieces settle at the bottom of their stacks.
    for (const cells of new Set([source, destination])) {
      const isEmpty = (/** @type {string} */ word) => Number(word === pieces[to].word);
      const settled = cells.map((cell) => words[cell]).sort((a, b) => isEmpty(a) - isEmpty(b));
      cells.forEach((cell, level) => (words[cell] = settled[level]));
    }
  } else {
    if ([from, to].some((cell) => ["wall", "hole"].includes(pieces[cell].role))) return null;
    [words[from], words[to]] = [words[to], words[from]];
  }
  const { stacks } = game.figure;
  const rows = stacks.length ? stacks.map((cells) => cells.map((cell) => words[cell])) : [words];
  return rows.map((row) => row.join(" ")).join(" / ");
}
