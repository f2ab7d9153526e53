// Shows why an action failed, in the box beside its cause.

import { button, capitalised, make, part } from "./dom.js";
import { Refusal } from "./transport.js";

/** The characters shown on either side of a fault. */
const CONTEXT = 60;

/** A refusal that a button can put right. */
export class Remediable extends Refusal {
  /**
   * @param {Refusal} refusal
   * @param {string} remedy
   * @param {() => unknown} action
   */
  constructor(refusal, remedy, action) {
    super(refusal.problem);
    this.button = button(remedy, action);
  }
}

/**
 * Rewords or drops the clauses of a message that name the command's options.
 * @param {string} message
 */
export const plain = (message) =>
  message
    .replace(/with --to (\S+)/, "with the target “$1”")
    .replace("if --moves names more", "if more moves are allowed")
    .replace(/[;,] [^;,]* --[a-z][^;]*/g, "");

/** @param {string} text In which backticks surround code. */
const withCode = (text) =>
  text.split(/`([^`]+)`/).map((words, index) => (index % 2 ? make("code", {}, words) : words));

/** @param {import("./api.js").Problem} problem */
function described({ error, help, place }) {
  const cause = place && place.line > 1 ? `Line ${place.line}: ${error}` : capitalised(error);
  /** @type {HTMLElement[]} */
  const lines = [make("strong", {}, ...withCode(plain(cause)))];
  if (place) {
    const [letters, start] = [[...place.text], place.column - 1];
    const end = start + Math.min(place.width, 200);
    const cut = (/** @type {number} */ from, /** @type {number} */ to) =>
      letters.slice(Math.max(0, from), to).join("");
    const fault = make("mark", {}, cut(start, end));
    lines.push(make("pre", {}, cut(start - CONTEXT, start), fault, cut(end, end + CONTEXT)));
  }
  const advice = plain(help ?? "");
  if (advice && !/(^| )--[a-z]/.test(advice))
    lines.push(make("p", {}, ...withCode(capitalised(advice))));
  return lines;
}

/** @param {unknown} error Whether it only says that the action is no longer wanted. */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {...string} ids */
export const clear = (...ids) => ids.forEach((id) => part(id).replaceChildren());

/**
 * Runs `action`, and shows in the box `id` why it failed, if it does. Whether it succeeded.
 * @param {string} id
 * @param {() => unknown} action
 */
export async function reporting(id, action) {
  try {
    await action();
    clear(id);
    return true;
  } catch (error) {
    if (isAbort(error)) return false;
    if (!(error instanceof Refusal)) console.error(error);
    const silence = {
      error: "The solver does not answer",
      help: "Check that it is still running, and try again. Your position is kept.",
    };
    part(id).replaceChildren(...described(error instanceof Refusal ? error.problem : silence));
    if (error instanceof Remediable) part(id).append(error.button);
    return false;
  }
}

/**
 * A mistake is shown at its own field, and ends the action that needed the field.
 * @param {string} id
 * @param {() => unknown} action
 */
export async function applying(id, action) {
  if (await reporting(id, action)) return;
  // While the user types, the page must stay where it is.
  if (!document.activeElement?.matches("textarea")) part(id).scrollIntoView({ block: "nearest" });
  throw new DOMException("a field has a mistake", "AbortError");
}
