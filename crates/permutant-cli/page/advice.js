// What the line under the board says.

import { capitalised } from "./dom.js";

/** @typedef {import("./api.js").Figure} Figure */

/**
 * The move that a letter or a digit makes. Shift asks for the inverse, unless both cases are moves.
 * @param {Figure} figure
 * @param {string} key
 */
export function moveOfKey({ moves, kind }, key) {
  const capital = key.toUpperCase();
  const hasBoth = moves.includes(key.toLowerCase()) && moves.includes(capital);
  const names = key === key.toLowerCase() || hasBoth ? [key, capital] : [`${capital}'`, key];
  if (kind === "pancakes") names.push(`R${key}`);
  return key.length === 1 ? names.find((name) => moves.includes(name)) : undefined;
}

/** @param {Figure} figure */
function byPointer({ kind, lanes, arrows }) {
  const onto = "or tap one and then the other";
  return {
    tiles: "tap a tile or drag it into a gap",
    blocks: Object.keys(lanes).length ? "drag a piece along its lane" : "drag a block",
    marbles: arrows ? "drag anywhere to tilt the board" : "drag a piece the way it should go",
    pegs: `drag a disc from peg to peg, ${onto}`,
    tubes: `drag from stack to stack, ${onto}`,
    pancakes: "tap a pancake to flip it with all above it",
    ring: "drag a piece along the ring, or to where a move takes it",
    stickers: "drag a sticker to where it should go",
    lights: "tap a light to press it",
    pieces: "drag a piece to where a move takes it",
  }[kind];
}

/** @param {Figure} figure */
function byKeys(figure) {
  const { arrows, stacks, moves, kind } = figure;
  if (arrows) return "The arrow keys work too.";
  if (stacks.length) return stacks.length < 10 ? "Their numbers are keys too." : "";
  if (kind === "pancakes" && moveOfKey(figure, "2")) return "A digit flips that many.";
  const key = moves.find((name) => name.length === 1)?.toUpperCase();
  if (!key) return "";
  const [plain, shifted] = [key.toLowerCase(), key].map((typed) => moveOfKey(figure, typed));
  const more = shifted && shifted !== plain ? `, and with Shift, ${shifted}` : "";
  return `The key ${key} makes the move ${plain}${more}.`;
}

/**
 * @param {Figure} figure
 * @param {import("./api.js").Piece[]} pieces
 * @param {import("./dragging.js").Mode} mode
 * @returns {[string, string]} For any user, and for one with a keyboard.
 */
export function advice(figure, pieces, mode) {
  if (mode === "painting")
    return [
      "Choose a colour, then tap or stroke the stickers.",
      "Digits choose, the arrow keys move, and Enter paints.",
    ];
  if (mode === "playing")
    return [
      capitalised(`${figure.gestures ? byPointer(figure) : "press a move below"}.`),
      byKeys(figure),
    ];
  const how =
    figure.kind === "blocks" ? "to any free place" : "onto another place, or tap the two in turn";
  const turning = pieces.some((piece) => piece.turn !== null) ? " Tap one twice to turn it." : "";
  return [`Drag a piece ${how}.${turning}`, "The arrow keys move, and Enter picks."];
}
