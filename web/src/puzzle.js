// The package's interface. index.d.ts describes it.

import { Client } from "./client.js";

/** @typedef {Record<string, any>} Options */

const MOVES = ["metric", "moves"];
const GOAL = [...MOVES, "from_", "to", "to_any", "wildcards"];
const LIMITS = ["time", "memory", "no_cache", "signal", "progress"];
const SEARCH = [...GOAL, ...LIMITS, "max_depth", "effort", "engine"];
const SOLVE = [...SEARCH, "then", "free", "fast", "first", "all", "limit", "slack"];
const DEAL = ["seed", "distance", "unique", "unsolvable", "hardest", "rising", "walk", "solutions"];

/** @type {Client} */
let client;

/** @param {import("./client.js").Platform} platform */
export function runOn(platform) {
  client = new Client(platform);
}

export const close = () => client.close();

export class PuzzleError extends Error {
  name = "PuzzleError";

  /** @param {{error: string, help?: string, place?: {line: number, column: number}}} problem */
  constructor({ error, help, place }) {
    super(help ? `${error}; ${help}` : error);
    this.line = place?.line ?? null;
    this.column = place?.column ?? null;
  }
}

export class LimitError extends Error {
  name = "LimitError";
}

/**
 * @param {string} route
 * @param {object} body
 * @param {import("./client.js").Watch} [watch]
 */
async function ask(route, body, watch) {
  const answer = await client.request(route, body, watch);
  if (answer.error) throw answer.limit ? new LimitError(answer.error) : new PuzzleError(answer);
  for (const warning of answer.warnings) console.warn(`permutant: ${warning}`);
  return answer.result;
}

export async function builtin_puzzles() {
  /** @type {{pattern: string, summary: string}[]} */
  const all = await ask("builtins", {});
  return Object.fromEntries(all.map(({ pattern, summary }) => [pattern, summary]));
}

/** @param {any} state Text, a list in cell order, or a list of rows. */
function stateText(state) {
  if (typeof state === "string") return state;
  if (!state?.[Symbol.iterator]) throw new TypeError("a state is text, a list, or a list of rows");
  /** @type {(item: any) => any} */
  const plain = (item) => (typeof item === "object" && item ? Array.from(item, plain) : item);
  return JSON.stringify(plain(state));
}

/** @param {any} moves */
const movesText = (moves) => (typeof moves === "string" ? moves : [...moves].join(" "));

/**
 * @template T
 * @param {any} value
 * @param {(value: any) => T} convert
 */
const given = (value, convert) => (value == null ? undefined : convert(value));

/** @param {Options} record */
const solution = (record) => ({
  ...{ moves: null, length: null, cost: null, lower_bound: null, reason: null, stages: [] },
  ...record,
});

/**
 * @param {Options} options
 * @param {string[]} names
 */
function check(options, names) {
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown)
    throw new TypeError(`there is no option ${unknown} here; there are ${names.join(", ")}`);
}

export class Puzzle {
  #source;
  /** @type {Options} */
  #facts = { name: "slide" };

  /** @param {Options} source */
  constructor(source) {
    if (typeof source !== "object") throw new TypeError("use `await Puzzle.open(name)`");
    this.#source = source;
  }

