// Draws a whole position: the board under the pieces, and the pieces on it.

import { css, isColourCoded } from "./colours.js";
import { shape } from "./dom.js";
import { CELL, Layout, minus, plus } from "./layout.js";
import { centred, painterFor } from "./pieces.js";

/**
 * @typedef {import("./api.js").Figure} Figure
 * @typedef {import("./api.js").Piece} Piece
 * @typedef {{cells: number[], node: SVGGElement}} Item What moves as one: a piece, or all of a block.
 */

/** @type {(middle: number[]) => {transform: string}} */
const at = (middle) => ({ transform: `translate(${middle})` });

/** @type {(figure: Figure, layout: Layout) => SVGElement[]} */
function stands({ kind, stacks }, { middles, width, height }) {
  return stacks.map((cells, stack) => {
    const tall = (cells.length - 0.5) * height + 16;
    const floor = height / 2;
    const parts =
      kind === "pegs"
        ? [
            shape("rect", { x: -7, y: -tall, width: 14, height: tall + floor, rx: 7 }),
            shape("rect", { x: 6 - width / 2, y: floor, width: width - 12, height: 16, rx: 8 }),
          ]
        : [shape("path", { d: `M-58,${-tall}h9V0a49,49 0 0 0 98,0V${-tall}h9` })];
    const number = shape("text", { y: floor + 52, "font-size": 30 }, String(stack + 1));
    return shape("g", { ...at(middles[cells[0]]), class: kind }, ...parts, number);
  });
}

/** @type {(figure: Figure, layout: Layout) => SVGElement[]} */
function track({ turntable }, { middles, radius }) {
  const ring = shape("circle", { r: radius, class: "track" });
  if (!turntable.length) return [ring];
  const [first, last] = [Math.min(...turntable), Math.max(...turntable)];
  const isLong = 2 * (last - first) > middles.length;
  const d = `M${middles[first]}A${radius},${radius} 0 ${Number(isLong)} 1 ${middles[last]}`;
  return [ring, shape("path", { d, class: "turntable" })];
}

/**
 * The floor of a board, with its walls and holes.
 * @type {(figure: Figure, layout: Layout, pieces: Piece[]) => SVGElement[]}
 */
function floor({ links, walls }, { middles }, pieces) {
  const lines = links.map(([one, other]) => `M${middles[one]}L${middles[other]}`);
  const squares = middles.map((middle) => `M${minus(middle, [50, 50])}h100v100h-100z`);
  const base = links.length
    ? shape("path", { d: lines.join(""), class: "links" })
    : shape("path", { d: squares.join(""), class: "tray" });
  const spots = pieces.map(({ role }, cell) => {
    const place = { ...at(middles[cell]), class: role === "piece" ? "blank" : role };
    if (role === "wall") return shape("rect", { ...place, ...centred(CELL, CELL, 0) });
    if (role === "hole" || links.length) return shape("circle", { ...place, r: 43 });
    return shape("rect", { ...place, ...centred(88, 88, 13) });
  });
  const fences = walls.map(([one, other]) => {
    const [[x, y], [u, v]] = [middles[one], minus(middles[other], middles[one])];
    return `M${x + (u - v) / 2},${y + (v - u) / 2}l${v},${u}`;
  });
  // Moves on a graph are named by its cells, whose numbers go outside the ring.
  const centre = [0, 1].map(
    (axis) => middles.reduce((sum, at) => sum + at[axis], 0) / middles.length,
  );
  const numbers = (links.length ? middles : []).map((middle, cell) => {
    const way = minus(middle, centre);
    const [x, y] = plus(
      middle,
      way.map((part) => (72 * part) / (Math.hypot(...way) || 1)),
    );
    return shape("text", { x, y, dy: ".35em", "font-size": 24 }, String(cell + 1));
  });
  return [base, ...spots, ...numbers, shape("path", { d: fences.join(""), class: "fences" })];
}

/**
 * Outlines where the pieces must go, if the goal leaves the other cells open.
 * @type {(goal: string, figure: Figure, layout: Layout) => SVGElement[]}
 */
function destinations(goal, { kind, labels }, { middles }) {
  const words = goal.split(/[\s/]+/).filter(Boolean);
  const wanted = words.length === middles.length ? words : [...words.join("")];
  if (kind === "tiles" || wanted.length !== middles.length || !wanted.includes("?")) return [];
  return wanted.flatMap((word, cell) => {
    const colour = labels.find(({ label }) => label === word)?.colour;
    if (!colour) return [];
    const [fill, spot] = [css(colour), centred(80, 80, 12)];
    return shape("rect", { ...at(middles[cell]), ...spot, class: "wanted", fill, stroke: fill });
  });
}

/** @type {(figure: Figure, layout: Layout, pieces: Piece[], goal: string) => SVGElement[]} */
function board(figure, layout, pieces, goal) {
  if (figure.stacks.length) return stands(figure, layout);
  if (figure.kind === "ring") return track(figure, layout);
  if (figure.kind === "stickers" || figure.outlines) return [];
  if (figure.kind !== "pancakes")
    return [...floor(figure, layout, pieces), ...destinations(goal, figure, layout)];
  const [x, y] = layout.middles[pieces.length - 1];
  const plate = { ...at([x, y + layout.height / 2 + 8]), ...centred(layout.width + 40, 16, 8) };
  return [shape("rect", { ...plate, class: "plate" })];
}

/**
 * The cells of each thing that moves.
 * @param {Figure} figure
 * @param {Piece[]} pieces
 */
function grouped({ kind }, pieces) {
  /** @type {Map<string | number, number[]>} */
  const groups = new Map();
  pieces.forEach(({ role, label }, cell) => {
    const key = kind === "blocks" ? label : cell;
    if (role === "piece") groups.set(key, [...(groups.get(key) ?? []), cell]);
  });
  return [...groups.values()];
}

/**
 * @param {SVGSVGElement} svg
 * @param {Figure} figure
 * @param {Piece[]} pieces
 * @returns {Item[]}
 */
export function draw(
  svg,
  figure,
  pieces,
  { layout = new Layout(figure), isLabelled = false, goal = figure.goal } = {},
) {
  const setting = { figure, layout, isLabelled: isLabelled || !isColourCoded(figure) };
  const paint = painterFor(setting);
  const items = grouped(figure, pieces).map((cells) => {
    const [piece, name] = [pieces[cells[0]], figure.cell_names[cells[0]]];
    const place = { ...at(layout.middles[cells[0]]), class: "item", "data-cell": cells[0] };
    const title = name ? [shape("title", {}, name)] : [];
    return { cells, node: shape("g", place, ...title, ...paint(piece, cells, setting)) };
  });
  svg.setAttribute("viewBox", layout.box.join(" "));
  svg.classList.add("picture");
  const under = shape("g", { class: "under" }, ...board(figure, layout, pieces, goal));
  svg.replaceChildren(under, ...items.map((item) => item.node));
  return items;
}

/**
 * A picture that cannot be played.
 * @param {Figure} figure
 * @param {Piece[]} pieces
 */
export function thumbnail(figure, pieces) {
  const svg = shape("svg", { "aria-hidden": "true" });
  draw(svg, figure, pieces);
  return svg;
}
