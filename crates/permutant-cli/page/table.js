// Playing by hand: gestures, the buttons under the board, and what they say of the game.

import { advice } from "./advice.js";
import { play } from "./api.js";
import { arranged } from "./arranging.js";
import { Board } from "./board.js";
import { isColourCoded } from "./colours.js";
import { button, counted, enable, find, make, onClick, part } from "./dom.js";
import { followPointer } from "./dragging.js";
import { request } from "./game.js";
import { minus } from "./layout.js";
import { Painting } from "./painting.js";
import { reporting } from "./problems.js";
import { setting } from "./storage.js";

/** With more moves than this, only those that can be made have buttons. */
const FEW_MOVES = 12;

export class Table {
  /** @type {import("./dragging.js").Mode} */
  mode = "playing";
  cursor = 0;
  /** @type {number | null} The cell that was picked, and waits for a second. */
  #held = null;

  /** @param {import("./game.js").Game} game */
  constructor(game) {
    this.game = game;
    this.board = new Board(find("board", SVGSVGElement), game);
    this.painting = new Painting(this.board);
    this.board.isLabelled = setting("labels") ?? false;
    followPointer(
      this.board,
      () => this.mode,
      (gesture) => this.gesture(gesture),
    );
    game.on("open", () => this.#open());
    game.on("change", () => ((this.#held = null), this.#show()));
    game.on("paint", () => this.#show());
    game.on("restore", () => this.setMode(this.painting.isUnfinished ? "painting" : "playing"));
    onClick("undo", () => this.undo());
    onClick("reset", () => this.#act(() => (game.send("overrule"), game.reset()), "puzzle"));
    for (const mode of /** @type {const} */ (["arranging", "painting"]))
      onClick(mode, () => {
        const toggle = () => {
          this.setMode(this.mode === mode ? "playing" : mode);
          if (this.mode === mode) this.board.svg.focus({ preventScroll: true });
        };
        this.#act(toggle);
      });
    onClick("labels", () => {
      setting("labels", (this.board.isLabelled = !this.board.isLabelled));
      this.board.show(this.board.pieces);
      this.#show();
    });
  }

  /**
   * @param {() => unknown} change
   * @param {import("./game.js").Need} [need]
   */
  #act = (change, need) => reporting("board-error", () => this.game.inTurn(change, need));

  /** @param {import("./dragging.js").Mode} mode */
  setMode(mode) {
    [this.mode, this.#held] = [mode, null];
    this.#show();
  }

  /** @param {string} name */
  move = (name) => this.#act(() => this.game.move({ moves: name }));

  undo() {
    const back = () => {
      const hadPainting = this.painting.isUnfinished;
      this.game.send("overrule");
      return hadPainting || this.game.undo();
    };
    return this.#act(back, "puzzle");
  }

  /** @param {number | null} cell */
  hold(cell) {
    this.#held = cell;
    const isTop = this.mode === "playing";
    this.board.mark("held", cell === null ? [] : [isTop ? this.board.grasped(cell) : cell]);
  }

  /** @param {import("./dragging.js").Gesture} gesture */
  async gesture({ from, to, arrow }) {
    const { game, board, mode } = this;
    const { figure } = game;
    this.cursor = to;
    if (mode === "painting") return this.painting.paint(to);
    if (!arrow && (mode === "arranging" || figure.stacks.length)) {
      const isEmpty = board.pieces[board.grasped(to)].role === "blank";
      if (this.#held === null) return this.hold(mode === "playing" && isEmpty ? null : to);
      from = this.#held;
    }
    this.hold(null);
    await this.#act(async () => {
      if (figure !== game.figure) return;
      const tilt = arrow && figure.kind === "marbles" && figure.arrows?.[arrow];
      if (tilt && mode === "playing") return game.move({ moves: tilt });
      if (arrow && from === to) return;
      if (mode === "playing") return this.#drag(from, to);
      const state = arranged(board, from, to);
      if (state) await game.begin(state, {}, {});
    });
    board.putBack();
  }

  /**
   * Where a move is one step, a block takes as many as bring it nearer.
   * @param {number} from
   * @param {number} to
   */
  async #drag(from, to) {
    const { game, board } = this;
    const { middles } = board.layout;
    const gap = (/** @type {number} */ cell) => Math.hypot(...minus(middles[cell], middles[to]));
    while ((await game.move({ gesture: [from, to] })) && game.figure.kind === "blocks") {
      const reached = game.view.journeys.find(([start]) => start === from)?.[1] ?? to;
      if (reached === to || gap(reached) >= gap(from)) return;
      from = reached;
    }
  }

  /**
   * Marks a move's button, and the pieces that it takes. Only within a turn.
   * @param {string} name
   * @param {string} words
   */
  async suggest(name, words) {
    const { game, board } = this;
    const { journeys } = await play({ ...request(game.now), moves: name });
    let taken = journeys.filter(([from]) => game.view.pieces[from].role === "piece");
    const isTapped = game.figure.kind === "lights" || game.figure.kind === "pancakes";
    for (const [cell] of isTapped ? [...taken].sort(([a], [b]) => b - a) : []) {
      if ((await play({ ...request(game.now), gesture: [cell, cell] })).last !== name) continue;
      taken = [[cell, cell]];
      break;
    }
    this.setMode("playing");
    board.showHint(taken);
    const list = part("moves");
    for (const chip of list.querySelectorAll("button"))
      if (chip.classList.toggle("hinted", chip.textContent === name))
        list.scrollTop = chip.offsetTop;
    part("advice").replaceChildren(make("strong", {}, words));
  }

  #open() {
    const { moves, kind } = this.game.figure;
    [this.mode, this.cursor] = ["playing", 0];
    part("moves").replaceChildren(...moves.map((name) => button(name, () => this.move(name))));
    part("moves").classList.remove("varying");
    part("painting").hidden = part("labels").hidden =
      kind !== "stickers" || !isColourCoded(this.game.figure);
  }

  #show() {
    const { game, board, mode } = this;
    const { view, figure, now } = game;
    const legal = new Set(view.legal);
    const hidesIllegal = figure.moves.length > FEW_MOVES;
    for (const chip of part("moves").querySelectorAll("button")) {
      const isLegal = legal.has(chip.textContent ?? "");
      enable(chip, isLegal);
      chip.hidden = hidesIllegal && !isLegal;
      chip.classList.remove("hinted");
    }
    // A list whose length changes must not resize the board.
    if (hidesIllegal && legal.size < figure.moves.length) part("moves").classList.add("varying");
    const isPainted = this.painting.isUnfinished;
    enable(part("undo"), game.earlier.length > 0 || isPainted);

    const made = now.made ? counted(now.made, "move") : "";
    const [done, undone] = now.to
      ? ["Target reached", "Not at the target"]
      : ["Solved", "Not solved"];
    const standing = view.solved ? `${done}${made && ` in ${made}`}` : made || undone;
    part("standing").textContent = isPainted ? "Being painted" : standing;
    part("standing").classList.toggle("solved", view.solved && !isPainted);

    for (const id of ["arranging", "painting"])
      part(id).setAttribute("aria-pressed", String(mode === id));
    part("labels").setAttribute("aria-pressed", String(board.isLabelled));
    part("palette").hidden = mode !== "painting";
    board.svg.classList.toggle("live", figure.gestures || mode !== "playing");
    board.showCursor(mode === "playing" ? null : this.cursor);
    this.hold(this.#held);
    const [words, keys] = advice(figure, view.pieces, mode);
    part("advice").replaceChildren(words, make("span", { class: "for-keys" }, ` ${keys}`));
  }
}
