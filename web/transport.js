// Carries the page's requests to workers. On the static site it takes the place of the server's transport.js.

import { platform } from "./src/browser-platform.js";
import { Client } from "./src/client.js";

export class Refusal extends Error {
  /** @param {{error: string}} problem */
  constructor(problem) {
    super(problem.error);
    this.problem = problem;
  }
}

// Two, so that moves can be made during a search.
const [quick, searching] = [new Client(platform), new Client(platform)];
/** @type {Map<string, AbortController>} */
const running = new Map();
let started = 0;

/** @param {any} answer */
function result(answer) {
  if (answer.error) throw new Refusal(answer);
  return answer.result;
}

/**
 * @param {string} route
 * @param {any} [body]
 */
export async function call(route, body = {}) {
  if (route !== "cancel") return result(await quick.request(route, body));
  running.get(body.id)?.abort();
  return { cancelled: running.has(body.id) };
}

/**
 * @param {string} route
 * @param {object} body
 * @param {AbortSignal} signal
 * @param {(progress: object) => void} onProgress
 */
export async function search(route, body, signal, onProgress) {
  const [id, cancelling] = [String(++started), new AbortController()];
  running.set(id, cancelling);
  /** @param {object} progress */
  const progress = (progress) => signal.aborted || onProgress({ ...progress, id });
  const watch = { signal: AbortSignal.any([signal, cancelling.signal]), progress };
  const answer = await searching.request(route, body, watch).finally(() => running.delete(id));
  signal.throwIfAborted();
  return result(answer);
}
