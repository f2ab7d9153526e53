// The position on the table, and all the ways to change it by hand.

import * as api from "./api.js";
import { Board } from "./board.js";
import { button, counted, enable, find, part, reporting } from "./dom.js";

const MOVE_TIME = 160;
/** So many of the longest names fit in a request. */
const MOVES_AT_ONCE = 2000;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1] };

/** @typedef {"nothing" | "puzzle" | "position"} Need How much of what has been typed an action depends on. */

/**
 * It sends "open" for a new puzzle, "change" for any new position, "touch" for one that is not a
 * step of the solution, and "replace" for one that overrules the typed position.
 */
export class Table extends EventTarget {
  /** @type {api.Source} */
  source = { builtin: "" };
  /** @type {api.View} */
  view = { state: "", pieces: [], solved: false, legal: [], last: null, journeys: [] };
  /** @type {api.Figure | null} */
  figure = null;
  /** @type {string | null} The move by hand that made the last "touch", if one did. */
  moved = null;
  /** @type {(need: Need) => Promise<void>} Applies what has been typed, or rejects. */
  catchUp = async () => {};
  /** @type {api.View[]} The positions before each move by hand. */
  #earlier = [];
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #svg = find("board", SVGSVGElement);
  #board = new Board(this.#svg, (from, to) => this.#gesture(from, to));
  #isArranging = false;
  #cursor = 0;
  /** @type {number | null} */
  #held = null;

