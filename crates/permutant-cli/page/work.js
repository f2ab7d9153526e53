// A search whose progress is shown in a box, with a button that ends it early.

import { cancel } from "./api.js";
import { button, capitalised, counted, make, part } from "./dom.js";
import { search } from "./transport.js";

/** A search that ends sooner, in milliseconds, shows no progress. */
const BRIEF = 120;

/** @param {import("./api.js").Progress} progress */
function described({ activity, depth, best, states, hopeless }) {
  const bounds = `at least ${depth}${best === null ? "" : `, at most ${best}`} moves`;
  const far = activity === "searching" ? bounds : `distance ${depth}`;
  const advice = hopeless ? " A proof is out of reach: cancel, and find one fast." : "";
  return `${capitalised(activity)}: ${far}, ${counted(states, "state")}.${advice}`;
}

export class Work {
  #stop = new AbortController();
  #line = make("span", { class: "note" });
  #box;
  #id = "";

  /** @param {string} id */
  constructor(id) {
    this.#box = part(id);
    const end = () => (this.#id ? cancel(this.#id).catch(() => this.drop()) : this.drop());
    this.#box.append(make("progress", { "aria-label": "Working" }), this.#line);
    this.#box.append(button("Cancel", end));
  }

  /** Ends the search and discards its answer, which is no longer wanted. */
  drop() {
    this.#stop.abort();
    this.#box.hidden = true;
  }

  /**
   * @param {"deal" | "solve" | "explore"} route
   * @param {object} body
   */
  async run(route, body) {
    this.drop();
    const stop = (this.#stop = new AbortController());
    [this.#id, this.#line.textContent] = ["", "Starting."];
    const timer = setTimeout(() => stop.signal.aborted || (this.#box.hidden = false), BRIEF);
    try {
      const result = await search(route, body, stop.signal, (progress) => {
        if (!stop.signal.aborted)
          [this.#id, this.#line.textContent] = [progress.id, described(progress)];
      });
      stop.signal.throwIfAborted();
      return result;
    } finally {
      clearTimeout(timer);
      if (stop === this.#stop) this.#box.hidden = true;
    }
  }
}
