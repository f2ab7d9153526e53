// Small helpers for the document. Users' words only ever go in as text nodes.

import { Refusal, cancel } from "./api.js";

/** In milliseconds. */
const PAUSE = 300;

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/**
 * @param {string} tag
 * @param {...(Node | string)} children
 */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {() => unknown} action
 */
export function button(text, action) {
  const element = make("button", text);
  element.addEventListener("click", action);
  return element;
}

/**
 * A disabled button would lose the focus, and the keyboard's user their place.
 * @param {Element} element
 * @param {boolean} isEnabled
 */
export function enable(element, isEnabled) {
  element.setAttribute("aria-disabled", String(!isEnabled));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Runs `action`, and shows in the box `id` why it failed, if it does. Whether it succeeded.
 * @param {string} id
 * @param {() => Promise<unknown>} action
 */
export async function reporting(id, action) {
  try {
    await action();
    part(id).replaceChildren();
    return true;
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return false;
    const {
      error: cause,
      help,
      place,
    } = error instanceof Refusal
      ? error.problem
      : { error: `the server does not answer (${error})` };
    const lines = [make("strong", place ? `Line ${place.line}: ${cause}` : cause)];
    if (place) {
      const letters = [...place.text];
      const [start, end] = [place.column - 1, place.column - 1 + place.width];
      const before = letters.slice(Math.max(0, start - 60), start).join("");
      const fault = make("mark", letters.slice(start, Math.min(end, start + 200)).join(""));
      lines.push(make("pre", before, fault, letters.slice(end, end + 60).join("")));
    }
    part(id).replaceChildren(...lines, make("p", help ?? ""));
    return false;
  }
}

/**
 * @param {string} id
 * @param {() => unknown} action
 */
export function onSubmit(id, action) {
  part(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/** @param {() => unknown} action */
export function afterPause(action) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, PAUSE);
  };
}

/** A search whose progress is shown in a box, with a button that ends it early. */
export class Work {
  #stop = new AbortController();
  #line = make("span");
  #box;
  #id = "";

  /** @param {string} id */
  constructor(id) {
    this.#box = part(id);
    this.#line.className = "note";
    this.#box.append(
      make("progress"),
      this.#line,
      button("Cancel", () => cancel(this.#id).catch(() => this.drop())),
    );
  }

  /** Ends the search and discards its answer, which is no longer wanted. */
  drop() {
    this.#stop.abort();
    this.#box.hidden = true;
  }

  /**
   * @template T
   * @param {(signal: AbortSignal, show: (progress: import("./api.js").Progress) => void) => Promise<T>} search
   */
  async run(search) {
    this.drop();
    const stop = (this.#stop = new AbortController());
    try {
      return await search(stop.signal, ({ id, activity, depth, best, states, hopeless }) => {
        this.#id = id;
        const bounds = `at least ${depth}${best === null ? "" : `, at most ${best}`} moves`;
        const far = activity === "searching" ? bounds : `layer ${depth}`;
        const advice = hopeless ? ". A proof is out of reach: find one fast instead." : "";
        this.#line.textContent = `${activity}: ${far}, ${counted(states, "state")}${advice}`;
        this.#box.hidden = false;
      });
    } finally {
      if (stop === this.#stop) this.#box.hidden = true;
    }
  }
}
