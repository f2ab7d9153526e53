// Sets a position by colouring its stickers. A painting is kept until it makes a state.

import { colourOf, css, inkOn } from "./colours.js";
import { button, make, onClick, part } from "./dom.js";
import { applying, clear } from "./problems.js";
import { kept } from "./storage.js";
import { Refusal } from "./transport.js";

const UNPAINTED = { label: "?", colour: [150, 156, 168] };

export class Painting {
  /** @type {string[] | null} The label in each cell, while they are not yet the game's. */
  #labels = null;
  #brush = "";
  #board;

  /** @param {import("./board.js").Board} board */
  constructor(board) {
    const { game } = (this.#board = board);
    game.on("open", () => {
      this.#labels = null;
      this.#brush = this.#colours[0]?.label;
      const swatches = this.#colours.map((entry, index) => {
        const swatch = button(make("span", {}, entry.label), () => this.choose(index));
        const colour = colourOf({ ...entry, rank: 0 });
        Object.assign(swatch.style, { background: css(colour), color: inkOn(colour) });
        swatch.append(make("small"));
        return swatch;
      });
      part("swatches").replaceChildren(...(game.figure.kind === "stickers" ? swatches : []));
    });
    game.on("change", () => this.show());
    game.on("leave", () => (this.#labels = null));
    game.on("overrule", () => this.#set(null));
    game.on("restore", () => this.#set(kept("painting")));
    onClick("wipe", () => this.#set(board.pieces.map(() => UNPAINTED.label)));
    game.fields.push(async (need) => {
      if (need === "position" && this.#labels) await applying("board-error", () => this.#apply());
    });
  }

  get #colours() {
    return this.#board.game.figure.labels;
  }

  get isUnfinished() {
    return this.#labels !== null;
  }

  /** @param {number} index */
  choose(index) {
    this.#brush = this.#colours[index]?.label ?? this.#brush;
    this.show();
  }

  /** @param {number} cell */
  paint(cell) {
    const { pieces, game } = this.#board;
    if (pieces[cell].label === this.#brush) return;
    clear("board-error");
    this.#set(pieces.map(({ label }, own) => (own === cell ? this.#brush : label)));
    // Until the last sticker is painted, a refusal is no news.
    if (this.#tallies().every(({ has, needs }) => has === needs))
      game.inTurn(() => this.#apply(), "nothing").catch(() => {});
  }

  /** @param {string[] | null} labels */
  #set(labels) {
    const hadPainting = this.isUnfinished;
    kept("painting", (this.#labels = labels));
    if (hadPainting && !labels) this.#board.show(this.#board.game.view.pieces);
    this.show();
    this.#board.game.send("paint");
  }

  #tallies() {
    /** @type {(pieces: {label: string}[], label: string) => number} */
    const count = (pieces, label) => pieces.filter((piece) => piece.label === label).length;
    const { pieces, game } = this.#board;
    return this.#colours.map(({ label }) => ({
      label,
      has: count(pieces, label),
      needs: count(game.view.pieces, label),
    }));
  }

  async #apply() {
    const [labels, { game }] = [this.#labels, this.#board];
    if (!labels) return;
    const wrong = this.#tallies().find(({ has, needs }) => has !== needs);
    if (wrong) {
      const error = `the painting has ${wrong.has} stickers of ${wrong.label}, and needs ${wrong.needs}`;
      throw new Refusal({ error, help: "finish it, or press Undo to drop it" });
    }
    await game.begin(labels.join(" "), {}, {});
    if (labels === this.#labels) this.#set(null);
  }

  show() {
    const [labels, { game }] = [this.#labels, this.#board];
    if (game.figure.kind !== "stickers") return;
    const entry = (/** @type {number} */ cell) =>
      this.#colours.find(({ label }) => label === labels?.[cell]) ?? UNPAINTED;
    if (labels)
      this.#board.show(
        game.view.pieces.map((piece, cell) => ({ ...piece, ...entry(cell), facets: [] })),
      );
    this.#tallies().forEach(({ label, has, needs }, index) => {
      const swatch = part("swatches").children[index];
      swatch.setAttribute("aria-pressed", String(label === this.#brush));
      swatch.children[1].textContent = ` ${has}/${needs}`;
    });
  }
}