  /**
   * @param {Options} source
   * @param {Options} options
   */
  static async #load(source, { metric, moves }) {
    const puzzle = new Puzzle({ ...source, metric, moves: given(moves, movesText) });
    // Plain `slide` has no shape until it is given a board.
    if (source.builtin?.toLowerCase() !== "slide")
      puzzle.#facts = await puzzle.#call("open", {}, []);
    return puzzle;
  }

  /** @param {string} name */
  static async open(name, options = {}) {
    check(options, MOVES);
    return Puzzle.#load({ builtin: String(name) }, options);
  }

  /**
   * @param {string} text
   * @param {Options} options
   */
  static async from_definition(text, options = {}) {
    check(options, [...MOVES, "file"]);
    return Puzzle.#load({ definition: String(text), file: options.file }, options);
  }

  /** @param {string} name */
  #fact(name) {
    if (name in this.#facts) return this.#facts[name];
    throw new PuzzleError({
      error: "nothing shows the board's shape",
      help: "name it, as in slide:4x4",
    });
  }

  get name() {
    return this.#fact("name");
  }

  get cells() {
    return this.#fact("cells");
  }

  get moves() {
    return [...new Set(this.#fact("moves"))];
  }

  get solved() {
    return this.#fact("solved");
  }

  get cell_names() {
    return this.#fact("cell_names");
  }

  get goal_names() {
    return this.#fact("goal_names");
  }

  definition() {
    return this.#fact("definition");
  }

  /**
   * @param {string} method
   * @param {Options} options
   * @param {string[]} names Of the options that it takes.
   */
  async #call(method, options, names, more = {}) {
    check(options, names);
    const { metric, moves, to, to_any, then, signal, progress, ...plain } = options;
    const { from_, free, time, memory, distance } = plain;
    const body = {
      ...Object.fromEntries(Object.entries(plain).filter(([, value]) => value != null)),
      puzzle: {
        ...this.#source,
        metric: metric ?? this.#source.metric,
        moves: given(moves, movesText) ?? this.#source.moves,
      },
      from_: given(from_, stateText),
      to: [to, ...(to_any ?? [])].filter((goal) => goal != null).map(stateText),
      then: (typeof then === "string" ? [then] : [...(then ?? [])]).map(stateText),
      free: given(free, movesText),
      time: given(time, String),
      memory: given(memory, String),
      distance: given(distance, (own) => (Array.isArray(own) ? own : [own, own])),
      ...more,
    };
    return ask(
      `method:${method}`,
      body,
      names.includes("signal") ? { signal, progress } : undefined,
    );
  }

  /**
   * @param {any} state
   * @param {Options} options
   */
  async solve(state, { scramble, ...options } = {}) {
    const inputs = [
      given(state, stateText),
      given(scramble, (own) => `moves:${movesText(own)}`),
    ].filter((text) => text !== undefined);
    const hasEnds = options.from_ != null && (options.to ?? options.to_any) != null;
    if (inputs.length + Number(hasEnds) !== 1) {
      throw new PuzzleError({ error: "give one of a state, a scramble, or both from_ and to" });
    }
    return solution(await this.#call("solve", options, SOLVE, { inputs }));
  }

  /** @param {Iterable<any>} states */
  async solve_many(states, options = {}) {
    const inputs = Array.from(states, stateText);
    return (await this.#call("solve_many", options, SOLVE, { inputs })).map(solution);
  }

  /** @param {Iterable<any>} states */
  async distances(states, options = {}) {
    return this.#call("distances", options, SEARCH, { inputs: Array.from(states, stateText) });
  }

  /**
   * @param {any} state
   * @param {any} moves
   */
  async shorten(state, moves, options = {}) {
    const more = { inputs: [stateText(state)], sequence: movesText(moves) };
    return solution(await this.#call("shorten", options, [...GOAL, ...LIMITS, "effort"], more));
  }

  /**
   * @param {any} state
   * @param {any} moves
   */
  async check(state, moves, options = {}) {
    const more = { inputs: [stateText(state)], sequence: movesText(moves) };
    return this.#call("check", options, GOAL, more);
  }

  /** @param {any} moves */
  async apply(moves, options = {}) {
    return this.#call("apply", options, ["metric", "from_"], { sequence: movesText(moves) });
  }

  async explore(options = {}) {
    const names = [...GOAL, ...LIMITS, "max_depth", "farthest"];
    return { reason: null, ...(await this.#call("explore", options, names)) };
  }

  async count_states(options = {}) {
    return given(await this.#call("info", options, [...MOVES, ...LIMITS, "from_"]), BigInt) ?? null;
  }

  /**
   * @param {number | null} [n]
   * @param {Options} options
   */
  async scramble(n, { as_ = "states", ...options } = {}) {
    if (!["states", "moves"].includes(as_)) throw new TypeError("as_ is states or moves");
    const more = { n: n ?? 1, as_moves: as_ === "moves" };
    const dealt = await this.#call("scramble", options, [...GOAL, ...LIMITS, ...DEAL], more);
    return n == null ? dealt[0] : dealt;
  }
}
