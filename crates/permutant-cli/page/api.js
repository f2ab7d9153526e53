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

export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.error);
    this.problem = problem;
  }
}

/**
 * @param {string} route
 * @param {object} body
 * @param {AbortSignal | null} signal
 */
async function post(route, body, signal) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(`api/${route}`, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
    signal,
  });
  if (!response.ok) throw new Refusal(await response.json());
  return response;
}

/** @returns {Promise<{pattern: string, example: string, summary: string}[]>} */
export const builtins = async () => (await fetch("api/builtins")).json();

/**
 * @param {Source} puzzle
 * @returns {Promise<Figure>}
 */
export const open = async (puzzle) => (await post("open", { puzzle }, null)).json();

/**
 * @param {{puzzle: Source, state: string, after?: string | null, moves?: string, gesture?: [number, number]}} request
 * @returns {Promise<View>}
 */
export const play = async (request) => (await post("play", request, null)).json();

/** @param {string} id Of a search, which then answers with what it has found. */
export const cancel = (id) => post("cancel", { id }, null);

/**
 * A search for `Work.run`. Its answer is lines of progress, and last the result or a problem.
 * @template T
 * @param {"deal" | "solve" | "explore"} route
 * @param {object} body
 * @returns {(signal: AbortSignal, show: (progress: Progress) => void) => Promise<T>}
 */
export const search = (route, body) => async (signal, show) => {
  const reader = (await post(route, body, signal)).body
    ?.pipeThrough(new TextDecoderStream())
    .getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    signal.throwIfAborted();
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.error) throw new Refusal(message);
      if (message.result) return message.result;
      show(message.progress);
    }
  }
  throw new Error("the answer broke off");
};
