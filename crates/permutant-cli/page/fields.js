// The fields for the puzzle and the position: applying them, and keeping what they hold.

import * as api from "./api.js";
import { afterPause, find, onSubmit, part, reporting } from "./dom.js";

const WELCOME = "puzzle=slide:4x4&state=5 1 7 3 9 2 11 4 13 6 15 8 0 10 14 12";

const family = find("family", HTMLSelectElement);
const builtin = find("builtin", HTMLInputElement);
const definition = find("definition", HTMLTextAreaElement);
const state = find("state", HTMLTextAreaElement);

/** Whether the editor names the puzzle, or the field for a built-in does. */
let isDefined = false;
/** The user's own definition, which no built-in's may replace. */
let draft = "";
/** Names this entry of the history. Each keeps its draft, so that a link overwrites none. */
let entry = "";
/** @type {string | null} The position as the page last wrote it. Any other text has been typed. */
let written = "";

const isTyped = () => state.value !== written && state.value.trim() !== "";

/**
 * Reads an item, after writing `value` if there is one. A browser may refuse all storage.
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} key
 * @param {unknown} [value]
 */
function stored(storage, key, value) {
  try {
    if (value !== undefined) window[storage].setItem(key, JSON.stringify(value));
    return JSON.parse(window[storage].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** Finds the name of this entry of the history, or gives it one. */
function enter() {
  // A reload loses the entry's state if the address is being written just then.
  const load = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  const reloaded = !entry && load[0]?.type === "reload" ? stored("sessionStorage", "entry") : null;
  entry = history.state ?? reloaded ?? String(Math.random());
  history.replaceState(entry, "");
  stored("sessionStorage", "entry", entry);
}

/** @param {boolean} isShown */
function showEditor(isShown) {
  part("editor").hidden = !isShown;
  part("define").setAttribute("aria-expanded", String(isShown));
}

/** @param {boolean} isOwn */
function choose(isOwn) {
  isDefined = isOwn;
  if (isOwn) {
    [draft, family.value] = [definition.value, ""];
    showEditor(true);
  }
  stored("sessionStorage", entry, { draft, isDefined, builtin: builtin.value });
}

/**
 * A mistake is shown at its own field, and ends the action that needed the field.
 * @param {string} id
 * @param {() => Promise<unknown>} action
 */
async function applying(id, action) {
  if (!(await reporting(id, action))) throw new DOMException("a field has a mistake", "AbortError");
}

/** @param {import("./table.js").Table} table */
export async function setUpFields(table) {
  const writeState = () => (state.value = written = table.view.state);
  const apply = () => reporting("board-error", () => table.settled());

  async function openChosen() {
    const source = isDefined ? { definition: definition.value } : { builtin: builtin.value.trim() };
    if (table.figure && JSON.stringify(source) === JSON.stringify(table.source)) return;
    if (isDefined) showEditor(true);
    await table.open(source);
  }

  table.catchUp = async (need) => {
    if (need === "nothing") return;
    await applying(isDefined ? "definition-error" : "puzzle-error", openChosen);
    if (!isDefined && !draft.trim()) definition.value = table.figure?.definition ?? "";
    if (need === "puzzle") return;
    const text = state.value;
    if (isTyped()) await applying("state-error", () => table.set(text));
    if (state.value === text && text !== written) writeState();
  };

  async function followAddress() {
    const address = new URLSearchParams(location.hash.slice(1) || WELCOME);
    const [text, position] = [address.get("definition"), address.get("state")];
    enter();
    // The address has the last puzzle that opened, but the fields may have been edited since.
    const [kept, name] = [stored("sessionStorage", entry), address.get("puzzle") ?? ""];
    draft = kept?.draft || (text ?? (draft || stored("localStorage", "draft") || ""));
    [builtin.value, definition.value, state.value] = [kept?.builtin ?? name, draft, ""];
    showEditor(false);
    choose(kept?.isDefined ?? text !== null);
    const show = async () => {
      await table.open(text === null ? { builtin: name } : { definition: text });
      if (position) await table.set(position);
    };
    await table.inTurn(show, "nothing").catch(() => (state.value = position ?? ""));
    await apply();
  }

  // Browsers allow only so many changes of the address in a minute.
  const writeAddress = afterPause(() => {
    const { source, view } = table;
    const puzzle =
      "builtin" in source ? ["puzzle", source.builtin] : ["definition", source.definition];
    const address = new URLSearchParams([puzzle, ["state", view.state]]);
    history.replaceState(entry, "", `#${address.toString().replaceAll("%3A", ":")}`);
  });

  table.addEventListener("open", () => {
    const name = "builtin" in table.source ? table.source.builtin : "";
    const stem = (/** @type {string} */ name) => name.toLowerCase().split(":")[0];
    const options = [...family.options];
    const own =
      options.find((option) => option.value === name) ??
      options.find((option) => stem(option.value) === stem(name));
    family.value = own?.value ?? "";
    if (isDefined) [builtin.value, family.value] = ["", ""];
    document.title = `${table.figure?.name} · permutant`;
    for (const id of ["puzzle-error", "definition-error"]) part(id).replaceChildren();
  });
  table.addEventListener("change", () => {
    if (isTyped()) written = table.view.state;
    else writeState();
    writeAddress();
  });
  table.addEventListener("replace", writeState);

  family.addEventListener("change", () => {
    builtin.value = family.value;
    choose(!family.value);
    apply();
  });
  builtin.addEventListener("input", () => choose(false));
  onSubmit("choose", () => {
    choose(isDefined && !builtin.value.trim());
    apply();
  });
  part("define").addEventListener("click", () => showEditor(Boolean(part("editor").hidden)));
  definition.addEventListener("input", () => {
    choose(true);
    stored("localStorage", "draft", draft);
  });
  definition.addEventListener(
    "input",
    afterPause(() => isDefined && apply()),
  );

  // Setting the same text again starts a new game from it.
  const setState = () => {
    written = null;
    apply();
  };
  onSubmit("paste", setState);
  state.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    setState();
  });
  addEventListener("hashchange", followAddress);

  const options = (await api.builtins()).map(({ pattern, example, summary }) =>
    Object.assign(new Option(pattern, example), { title: summary }),
  );
  family.append(...options, new Option("your own definition", ""));
  await followAddress();
}
