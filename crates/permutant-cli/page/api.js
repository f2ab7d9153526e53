// The requests to the server.

/**
 * @typedef {{builtin: string} | {definition: string}} Source
 * @typedef {{name: string, definition: string, stack: boolean, places: [number, number][], links: [number, number][], goal: string, moves: string[]}} Figure
 * @typedef {{word: string, turned: string, label: string, rank: number, turn: number | null, colour: number[] | null, blank: boolean}} Piece
 * @typedef {{state: string, pieces: Piece[], solved: boolean, legal: string[], last: string | null, journeys: [number, number][]}} View
 * @typedef {{status: string, moves?: string[], cost?: number, lower_bound?: number, reason?: string}} Answer
 * @typedef {{states: number, depth: number, counts: number[], farthest: string[], complete: boolean, origin: "goal" | "solved", chart: string, reason?: string}} Census
 * @typedef {{id: string, activity: string, depth: number, best: number | null, states: number, hopeless: boolean}} Progress
 * @typedef {{error: string, help?: string, place?: {line: number, column: number, width: number, text: string}}} Problem
 */

import { call, search as carry } from "./transport.js";

export { Refusal } from "./transport.js";

/** @returns {Promise<{pattern: string, example: string, summary: string}[]>} */
export const builtins = () => call("builtins");

/** @type {(puzzle: Source) => Promise<Figure>} */
export const open = (puzzle) => call("open", { puzzle });

/** @type {(request: object) => Promise<View>} */
export const play = (request) => call("play", request);

/** @param {string} id */
export const cancel = (id) => call("cancel", { id });

/** @type {(route: "deal" | "solve" | "explore", body: object) => (signal: AbortSignal, show: (progress: Progress) => void) => Promise<any>} */
export const search = (route, body) => (signal, show) => carry(route, body, signal, show);
