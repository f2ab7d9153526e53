// What the browser keeps: settings and definitions for all tabs, and a record for each entry of
// this tab's history.

const MOST_DRAFTS = 8;

/** Names the present entry of the history. */
let entry = "";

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

/** @type {(key: string, value?: unknown) => any} Reads or writes what all tabs share. */
export const setting = (key, value) => stored("localStorage", key, value);

/** @type {(key: string, value?: unknown) => any} Reads or writes what belongs to this entry. */
export function kept(key, value) {
  const item = `${entry} ${key}`;
  // If the write is refused, an older value must not come back in its place.
  if (value !== undefined) stored("sessionStorage", item, null);
  return stored("sessionStorage", item, value);
}

/** Finds the name of the present entry of the history, or gives it one. */
export function enter() {
  // A reload loses the entry's state if the address is being written just then.
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  const reloaded = !entry && load?.type === "reload" ? stored("sessionStorage", "entry") : null;
  entry = history.state ?? reloaded ?? String(Math.random());
  history.replaceState(entry, "");
  stored("sessionStorage", "entry", entry);
}

/** @returns {string[]} The user's own definitions, the latest first. Release 0.1 kept one. */
export const drafts = () => setting("drafts") ?? [setting("draft")].filter(Boolean);

/**
 * @param {string} text
 * @param {string} earlier The text that it is an edit of.
 */
export function keepDraft(text, earlier = text) {
  const others = drafts().filter((draft) => draft !== text && draft !== earlier);
  if (text.trim()) setting("drafts", [text, ...others].slice(0, MOST_DRAFTS));
}

/** @param {string} text */
export const dropDraft = (text) =>
  setting(
    "drafts",
    drafts().filter((draft) => draft !== text),
  );
