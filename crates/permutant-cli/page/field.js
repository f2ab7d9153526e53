// A text field that shows a part of the game, until the user types something else in it.

import { find, onSubmit } from "./dom.js";
import { applying, clear, reporting } from "./problems.js";
import { kept } from "./storage.js";

/**
 * The page has `id`, `id-form` and `id-error` for it. Typed text is kept until it has been applied.
 * @param {import("./game.js").Game} game
 * @param {string} id
 * @param {{needs: import("./game.js").Need[], shown: () => string, apply: (text: string) => Promise<unknown>}} part
 */
export function setUpField(game, id, { needs, shown, apply }) {
  const field = find(id, HTMLTextAreaElement);
  let isTyped = false;
  /** @param {string | null} text */
  function set(text) {
    isTyped = text !== null;
    kept(id, text);
    if (field.value !== (text ?? shown())) field.value = text ?? shown();
    clear(`${id}-error`);
  }
  // Typed text goes along to a new entry of the history.
  game.on("entry", () => kept(id, null));
  game.on("change", () => (isTyped ? kept(id, field.value) : (field.value = shown())));
  game.on("leave", () => ((isTyped = false), clear(`${id}-error`)));
  game.on("overrule", () => set(null));
  game.on("restore", () => set(kept(id) || null));
  field.addEventListener("input", () => set(field.value));

  game.fields.push(async (need) => {
    if (!isTyped || !needs.includes(need)) return;
    const text = field.value;
    await applying(`${id}-error`, () => apply(text));
    if (field.value === text) set(null);
  });

  const submit = () => {
    isTyped = true;
    return reporting("board-error", () => game.inTurn());
  };
  onSubmit(`${id}-form`, submit);
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    submit();
  });
  return (/** @type {string} */ text) => (set(text), submit());
}
