// Opens whatever is typed, pasted or dropped: a position, a scramble, a definition or a built-in's name.

import * as api from "./api.js";
import { find, isTyping, onClick, onSubmit, part } from "./dom.js";
import { setUpField } from "./field.js";
import { beginning } from "./game.js";
import { clear, reporting } from "./problems.js";
import { keepDraft, kept } from "./storage.js";
import { Refusal } from "./transport.js";

const LARGEST_FILE = 256 * 1024;

/** @param {File} file */
async function decoded(file) {
  if (file.size > LARGEST_FILE) {
    const help = "the command line takes larger files";
    throw new Refusal({ error: `the file ${file.name} is larger than 256 KiB`, help });
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[`${bytes.slice(0, 2)}`];
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes("\0")) throw new Refusal({ error: `the file ${file.name} is not text` });
  return text;
}

/** @param {string} text */
async function isBuiltin(text) {
  const stems = (await api.builtins()).map(({ pattern }) => pattern.split(":")[0]);
  return /^\d+-puzzle$/.test(text) || (!/\s/.test(text) && stems.includes(text.split(":")[0]));
}

/** @param {import("./game.js").Game} game */
export function setUpPasting(game) {
  const finder = find("find", HTMLTextAreaElement);
  const isPlaying = () => !part("play-view").hidden;

  /**
   * Only within a turn.
   * @param {string} text
   * @param {string} [file]
   */
  async function open(text, file) {
    const here = isPlaying() ? game.now.source : undefined;
    /** @type {{puzzle: api.Source, state: null}} */
    const named = { puzzle: { builtin: text.trim() }, state: null };
    const { puzzle, state } = (await isBuiltin(text.trim()))
      ? named
      : await api.detect({ text, file, puzzle: here });
    if (here && state && api.isSame(puzzle, here))
      return game.now.isMaking ? game.begin("solved", { to: state }) : game.begin(state);
    await game.go(beginning(puzzle, state ?? ""), { isEntry: true, earlier: here && undefined });
    if (puzzle.definition && !state) keepDraft(puzzle.definition);
  }

  const setState = setUpField(game, "state", {
    shown: () => game.view.state,
    apply: async (text) => text.trim() && open(text),
  });

  /** @param {() => Promise<unknown>} action */
  const report = (action) =>
    reporting(isPlaying() ? "state-error" : "find-error", () => game.inTurn(action, "nothing"));
  const findTyped = () => finder.value.trim() && report(() => open(finder.value));
  /** @param {File | undefined} file */
  const openFile = (file) =>
    file &&
    report(async () => {
      await open(await decoded(file), file.name);
      game.send("overrule");
    });

  onSubmit("find-form", findTyped);
  finder.addEventListener("input", (event) => {
    clear("find-error");
    kept("find", finder.value);
    if (event instanceof InputEvent && event.inputType === "insertFromPaste") findTyped();
  });
  game.on("gallery", () => (finder.value = kept("find") ?? ""));
  addEventListener("paste", (event) => {
    const { clipboardData: data } = /** @type {ClipboardEvent} */ (event);
    if (isTyping(event) || !data) return;
    const text = data.getData("text");
    if (data.files.length) openFile(data.files[0]);
    else if (isPlaying()) setState(text);
    else ((finder.value = text), findTyped());
  });

  const picker = find("file", HTMLInputElement);
  for (const id of ["pick", "pick-more"]) onClick(id, () => picker.click());
  picker.addEventListener("change", () => {
    openFile(picker.files?.[0]);
    picker.value = "";
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") openFile(event.dataTransfer.files[0]);
    });
}
