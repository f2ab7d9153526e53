// The position on the table, and all the ways to change it by hand.

import * as api from "./api.js";
import { Board } from "./board.js";
import { button, counted, enable, find, part, reporting } from "./dom.js";

const MOVE_TIME = 160;
/** So many of the longest names fit in a request. */
const MOVES_AT_ONCE = 2000;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1] };

/**
 * It sends "open" for a new puzzle, "change" for any new position, and "touch" for one that is not a
 * step of the solution.
 */
export class Table extends EventTarget {
  /** @type {api.Source} */
  source = { builtin: "" };
  /** @type {api.View} */
  view = { state: "", pieces: [], solved: false, legal: [], last: null, journeys: [] };
  /** @type {api.Figure | null} */
  figure = null;
  /** @type {string[]} The positions before each move by hand. */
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
      reporting("board-error", () => this.set("solved")),
    );
    part("arrange").addEventListener("click", () => {
      [this.#isArranging, this.#held] = [!this.#isArranging, null];
      this.#show(this.view, 0);
      this.#svg.focus();
    });
  }

  /**
   * Each change waits for the last, so that quick key presses all count.
   * @param {() => Promise<void>} change
   */
  #inTurn(change) {
    const done = this.#queue.then(change);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** Resolves once the changes asked for so far are made. */
  settled = () => this.#queue;

  /** @param {api.Source} source */
  open = (source) =>
    this.#inTurn(async () => {
      const [figure, view] = [
        await api.open(source),
        await api.play({ puzzle: source, state: "solved" }),
      ];
      [this.source, this.figure, this.#earlier, this.#cursor, this.#held] = [
        source,
        figure,
        [],
        0,
        null,
      ];
      this.#board.layOut(figure);
      part("name").textContent = figure.name;
      part("goal").textContent = figure.goal;
      part("moves").replaceChildren(
        ...figure.moves.map((name) => button(name, () => this.#tryMove(name))),
      );
      this.#touch(view);
      this.dispatchEvent(new Event("open"));
    });

  /** @param {string} state */
  set = (state) =>
    this.#inTurn(async () => {
      const view = await api.play({ puzzle: this.source, state });
      this.#earlier = [];
      this.#touch(view);
    });

  /**
   * Shows a step of the solution, unless that has been dropped meanwhile.
   * @param {() => {state: string, moves: string[], isUndone: boolean, done: () => void} | null} step
   * @param {number} duration
   */
  replay = (step, duration) =>
    this.#inTurn(async () => {
      const next = step();
      if (!next) return;
      let [view, made] = [{ ...this.view, state: next.state }, 0];
      do {
        const moves = next.moves.slice(made, (made += MOVES_AT_ONCE)).join(" ");
        view = await api.play({ puzzle: this.source, state: view.state, moves });
      } while (made < next.moves.length);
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

  /** @param {api.View} view */
  #touch(view) {
    this.#show(view, MOVE_TIME);
    this.dispatchEvent(new Event("touch"));
  }

  /** @param {() => {moves: string} | {gesture: [number, number]} | null} wish */
  #move(wish) {
    const move = async () => {
      const wanted = wish();
      const view =
        wanted && (await api.play({ puzzle: this.source, state: this.view.state, ...wanted }));
      if (!view?.last) return;
      this.#earlier.push(this.view.state);
      this.#touch(view);
    };
    return reporting("board-error", () => this.#inTurn(move));
  }

  /** @param {string} name */
  #tryMove(name) {
    return this.#move(() => (this.view.legal.includes(name) ? { moves: name } : null));
  }

  #undo() {
    const undo = async () => {
      const state = this.#earlier.pop();
      if (state) this.#touch(await api.play({ puzzle: this.source, state }));
    };
    return reporting("board-error", () => this.#inTurn(undo));
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  #gesture(from, to) {
    if (!this.#isArranging) return this.#move(() => ({ gesture: [from, to] }));
    const first = from === to ? this.#held : from;
    [this.#cursor, this.#held] = [to, first === null ? to : null];
    this.#showMarks();
    return first === null
      ? null
      : reporting("board-error", () => this.#inTurn(() => this.#swap(first, to)));
  }

  /**
   * A piece that is swapped with itself is turned.
   * @param {number} one
   * @param {number} other
   */
  async #swap(one, other) {
    const words = this.view.pieces.map((piece) => piece.word);
    const { word, label, turn } = this.view.pieces[one];
    [words[one], words[other]] = [words[other], words[one]];
    if (one === other && turn !== null) {
      const steps = turn === 0 ? 0 : Number(/\^(\d+)$/.exec(word)?.[1] ?? 1);
      // The last of its orientations is followed by the first.
      words[one] =
        steps > 0 && turn * (steps + 1) > steps - 0.001 ? label : `${label}^${steps + 1}`;
    }
    const view = await api.play({ puzzle: this.source, state: words.join(" ") });
    this.#earlier = [];
    this.#touch(view);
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
