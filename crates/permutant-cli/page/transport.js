// Carries requests to `permutant serve`. The static site has another file in this one's place.

export class Refusal extends Error {
  /** @param {import("./api.js").Problem} problem */
  constructor(problem) {
    super(problem.error);
    this.problem = problem;
  }
}

/**
 * @param {string} route
 * @param {object | undefined} body
 * @param {AbortSignal | null} signal
 */
async function send(route, body, signal) {
  const headers = { "content-type": "application/json" };
  const post = { method: "POST", headers, body: JSON.stringify(body), signal };
  const response = await fetch(`api/${route}`, route === "builtins" ? {} : post);
  if (!response.ok) throw new Refusal(await response.json());
  return response;
}

/**
 * @param {"builtins" | "open" | "play" | "detect" | "cancel"} route
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export const call = async (route, body) => (await send(route, body, null)).json();

/**
 * The answer is lines of progress, and last the result or a problem.
 * @param {"deal" | "solve" | "explore"} route
 * @param {object} body
 * @param {AbortSignal} signal
 * @param {(progress: import("./api.js").Progress) => void} onProgress
 * @returns {Promise<any>}
 */
export async function search(route, body, signal, onProgress) {
  const response = await send(route, body, signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    signal.throwIfAborted();
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.error) throw new Refusal(message);
      if (message.result) return message.result;
      onProgress(message.progress);
    }
  }
  throw new Error("the answer broke off");
}