  constructor() {
    super();
    this.#svg.addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey || event.altKey) && this.#press(event.key))
        event.preventDefault();
    });
    part("undo").addEventListener("click", () => this.#undo());
    part("reset").addEventListener("click", () =>
      reporting("board-error", () => this.replace("solved")),
    );
    part("arrange").addEventListener("click", () =>
      this.#byHand(() => {
        [this.#isArranging, this.#held] = [!this.#isArranging, null];
        this.#show(this.view, 0);
        this.#svg.focus();
      }),
    );
  }

  /**
   * Each change waits for the last, so that quick key presses all count; and for what has been
   * typed, so that nothing acts on a stale board.
   * @param {() => unknown} change
   * @param {Need} need
   */
  inTurn(change, need = "position") {
    const done = this.#queue.then(() => this.catchUp(need)).then(change);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** @param {() => unknown} change */
  #byHand(change) {
    return reporting("board-error", () => this.inTurn(change));
  }

  /**
   * Resolves once the table shows all that was asked for or typed so far.
   * @param {Need} [need]
   */
  settled = (need) => this.inTurn(() => {}, need);

  /**
   * Only within a turn, as is `set`.
   * @param {api.Source} source
   */
  async open(source) {
    const figure = await api.open(source);
    const view = await api.play({ puzzle: source, state: "solved" });
    [this.source, this.figure, this.#earlier] = [source, figure, []];
    [this.#cursor, this.#held] = [0, null];
    this.#board.layOut(figure);
    part("name").textContent = figure.name;
    part("goal").textContent = figure.goal;
    part("moves").replaceChildren(
      ...figure.moves.map((name) => button(name, () => this.#tryMove(name))),
    );
    this.#touch(view);
    this.dispatchEvent(new Event("open"));
  }

  /** @param {string} state */
  async set(state) {
    const view = await api.play({ puzzle: this.source, state });
    this.#earlier = [];
    this.#touch(view);
  }

  /**
   * @param {string} state
   * @param {api.Source} [source] The puzzle that it is meant for, which may have been closed since.
   */
  replace = (state, source) =>
    this.inTurn(async () => {
      if (source && source !== this.source) return;
      await this.set(state);
      this.dispatchEvent(new Event("replace"));
    }, "puzzle");

  /**
   * The part of a request that names a position. Its last move may bar the next.
   * @param {api.View} view
   */
  position = (view = this.view) => ({ puzzle: this.source, state: view.state, after: view.last });

  /**
   * Shows a step of the solution, unless that has been dropped meanwhile.
   * @param {() => {from: api.View, moves: string[], isUndone: boolean, done: () => void} | null} step
   * @param {number} duration
   */
  replay = (step, duration) =>
    this.inTurn(async () => {
      const next = step();
      if (!next) return;
      /** @type {api.View} */
      let view = { ...next.from, journeys: [] };
      for (let made = 0; made < next.moves.length; made += MOVES_AT_ONCE) {
        const moves = next.moves.slice(made, made + MOVES_AT_ONCE).join(" ");
        view = await api.play({ ...this.position(view), moves });
      }
      const undone = this.view.journeys.map(
        ([from, to]) => /** @type {[number, number]} */ ([to, from]),
      );
      this.#earlier = [];
      this.#show(view, duration, next.isUndone ? undone : view.journeys);
      next.done();
    });

  /** @param {string | undefined} name */
  suggest(name) {
    for (const chip of part("moves").children) {
      if (chip.classList.toggle("hinted", chip.textContent === name))
        chip.scrollIntoView({ block: "nearest" });
    }
  }

  /**
   * @param {api.View} view
   * @param {number} duration
   */
  #show(view, duration, journeys = view.journeys) {
    this.view = view;
    this.#board.show(view.pieces, duration ? journeys : [], duration);
    this.#showMarks();
    for (const chip of part("moves").children)
      enable(chip, view.legal.includes(chip.textContent ?? ""));
    enable(part("undo"), this.#earlier.length > 0);
    this.suggest(undefined);
    const made = this.#earlier.length ? counted(this.#earlier.length, "move") : "";
    part("standing").textContent = view.solved
      ? `Solved${made && ` in ${made}`}`
      : made || "Not solved";
    part("standing").classList.toggle("solved", view.solved);
    part("arrange").setAttribute("aria-pressed", String(this.#isArranging));
    part("advice").textContent = this.#advice();
    this.#svg.classList.toggle("arranging", this.#isArranging);
    this.dispatchEvent(new Event("change"));
  }

  #showMarks() {
    this.#board.mark("cursor", this.#cursor);
    this.#board.mark("held", this.#held);
  }

  #advice() {
    const { pieces } = this.view;
    if (this.#isArranging) {
      const turning = pieces.some((piece) => piece.turn !== null)
        ? " Pick a piece twice to turn it."
        : "";
      return `Drag a piece onto another to swap them, or pick both with the arrow keys and Enter.${turning}`;
    }
    if (pieces.some((piece) => piece.blank))
      return "Click a tile to slide it, or use the arrow keys.";
    if (this.figure?.stack) return "Click a piece to flip the stack from there, or choose a move.";
    return "Drag a piece the way it should go, or choose a move. Its letter works too, with Shift for the inverse.";
  }

  /**
   * @param {api.View} view
   * @param {string | null} moved
   */
  #touch(view, moved = null) {
    this.moved = moved;
    this.#show(view, moved ? MOVE_TIME : 0);
    this.dispatchEvent(new Event("touch"));
  }

  /** @param {() => {moves: string} | {gesture: [number, number]} | null} wish */
  #move(wish) {
    return this.#byHand(async () => {
      const wanted = wish();
      const view = wanted && (await api.play({ ...this.position(), ...wanted }));
      if (!view?.last) return;
      this.#earlier.push(this.view);
      this.#touch(view, view.last);
    });
  }

  /** @param {string} name */
  #tryMove(name) {
    return this.#move(() => (this.view.legal.includes(name) ? { moves: name } : null));
  }

  #undo() {
    return this.#byHand(() => {
      const view = this.#earlier.pop();
      if (view) this.#touch(view);
    });
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  #gesture(from, to) {
    if (!this.#isArranging) return void this.#move(() => ({ gesture: [from, to] }));
    const first = from === to ? this.#held : from;
    [this.#cursor, this.#held] = [to, first === null ? to : null];
    this.#showMarks();
    const { source } = this;
    if (first !== null) this.#byHand(() => source === this.source && this.#swap(first, to));
  }

  /**
   * A piece that is swapped with itself is turned.
   * @param {number} one
   * @param {number} other
   */
  #swap(one, other) {
    const words = this.view.pieces.map((piece) => piece.word);
    [words[one], words[other]] = [words[other], words[one]];
    if (one === other) words[one] = this.view.pieces[one].turned;
    return this.set(words.join(" "));
  }

  /**
   * Whether the key means something.
   * @param {string} key
   */
  #press(key) {
    const arrow = ARROWS[key];
    if (this.#isArranging) {
      if (arrow) this.#cursor = this.#board.beside(this.#cursor, arrow);
      else if (key === "Enter" || key === " ") this.#gesture(this.#cursor, this.#cursor);
      else if (key === "Escape") this.#held = null;
      else return false;
      this.#showMarks();
    } else if (arrow && this.view.pieces.some((piece) => piece.blank)) {
      this.#move(() => {
        const blank = this.view.pieces.findIndex((piece) => piece.blank);
        const tile = this.#board.beside(
          blank,
          arrow.map((step) => -step),
        );
        return tile === blank ? null : { gesture: [tile, blank] };
      });
    } else if (key === "Backspace") {
      this.#undo();
    } else {
      const capital = key.toUpperCase();
      const names = key === key.toLowerCase() ? [key, capital] : [`${capital}'`, key];
      const name = names.find((name) => key.length === 1 && this.figure?.moves.includes(name));
      if (name === undefined) return false;
      this.#tryMove(name);
    }
    return true;
  }
}
