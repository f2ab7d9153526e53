// Small helpers for the document. Users' words only ever go in as text nodes.

/** @typedef {Record<string, string | number>} Attributes */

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
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function fill(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 */
export const make = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 */
export const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @param {Node | string} content
 * @param {() => unknown} action
 * @param {Attributes} attributes
 */
export function button(content, action, attributes = {}) {
  const element = make("button", { type: "button", ...attributes }, content);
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

/** @type {(id: string, action: () => unknown) => void} */
export const onClick = (id, action) => part(id).addEventListener("click", action);

/** @type {(id: string, action: () => unknown) => void} */
export const onSubmit = (id, action) =>
  part(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });

/** @param {Event} event */
export const isTyping = ({ target }) =>
  target instanceof Element &&
  target.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=range])");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} text Left as it is if it may start with a label or a name. */
export const capitalised = (text) =>
  text.replace(/^[a-z](?=[a-z]+( |$))/, (first) => first.toUpperCase());

/** @param {() => unknown} action */
export function afterPause(action, milliseconds = 300) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

/**
 * Makes a button copy some text, and say for a moment that it has.
 * @param {string} id
 * @param {() => string} text
 */
export function copyOnClick(id, text) {
  const name = part(id).textContent;
  const restore = afterPause(() => (part(id).textContent = name), 1500);
  onClick(id, async () => {
    try {
      await navigator.clipboard.writeText(text());
    } catch {
      // A site served without TLS has no `clipboard`.
      const field = document.body.appendChild(make("textarea", { class: "unseen" }, text()));
      field.select();
      document.execCommand("copy");
      field.remove();
      part(id).focus();
    }
    part(id).textContent = "Copied";
    restore();
  });
}
