// Draws one piece of each kind, about the middle of its first cell.

import { colourOf, css, hsl, inkOn } from "./colours.js";
import { shape } from "./dom.js";
import { CELL, minus, plus } from "./layout.js";

/**
 * @typedef {import("./api.js").Piece} Piece
 * @typedef {{figure: import("./api.js").Figure, layout: import("./layout.js").Layout, isLabelled: boolean}} Setting
 * @typedef {(piece: Piece, cells: number[], setting: Setting) => SVGElement[]} Painter
 */

/** @type {(width: number, height: number, rx: number) => Record<string, number>} */
export const centred = (width, height, rx) => ({
  x: -width / 2,
  y: -height / 2,
  width,
  height,
  rx,
});

/**
 * @param {string} text
 * @param {number[]} colour What it is written on.
 * @param {number} size The largest.
 * @param {number} width The room for it.
 */
function label(text, colour, size, width, [x, y] = [0, 0]) {
  const fitted = Math.min(size, (1.5 * width) / [...text].length);
  return shape("text", { x, y, dy: ".35em", "font-size": fitted, fill: inkOn(colour) }, text);
}

/**
 * A bar on the side that the piece has turned to.
 * @param {Piece} piece
 */
function turnMark(piece) {
  if (piece.turn === null) return [];
  const bar = { ...centred(30, 8, 4), y: -39, transform: `rotate(${360 * piece.turn})` };
  return [shape("rect", { ...bar, class: "turn", fill: inkOn(colourOf(piece)) })];
}

/** @type {Painter} */
function tile(piece) {
  const colour = colourOf(piece);
  const face = shape("rect", { ...centred(92, 92, 14), class: "face", fill: css(colour) });
  return [face, ...turnMark(piece), label(piece.label, colour, 40, 78)];
}

/** @type {Painter} */
function ball(piece, _, { figure }) {
  const [colour, r] = [colourOf(piece), figure.kind === "ring" || figure.links.length ? 47 : 40];
  const gleam = `M${-0.74 * r},${-0.2 * r}A${0.77 * r},${0.77 * r} 0 0 1 ${-0.3 * r},${-0.7 * r}`;
  return [
    shape("circle", { r, class: "face", fill: css(colour) }),
    shape("path", { d: gleam, class: "gleam" }),
    ...turnMark(piece),
    label(piece.label, colour, 0.82 * r, 1.5 * r),
  ];
}

/** @type {Painter} */
function water(piece, [cell], { figure, layout: { height } }) {
  const colour = colourOf(piece);
  const isLowest = figure.stacks.some((cells) => cells[0] === cell);
  const sides = isLowest ? `v${height - 44}a44,44 0 0 0 88,0` : `v${height + 1}h88`;
  const d = `M-44,${-height / 2}${sides}V${-height / 2}z`;
  const face = shape("path", { d, class: "face flat", fill: css(colour) });
  return [face, label(piece.label, colour, 32, 70)];
}

/** @type {Painter} */
function disc(piece, _, { figure, layout }) {
  const sizes = figure.labels.map(({ label }) => Number(label)).filter(Number.isFinite);
  const smaller = sizes.filter((size) => size < Number(piece.label)).length;
  const share = sizes.length > 1 ? smaller / (sizes.length - 1) : 0.6;
  const [width, colour] = [(layout.width - 24) * (0.32 + 0.68 * share), colourOf(piece)];
  const face = { ...centred(width, layout.height - 3, 20), class: "face", fill: css(colour) };
  return [shape("rect", face), label(piece.label, colour, 28, width - 16)];
}

/** @type {Painter} */
function pancake({ label: text, rank, turn, colour }, _, { layout }) {
  const [width, height] = [layout.width * (0.24 + 0.76 * rank), layout.height - 5];
  const crust = colour ?? hsl(42 - 14 * rank, 0.86, 0.76 - 0.13 * rank);
  const parts = [
    shape("rect", { ...centred(width, height, height / 2), class: "face", fill: css(crust) }),
    label(text, crust, 28, width - 30),
  ];
  if (turn === null) return parts;
  const side = { ...centred(width - 34, 10, 5), y: height / 2 - 11, class: "turn burnt" };
  return [...parts, shape("rect", { ...side, transform: `rotate(${360 * turn})` })];
}

/** @type {Painter} */
function car(piece, cells, { figure }) {
  const [colour, length] = [colourOf(piece), cells.length * CELL - 12];
  const isUpright = figure.lanes[piece.label] === "column";
  const along = ((cells.length - 1) * CELL) / 2;
  /** @type {[number, number]} */
  const middle = isUpright ? [0, along] : [along, 0];
  const [front, rear] = [length / 2 - 38, 24 - length / 2];
  const glass = `M${front},-29q14,29 0,58l-22,-5v-48zM${rear},-26q-8,26 0,52l14,-3v-46z`;
  const wheel = (/** @type {number} */ x) =>
    shape("rect", { ...centred(34, 90, 6), x: x - 17, class: "wheel" });
  const body = shape(
    "g",
    { transform: `translate(${middle}) rotate(${isUpright ? 90 : 0})` },
    wheel(length / 2 - 42),
    wheel(42 - length / 2),
    shape("rect", { ...centred(length, 80, 26), class: "face", fill: css(colour) }),
    shape("path", { d: glass, class: "glass" }),
  );
  return [body, label(piece.label, colour, 38, 60, middle)];
}

