// The editor of definitions. The puzzle follows its text.

import { afterPause, button, find, make, onClick, part } from "./dom.js";
import { beginning } from "./game.js";
import { applying, isAbort, reporting } from "./problems.js";
import { keyLinks, showReference } from "./reference.js";
import { keepDraft, kept } from "./storage.js";
import { Refusal } from "./transport.js";

const text = find("definition", HTMLTextAreaElement);

/** @param {number} faulty The line to mark, from 1. */
function numberLines(faulty = 0) {
  const lines = text.value.split("\n").map((_, index) => {
    const number = String(index + 1);
    return index + 1 === faulty ? make("mark", {}, number) : make("span", {}, number);
  });
  part("lines").replaceChildren(...lines);
  part("lines").scrollTop = text.scrollTop;
  part("keys-used").replaceChildren(...keyLinks(text.value));
}

/** @param {{line: number, column: number, width: number}} place */
function select({ line, column, width }) {
  const above = text.value.split("\n").slice(0, line - 1);
  const start = above.reduce((sum, own) => sum + own.length + 1, column - 1);
  text.focus();
  text.setSelectionRange(start, start + width);
  text.scrollTop = (part("lines").querySelector("mark")?.offsetTop ?? 0) - text.clientHeight / 2;
}

/** @param {boolean} isShown */
function showEditor(isShown) {
  part("editor").hidden = !isShown;
  part("define").setAttribute("aria-expanded", String(isShown));
}

/** @param {import("./game.js").Game} game */
export function setUpEditor(game) {
  /** Whether the text has yet to be applied. */
  let isTyped = false;
  let isApplying = false;
  /** The text before the last edit. */
  let earlier = "";
  /** @type {import("./game.js").Moment | null} The game before the edits, if it was under way. */
  let wanted = null;

  /** @param {string | null} draft */
  function load(draft) {
    isTyped = draft !== null;
    text.value = draft ?? game.now.source.definition ?? game.figure.definition;
    earlier = text.value;
    numberLines();
    part("definition-error").replaceChildren();
    part("faulty").replaceChildren();
  }
  game.on("open", () => {
    if (isApplying) return;
    load(null);
    if (game.now.source.definition !== undefined) showEditor(true);
  });
  game.on("leave", () => load(null));
  game.on("restore", () => {
    load(kept("draft"));
    showEditor(isTyped || game.now.source.definition !== undefined);
  });
  game.on("change", () => {
    const isUnderWay = game.now.state !== game.figure.start || game.now.to;
    if (!isApplying) wanted = isUnderWay ? game.now : null;
  });

  async function open() {
    const definition = text.value;
    const { file, builtin } = game.now.source;
    const [fresh, manner] = [beginning({ definition, file }), { earlier: [], isEntry: !!builtin }];
    const { state = "", start = "", to = "", isMaking = false } = wanted ?? {};
    // The built-in's entry of the history keeps no draft.
    if (builtin) kept("draft", null);
    isApplying = true;
    try {
      // The position returns as soon as the text allows it again.
      await game
        .go({ ...fresh, state, start: state === start ? "" : state, to, isMaking }, manner)
        .catch((error) => (isAbort(error) ? Promise.reject(error) : game.go(fresh, manner)));
      isTyped = text.value !== definition;
    } catch (error) {
      const place = error instanceof Refusal && error.problem.place;
      if (place && text.value === definition) {
        numberLines(place.line);
        part("faulty").replaceChildren(button(`Go to line ${place.line}`, () => select(place)));
      }
      throw error;
    } finally {
      isApplying = false;
      // The text is another if the user has left meanwhile.
      if (isTyped || text.value === definition) kept("draft", isTyped ? text.value : null);
    }
  }
  game.fields.push(async () => {
    if (!isTyped || !text.value.trim()) return;
    showEditor(true);
    await applying("definition-error", open);
  });

  const applySoon = afterPause(() =>
    reporting("board-error", () => game.inTurn(() => {}, "puzzle")),
  );
  text.addEventListener("input", () => {
    isTyped = true;
    kept("draft", text.value);
    keepDraft(text.value, earlier);
    earlier = text.value;
    numberLines();
    part("faulty").replaceChildren();
    if (!text.value.trim()) part("definition-error").replaceChildren();
    applySoon();
  });
  text.addEventListener("blur", () => text.value.trim() || load(kept("draft", null)));
  text.addEventListener("scroll", () => (part("lines").scrollTop = text.scrollTop));
  onClick("define", () => {
    showEditor(Boolean(part("editor").hidden));
    part("editor").scrollIntoView({ block: "nearest" });
  });
  showReference();
}
