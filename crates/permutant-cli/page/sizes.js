// The heading of the board: the puzzle's name, and fields for a built-in's size.

import { builtins } from "./api.js";
import { make, onSubmit, part } from "./dom.js";
import { beginning } from "./game.js";
import { applying, clear, reporting } from "./problems.js";
import { Refusal } from "./transport.js";

/** @type {Record<string, string>} What the letters in a built-in's pattern stand for. */
const MEANINGS = { R: "rows", C: "columns", N: "size", K: "reversed", P: "pegs" };
const LETTER = /[A-Z]/g;

/** @param {import("./game.js").Game} game */
export async function setUpSizes(game) {
  let pattern = "";
  let isTyped = false;
  /** @type {import("./api.js").Builtin[]} */
  let known = [];

  function show() {
    const { builtin = "" } = game.now.source;
    const side = Math.sqrt(Number(/^(\d+)-puzzle$/.exec(builtin)?.[1]) + 1);
    const name = side ? `slide:${side}x${side}` : builtin;
    const match = (/** @type {string} */ own) =>
      new RegExp(`^${own.replace(LETTER, "(\\d+)")}$`).exec(name);
    const entry = known.find((own) => match(own.pattern));
    const [, ...sizes] = match(entry?.pattern ?? "") ?? [];
    if (pattern !== (pattern = entry?.pattern ?? "")) {
      const meaning = (/** @type {string} */ letter) =>
        letter === "N" && game.figure.kind === "pegs" ? "discs" : (MEANINGS[letter] ?? letter);
      const field = (/** @type {string} */ letter) =>
        make("label", {}, meaning(letter), make("input", { type: "number", min: 1 }));
      part("sizes").replaceChildren(...(pattern.match(LETTER) ?? []).map(field));
    }
    part("sizes")
      .querySelectorAll("input")
      .forEach((input, index) => (input.value = sizes[index]));
    isTyped = false;
    clear("size-error");
    part("name").textContent = entry?.title ?? game.figure.name;
  }
  game.on("open", show);
  game.on("leave", show);
  game.on("change", () => (document.title = `${game.figure.name} · permutant`));

  async function resize() {
    const sizes = [...part("sizes").querySelectorAll("input")].map((input) => input.value);
    if (!sizes.every((size) => /^\d+$/.test(size)))
      throw new Refusal({ error: "each size must be a whole number" });
    const builtin = pattern.replace(LETTER, () => sizes.shift() ?? "");
    if (builtin !== game.now.source.builtin)
      await game.go(beginning({ builtin }), { isEntry: true });
    isTyped = false;
  }
  game.fields.push(async () => isTyped && applying("size-error", resize));
  const apply = () => reporting("board-error", () => game.inTurn(() => {}, "puzzle"));
  part("sizes").addEventListener("input", () => ((isTyped = true), clear("size-error")));
  part("sizes").addEventListener("change", apply);
  onSubmit("sizes", apply);
  known = await builtins();
}
