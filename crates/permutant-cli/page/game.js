// The puzzle, the position and the moments before it. Every change to them is made here.

import * as api from "./api.js";

/**
 * @typedef {{state: string, after: string | null}} Position The last move may bar the next.
 * @typedef {"nothing" | "puzzle" | "target" | "position"} Need How much of what has been typed an action depends on.
 */

/**
 * A solution, and how far along it the game has come.
 * @typedef {object} Solution
 * @property {api.Answer} answer
 * @property {string[]} moves
 * @property {Position & {made: number}} origin
 * @property {number} step
 * @property {Position} here The position after `step` moves. The game may have left it.
 * @property {boolean} isShown False for one that only gives hints.
 */

/**
 * All that Undo brings back.
 * @typedef {object} Moment
 * @property {api.Source} source
 * @property {string} state
 * @property {string | null} after
 * @property {string} start The state in which the game began.
 * @property {number} made The moves made since then.
 * @property {string} to The target, or nothing for the puzzle's own goal.
 * @property {boolean} isMaking Whether the task is to make the target from the solved state.
 * @property {Solution | null} solution
 */

/**
 * @typedef {object} Manner
 * @property {Moment[]} [earlier] What Undo goes through afterwards. By default it gains the present.
 * @property {boolean} [isEntry] Whether Back returns to the present.
 * @property {api.View} [view] The new moment's, if it is known.
 * @property {number} [duration] Of the journeys in `view`, in milliseconds.
 */

const MOVE_TIME = 170;

/** @type {(source: api.Source, state?: string) => Moment} No state stands for the puzzle's first. */
export const beginning = (source, state = "") => ({
  source,
  state,
  after: null,
  start: "",
  made: 0,
  to: "",
  isMaking: false,
  solution: null,
});

/** @type {(journeys: api.Pair[]) => api.Pair[]} */
export const reversed = (journeys) => journeys.map(([from, to]) => [to, from]);

/** @param {Moment} moment */
export const request = ({ source, state, after, to }) => ({
  puzzle: source,
  state,
  after,
  to: to || undefined,
});

/**
 * It sends "entry" before a change that Back should undo, "open" for a new puzzle, "change" for
 * every new moment, and "leave". Others send "overrule" when typed positions are to be dropped,
 * and "restore" when an entry of the history has been opened.
 */
export class Game extends EventTarget {
  now = beginning({});
  /** @type {Moment[]} */
  earlier = [];
  /** Like `view`, it is there from the first "open". */
  figure = /** @type {api.Figure} */ ({});
  view = /** @type {api.View} */ ({});
  /** How long the journeys of `view` should take. */
  duration = 0;
  isOpen = false;
  /** @type {((need: Need) => Promise<unknown>)[]} Each applies what its field holds, or rejects. */
  fields = [];
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #visit = new AbortController();

  /** @type {(event: string, action: () => unknown) => void} */
  on = (event, action) => this.addEventListener(event, action);

  /** @param {string} event */
  send = (event) => this.dispatchEvent(new Event(event));

  /** The browser has gone to another entry of its history, which no change under way may reach. */
  leave() {
    this.#visit.abort();
    this.#visit = new AbortController();
    if (this.isOpen) this.send("leave");
  }

  /**
   * Each change waits for the last, so that quick key presses all count; and for what has been
   * typed, so that nothing acts on a stale board. The methods below belong within a turn.
   * @param {() => unknown} change
   * @param {Need} need
   */
  inTurn(change = () => {}, need = "position") {
    const { signal } = this.#visit;
    const done = this.#queue.then(async () => {
      signal.throwIfAborted();
      for (const apply of need === "nothing" ? [] : this.fields) await apply(need);
      signal.throwIfAborted();
      await change();
    });
    this.#queue = done.catch(() => {});
    return done;
  }

  /**
   * Nothing changes if the puzzle, the state or the target is refused.
   * @param {Moment} moment
   * @param {Manner} manner
   */
  async go(moment, { earlier, isEntry, view, duration = 0 } = {}) {
    const { signal } = this.#visit;
    const isNew = !this.isOpen || !api.isSame(moment.source, this.now.source);
    const figure = isNew ? await api.open(moment.source) : this.figure;
    view ??= await api.play(request({ ...moment, state: moment.state || figure.start }));
    signal.throwIfAborted();
    if (isEntry) this.send("entry");
    this.earlier = earlier ?? (this.isOpen ? [...this.earlier, this.now] : []);
    const source = isNew ? moment.source : this.now.source;
    this.now = { ...moment, source, state: view.state, start: moment.start || view.state };
    [this.figure, this.view, this.duration, this.isOpen] = [figure, view, duration, true];
    if (isNew) this.send("open");
    this.send("change");
  }

  /**
   * Starts another game with the same puzzle and task.
   * @param {string} state
   * @param {Partial<Moment>} task
   * @param {Manner} manner
   */
  begin(state, task = {}, manner = { isEntry: true }) {
    const { source, to, isMaking } = this.now;
    return this.go({ ...beginning(source, state), to, isMaking, ...task }, manner);
  }

  /**
   * Whether a move was made.
   * @param {{moves: string} | {gesture: api.Pair}} wish
   */
  async move(wish) {
    if ("moves" in wish && !this.view.legal.includes(wish.moves)) return false;
    const { signal } = this.#visit;
    const view = await api.play({ ...request(this.now), ...wish });
    if (!view.last) return false;
    const here = { state: view.state, after: view.last };
    let { solution } = this.now;
    // States are compared, as two quarter turns may make the solution's half turn.
    if (solution && solution.step < solution.moves.length) {
      const moves = solution.moves[solution.step];
      const ahead = await api.play({ ...request(this.now), ...solution.here, moves });
      if (ahead.state === view.state)
        solution = { ...solution, step: solution.step + 1, here: { ...here, after: moves } };
    }
    signal.throwIfAborted();
    const moment = { ...this.now, ...here, made: this.now.made + 1, solution };
    await this.go(moment, { view, duration: MOVE_TIME });
    return true;
  }

  async undo() {
    const [moment, { journeys }] = [this.earlier.at(-1), this.view];
    if (!moment) return;
    const view = await api.play(request(moment));
    const isMove = moment.made === this.now.made - 1 && moment.start === this.now.start;
    view.journeys = isMove && this.view.last ? reversed(journeys) : [];
    const duration = view.journeys.length ? MOVE_TIME : 0;
    await this.go(moment, { view, duration, earlier: this.earlier.slice(0, -1) });
  }

  async reset() {
    const { start, made, state, solution } = this.now;
    if (!made && state === start) return;
    const isFromStart = solution?.origin.state === start && !solution.origin.after;
    const here = { state: start, after: null };
    const rewound = isFromStart ? { ...solution, step: 0, here } : null;
    await this.go({ ...this.now, ...here, made: 0, solution: rewound });
  }

  /** The solution, if the game is on it. */
  get followed() {
    const { solution, state } = this.now;
    return solution?.here.state === state ? solution : null;
  }
}
