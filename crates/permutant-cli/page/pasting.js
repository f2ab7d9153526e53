// Opens whatever is typed, pasted or dropped: a position, a scramble, a definition or a built-in's name.

import * as api from "./api.js";
import { find, isTyping, onClick, onSubmit, part } from "./dom.js";
import { setUpField } from "./field.js";
import { beginning } from "./game.js";
import { Remediable, clear, reporting } from "./problems.js";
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

const stem = (builtin = "") => builtin.replace(/^\d+-puzzle$/, "slide").split(":")[0];

/** @param {string} text */
async function isBuiltin(text) {
  const stems = (await api.builtins()).map(({ pattern }) => stem(pattern));
  return !/\s/.test(text) && stems.includes(stem(text));
}

/** @param {import("./game.js").Game} game */
export function setUpPasting(game) {
  const finder = find("find", HTMLTextAreaElement);
  const isPlaying = () => !part("play-view").hidden;
  const present = () => (isPlaying() ? game.now.source : undefined);

  /** @type {(text: string, file?: string) => Promise<api.Detected>} */
  const detect = async (text, file) =>
    (await isBuiltin(text.trim()))
      ? { found: "definition", puzzle: { builtin: text.trim() }, state: null }
      : api.detect({ text, file, puzzle: present() });

  /**
   * Only within a turn.
   * @param {api.Detected} detected
   */
  async function open({ puzzle, state }) {
    const here = present();
    if (here && state && api.isSame(puzzle, here))
      await (game.now.isMaking ? game.begin("solved", { to: state }) : game.begin(state));
    else
      await game.go(beginning(puzzle, state ?? ""), {
        isEntry: true,
        earlier: here ? undefined : [],
      });
    if (puzzle.definition && !state) keepDraft(puzzle.definition);
    part("stage").scrollIntoView({ block: "nearest" });
  }

  /**
   * A slip in a position may make it one of another puzzle, so the user is asked.
   * @param {string} text
   */
  async function openTyped(text) {
    if (!text.trim()) return;
    const [detected, { source }] = [await detect(text), game.now];
    const { found, puzzle } = detected;
    if (found === "state" && stem(puzzle.builtin) !== stem(source.builtin))
      await api.play({ puzzle: source, state: text }).catch((error) => {
        if (!(error instanceof Refusal)) throw error;
        const remedy = () => report(() => open(detected));
        throw new Remediable(error, `Open it as ${puzzle.builtin}`, remedy);
      });
    await open(detected);
  }
  const setState = setUpField(game, "state", {
    needs: ["position"],
    shown: () => game.view.state,
    apply: openTyped,
  });

  /** @param {() => Promise<unknown>} action It overrules what has been typed. */
  const report = (action) =>
    reporting(isPlaying() ? "state-error" : "find-error", () =>
      game.inTurn(async () => (await action(), game.send("overrule")), "nothing"),
    );
  /** @param {string} text */
  const openText = (text) => report(async () => open(await detect(text)));
  const findTyped = () => finder.value.trim() && openText(finder.value);
  /** @param {File | undefined} file */
  const openFile = (file) =>
    file && report(async () => open(await detect(await decoded(file), file.name)));

  onSubmit("find-form", findTyped);
  finder.addEventListener("input", (event) => {
    clear("find-error");
    kept("find", finder.value);
    if (event instanceof InputEvent && event.inputType === "insertFromPaste") findTyped();
  });
  game.on("gallery", () => (finder.value = kept("find") ?? ""));
  addEventListener("paste", async (event) => {
    const { clipboardData: data } = /** @type {ClipboardEvent} */ (event);
    if (isTyping(event) || !data) return;
    const text = data.getData("text");
    if (data.files.length) openFile(data.files[0]);
    else if (!isPlaying()) ((finder.value = text), findTyped());
    // Text that is refused is left in the field, to be mended.
    else if (text.trim() && !(await openText(text)) && part("state-error").hasChildNodes())
      setState(text);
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
