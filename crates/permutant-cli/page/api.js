// The requests, and the types of their answers. docs/page.md describes them.

import { call } from "./transport.js";

/**
 * @typedef {{builtin?: string, definition?: string, file?: string, pieces?: string, metric?: string, moves?: string}} Source
 * @typedef {{pattern: string, example: string, summary: string, title: string}} Builtin
 * @typedef {[number, number]} Pair
 * @typedef {{state: string, pieces: Piece[], solved: boolean, legal: string[], last: string | null, journeys: Pair[]}} View
 * @typedef {{status: string, moves?: string[], cost?: number, lower_bound?: number, reason?: string}} Answer
 * @typedef {{states: number, depth: number, counts: number[], farthest: string[], complete: boolean, origin: "goal" | "solved", reason?: string}} Census
 * @typedef {{id: string, activity: string, depth: number, best: number | null, states: number, hopeless: boolean}} Progress
 * @typedef {{error: string, help?: string, place?: {line: number, column: number, width: number, text: string}}} Problem
 * @typedef {{found: "definition" | "state" | "scramble", puzzle: Source, state: string | null}} Detected
 */

/**
 * @typedef {object} Piece
 * @property {string} word
 * @property {string} turned
 * @property {string} label
 * @property {number} rank
 * @property {number | null} turn
 * @property {number[] | null} colour
 * @property {[number[], Pair[]][]} facets
 * @property {"piece" | "blank" | "wall" | "hole"} role
 */

/**
 * @typedef {object} Figure
 * @property {string} name
 * @property {string} definition
 * @property {"tiles" | "blocks" | "marbles" | "pegs" | "tubes" | "pancakes" | "ring" | "stickers" | "lights" | "pieces"} kind
 * @property {Pair[]} places
 * @property {Pair[][] | null} outlines
 * @property {Pair[]} links
 * @property {Pair[]} walls
 * @property {number[][]} stacks
 * @property {Record<string, string>} lanes
 * @property {(string | null)[]} cell_names
 * @property {{label: string, colour: number[] | null}[]} labels
 * @property {string} start
 * @property {string} solved
 * @property {string} goal
 * @property {string[]} goals
 * @property {string[]} moves
 * @property {string[]} generators
 * @property {string[]} allowed
 * @property {string[]} metrics
 * @property {string | null} metric
 * @property {string} legend
 * @property {boolean} gestures
 * @property {Record<string, string> | null} arrows
 * @property {boolean} family
 * @property {boolean} pours
 * @property {number[]} turntable The cells of a ring that a move rearranges. `open` below finds them.
 */

/** So many of the longest names fit in a request. */
const MOVES_AT_ONCE = 2000;
/** A ring has two shifts and a reversal, and perhaps their inverses. */
const RING_MOVES = 6;

/** @type {Promise<Builtin[]> | null} */
let listed = null;

/** @returns {Promise<Builtin[]>} */
export const builtins = () =>
  (listed ??= call("builtins").catch((error) => {
    listed = null;
    throw error;
  }));

/**
 * @param {{puzzle: Source, state: string, after?: string | null, to?: string, moves?: string, gesture?: Pair}} request
 * @returns {Promise<View>}
 */
export const play = (request) => call("play", request);

/**
 * Like `play`, for any number of moves.
 * @param {{puzzle: Source, state: string, after?: string | null, to?: string}} request
 * @param {string[]} moves
 */
export async function playAll(request, moves) {
  const batch = (/** @type {number} */ at) => moves.slice(at, at + MOVES_AT_ONCE).join(" ");
  let view = await play({ ...request, moves: batch(0) });
  for (let at = MOVES_AT_ONCE; at < moves.length; at += MOVES_AT_ONCE)
    view = await play({ ...request, state: view.state, after: view.last, moves: batch(at) });
  return view;
}

/** @param {Source} puzzle */
export async function open(puzzle) {
  /** @type {Figure} */
  const figure = { turntable: [], ...(await call("open", { puzzle })) };
  if (figure.kind !== "ring") return figure;
  const request = { puzzle, state: figure.start };
  for (const moves of (await play(request)).legal.slice(0, RING_MOVES)) {
    const cells = (await play({ ...request, moves })).journeys.map(([from]) => from);
    if (cells.length < figure.places.length - 1) figure.turntable = cells;
  }
  return figure;
}

/**
 * @param {{text: string, file?: string, puzzle?: Source}} request
 * @returns {Promise<Detected>}
 */
export const detect = (request) => call("detect", request);

/** @param {string} id Of a search, which then answers with what it has found. */
export const cancel = (id) => call("cancel", { id });

/** @type {(keyof Source)[]} */
export const SOURCE_KEYS = ["builtin", "definition", "file", "pieces", "metric", "moves"];

/** @type {(one: Source, other: Source) => boolean} */
export const isSame = (one, other) =>
  SOURCE_KEYS.every((key) => (one[key] ?? null) === (other[key] ?? null));
