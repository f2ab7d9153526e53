// Finds a solution of the position on the table, and steps or plays through it.

import * as api from "./api.js";
import { Work, counted, enable, find, make, part, reporting } from "./dom.js";

const STEP_TIME = 260;
/** A long solution is played faster, down to this time for a move. */
const LEAST_STEP_TIME = 25;
/** The moves that are listed on either side of the next. */
const WINDOW = 150;

/** @param {api.Answer} answer */
function verdict({ status, moves, cost, lower_bound: bound, reason }) {
  if (status === "unsolvable") return `There is no solution: ${reason}.`;
  if (!moves) return `Stopped, as ${reason}. No solution is shorter than ${bound}.`;
  if (!moves.length) return "It is solved already.";
  const size =
    counted(moves.length, "move") + (cost === moves.length ? "" : ` at a cost of ${cost}`);
  if (status === "optimal")
    return `${size}, proved ${cost === moves.length ? "shortest" : "cheapest"}.`;
  return `${size}; no solution takes less than ${bound}${reason ? `, and ${reason}` : ""}.`;
}

/**
 * The cheaper solution and the higher bound of two answers for one position.
 * @param {api.Answer} earlier
 * @param {api.Answer} later
 * @returns {api.Answer}
 */
function combined(earlier, later) {
  const { moves, cost } = (earlier.cost ?? Infinity) < (later.cost ?? Infinity) ? earlier : later;
  const bound = Math.max(earlier.lower_bound ?? 0, later.lower_bound ?? 0);
  const status = cost === bound ? "optimal" : later.status;
  return { ...later, status, moves, cost, lower_bound: bound };
}

export class Player {
  #table;
  #work = new Work("solve-work");
  #seek = find("seek", HTMLInputElement);
  /** @type {string[]} */
  #moves = [];
  /** @type {api.View} */
  #start;
  /** @type {{position: string, answer: api.Answer} | null} The last search's. */
  #known = null;
  #made = 0;
  /** @type {object | null} Stands for the run of Play that is under way. */
  #playing = null;
  /** @type {string[]} What is left of the last hint's solution. */
  #hinted = [];

  /** @param {import("./table.js").Table} table */
  constructor(table) {
    this.#table = table;
    this.#start = table.view;
    // The next step would apply text that is half typed.
    addEventListener("input", () => (this.#playing = null));
    table.addEventListener("touch", () => {
      // Hints that are followed keep to one solution, or they might go round in circles.
      this.#hinted = table.moved === this.#hinted[0] ? this.#hinted.slice(1) : [];
      this.#work.drop();
      this.#load([], "");
    });
    /** @type {(id: string, action: () => Promise<unknown>, event?: string) => void} */
    const on = (id, action, event = "click") =>
      part(id).addEventListener(event, () => reporting("solve-error", action));
    on("solve", () => this.#solve(false));
    on("fast", () => this.#solve(true));
    on("hint", () => this.#hint());
    on("back", () => this.#jump(() => this.#made - 1));
    on("forward", () => this.#jump(() => this.#made + 1));
    on("seek", () => this.#jump(() => this.#seek.valueAsNumber), "input");
    on("play", () => this.#play());
  }

  /**
   * @param {boolean} fast
   * @returns {Promise<api.Answer>}
   */
  async #search(fast) {
    this.#playing = null;
    await this.#table.settled();
    this.#load([], "");
    const request = this.#table.position();
    const position = JSON.stringify(request);
    /** @type {api.Answer} */
    let answer = await this.#work.run(api.search("solve", { ...request, fast }));
    if (this.#known?.position === position) answer = combined(this.#known.answer, answer);
    this.#known = { position, answer };
    return answer;
  }

  /** @param {boolean} fast */
  async #solve(fast) {
    const answer = await this.#search(fast);
    this.#load(answer.moves ?? [], verdict(answer));
  }

  async #hint() {
    await this.#table.settled();
    if (this.#made < this.#moves.length) this.#hinted = this.#moves.slice(this.#made);
    if (!this.#hinted.length) {
      const answer = await this.#search(true);
      this.#hinted = answer.moves ?? [];
      if (!this.#hinted.length) return void (part("advice").textContent = verdict(answer));
    }
    this.#table.suggest(this.#hinted[0]);
    part("advice").textContent =
      `Try ${this.#hinted[0]}. It can be solved in ${counted(this.#hinted.length, "move")}.`;
  }

  /**
   * @param {string[]} moves
   * @param {string} words
   */
  #load(moves, words) {
    [this.#moves, this.#made, this.#playing] = [moves, 0, null];
    this.#start = this.#table.view;
    this.#seek.max = String(moves.length);
    part("verdict").textContent = words;
    part("player").hidden = !moves.length;
    this.#show();
  }

  #show() {
    const first = Math.max(0, this.#made - WINDOW);
    const names = this.#moves.slice(first, this.#made + WINDOW).map((name) => make("span", name));
    names.slice(0, this.#made - first).forEach((name) => name.classList.add("done"));
    const [list, next] = [part("solution"), names[this.#made - first]];
    next?.classList.add("next");
    list.replaceChildren(
      ...names.flatMap((name) => [name, " "]),
      this.#made + WINDOW < this.#moves.length ? "…" : "",
    );
    list.scrollTop = (next?.offsetTop ?? list.scrollHeight) - list.clientHeight / 2;
    this.#seek.valueAsNumber = this.#made;
    part("made").textContent = `${this.#made} of ${this.#moves.length}`;
    part("play").textContent = this.#playing ? "Pause" : "Play";
    enable(part("back"), this.#made > 0);
    enable(part("forward"), this.#made < this.#moves.length);
  }

  /** @param {() => number} target */
  #jump(target) {
    this.#playing = null;
    return this.#go(target, STEP_TIME);
  }

  /**
   * @param {() => number} target Asked only when its turn comes.
   * @param {number} duration
   */
  async #go(target, duration) {
    const moves = this.#moves;
    const step = () => {
      const made = target();
      if (moves !== this.#moves || made < 0 || made > moves.length) return null;
      const before = this.#made;
      const [from, first] = made > before ? [this.#table.view, before] : [this.#start, 0];
      const done = () => {
        if (moves === this.#moves) [this.#made, this.#hinted] = [made, []];
      };
      return { from, moves: moves.slice(first, made), isUndone: made === before - 1, done };
    };
    await this.#table.replay(step, duration);
    this.#show();
  }

  async #play() {
    const run = (this.#playing = this.#playing ? null : {});
    const duration = Math.max(LEAST_STEP_TIME, Math.min(STEP_TIME, 20_000 / this.#moves.length));
    try {
      if (run && this.#made === this.#moves.length) await this.#go(() => 0, 0);
      while (run && this.#playing === run && this.#made < this.#moves.length) {
        await this.#go(() => this.#made + 1, duration);
        await new Promise((resolve) => setTimeout(resolve, duration * 1.25));
      }
    } finally {
      if (this.#playing === run) this.#playing = null;
      this.#show();
    }
  }
}