/** @type {Painter} */
function block(piece, cells, setting) {
  const { figure, layout } = setting;
  const offsets = cells.map((cell) => minus(layout.middles[cell], layout.middles[cells[0]]));
  const across = figure.lanes[piece.label] === "row" ? 1 : 0;
  const hasLane = Object.hasOwn(figure.lanes, piece.label);
  if (hasLane && cells.length > 1 && offsets.every((offset) => !offset[across]))
    return car(piece, cells, setting);
  // Squares and the bridges between them, whose thick stroke rounds the corners.
  const squares = cells.map((cell, index) => {
    const has = (/** @type {number[]} */ steps) =>
      cells.includes(layout.shifted(cell, steps) ?? -1);
    const [right, below] = [has([1, 0]), has([0, 1])];
    const box = (isWide = false, isTall = false) =>
      `M${minus(offsets[index], [32, 32])}h${isWide ? 164 : 64}v${isTall ? 164 : 64}h${isWide ? -164 : -64}z`;
    return right && below && has([1, 1]) ? box(true, true) : box(right) + box(false, below);
  });
  const [colour, d] = [colourOf(piece), squares.join("")];
  const [x, y] = [0, 1].map(
    (axis) => offsets.reduce((sum, at) => sum + at[axis], 0) / cells.length,
  );
  const isInside = [Math.floor, Math.ceil].every((one) =>
    [Math.floor, Math.ceil].every((other) =>
      cells.includes(layout.shifted(cells[0], [one(x / CELL), other(y / CELL)]) ?? -1),
    ),
  );
  return [
    shape("path", { d, class: "face rim" }),
    shape("path", { d, class: "block", fill: css(colour), stroke: css(colour) }),
    label(piece.label, colour, 40, 78, isInside ? [x, y] : [0, 0]),
  ];
}

/** @param {number[][]} corners */
function area(corners) {
  const crosses = corners.map(([x, y], at) => {
    const [u, v] = corners[(at + 1) % corners.length];
    return x * v - u * y;
  });
  return Math.abs(crosses.reduce((sum, cross) => sum + cross)) / 2;
}

/** @type {Painter} */
function sticker(piece, [cell], { figure, layout, isLabelled }) {
  /** @type {(paint: number[], corners?: number[][]) => {paint: number[], points?: number[][]}} */
  const placed = (paint, corners) => ({
    paint,
    points: corners?.map(([x, y]) => minus([x * CELL, y * CELL], layout.middles[cell])),
  });
  const facets = piece.facets.map((facet) => placed(...facet));
  const parts = facets.length ? facets : [placed(colourOf(piece), figure.outlines?.[cell])];
  const faces = parts.map(({ paint, points }) => {
    const style = { class: "face sticker", fill: css(paint) };
    return points
      ? shape("polygon", { ...style, points: points.join(" ") })
      : shape("rect", { ...style, ...centred(CELL, CELL, 12) });
  });
  const { paint, points = [] } = parts[parts.length - 1];
  const room = points.length ? Math.sqrt(area(points)) : CELL;
  const [x, y] = points.reduce(plus, [0, 0]).map((sum) => sum / (points.length || 1));
  const size = (figure.labels.some((own) => own.label.length > 2) ? 0.28 : 0.46) * room;
  const name = isLabelled ? [label(piece.label, paint, size, 0.56 * room, [x, y])] : [];
  return [...faces, ...turnMark(piece), ...name];
}

/** @type {Painter} */
function light({ turn, word }) {
  const colour = turn ? hsl(48 + 240 * Math.abs(turn - 0.5), 1, 0.64) : [52, 60, 80];
  const face = { ...centred(88, 88, 20), class: "face", fill: css(colour) };
  const level = turn && turn !== 0.5 ? [label(word.split("^").at(-1) ?? "", colour, 34, 60)] : [];
  return [shape("rect", face), shape("circle", { r: 26, class: turn ? "lit" : "unlit" }), ...level];
}

/** @param {Setting} setting */
export function painterFor({ figure: { kind, links, outlines, pours } }) {
  if (outlines) return sticker;
  const painters = {
    tiles: links.length ? ball : tile,
    blocks: block,
    marbles: ball,
    pegs: disc,
    tubes: pours ? water : ball,
    pancakes: pancake,
    ring: ball,
    stickers: sticker,
    lights: light,
    pieces: tile,
  };
  return painters[kind];
}
