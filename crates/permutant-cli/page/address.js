// Keeps the address and the browser's history in step with the game.

import { SOURCE_KEYS, isSame } from "./api.js";
import { afterPause, copyOnClick, part } from "./dom.js";
import { beginning } from "./game.js";
import { clear, isAbort, reporting } from "./problems.js";
import { enter, kept, setting } from "./storage.js";

/** @typedef {import("./game.js").Moment} Moment */

/** The moments that Undo can still reach after a reload. */
const MOST_KEPT = 100;

/** @param {string} key */
const inAddress = (key) => (key === "builtin" ? "puzzle" : key);

/** @param {Moment} moment */
export function addressOf({ source, state, to, isMaking }) {
  const pairs = SOURCE_KEYS.map((key) => [inAddress(key), source[key] ?? ""]);
  pairs.push(["state", state], ["to", to], ["from", isMaking ? "solved" : ""]);
  const query = new URLSearchParams(pairs.filter(([, value]) => value));
  return `#${query.toString().replaceAll("%3A", ":").replaceAll("%2C", ",")}`;
}

/** @returns {Moment | null} */
function addressed() {
  const query = new URLSearchParams(location.hash.slice(1));
  if (query.has("definition")) query.delete("puzzle");
  else if (!query.has("puzzle")) return null;
  const pairs = SOURCE_KEYS.map((key) => [key, query.get(inAddress(key))]);
  const source = Object.fromEntries(pairs.filter(([, value]) => value !== null));
  const task = { to: query.get("to") ?? "", isMaking: query.get("from") === "solved" };
  return { ...beginning(source, query.get("state") ?? ""), ...task };
}

/**
 * @param {import("./game.js").Game} game
 * @param {(isShown: boolean) => unknown} showGallery
 */
export function setUpAddress(game, showGallery) {
  let isStale = false;
  function write() {
    if (!isStale) return;
    isStale = false;
    history.replaceState(history.state, "", addressOf(game.now));
  }
  // Browsers allow only so many changes of the address in a minute.
  const writeSoon = afterPause(write, 200);

  game.on("entry", () => {
    write();
    history.pushState(null, "");
    enter();
  });
  game.on("change", () => {
    const { now, earlier } = game;
    const light = earlier
      .slice(-MOST_KEPT)
      .filter(({ source }) => isSame(source, now.source))
      .map((moment) => ({ ...moment, source: null, solution: null }));
    kept("game", { now, earlier: light });
    setting("last", { name: part("name").textContent, address: addressOf(now) });
    showGallery(false);
    isStale = true;
    writeSoon();
  });
  copyOnClick("share", () => (write(), location.href));

  /**
   * Opens as much of a faulty address as it can, and leaves the rest in its field to be mended.
   * @param {Moment} moment
   */
  async function salvage(moment) {
    const { source, state, to } = moment;
    /** @type {[Moment, Record<string, string>][]} */
    const attempts = [
      [{ ...moment, to: "" }, { target: to }],
      [
        { ...beginning(source), isMaking: moment.isMaking },
        { target: to, state },
      ],
    ];
    if (source.definition !== undefined)
      attempts.push([beginning({ builtin: "magic-square" }), { draft: source.definition }]);
    for (const [index, [less, fields]] of attempts.entries()) {
      try {
        await game.go(less, { earlier: [] });
        return Object.entries(fields).forEach(([key, text]) => kept(key, text));
      } catch (error) {
        if (isAbort(error) || index === attempts.length - 1) throw error;
      }
    }
  }

  async function open() {
    enter();
    // The record is written at once, and so is newer than the address.
    const record = kept("game");
    /** @type {Moment | null} */
    const moment = record?.now ?? addressed();
    if (!moment) return showGallery(true);
    const earlier = (record?.earlier ?? []).map((/** @type {Moment} */ light) => ({
      ...light,
      source: moment.source,
    }));
    await game
      .go(moment, { earlier })
      .catch((error) => (isAbort(error) ? Promise.reject(error) : salvage(moment)));
    game.send("restore");
  }

  async function follow() {
    isStale = false;
    game.leave();
    clear("find-error");
    const orGallery = (/** @type {unknown} */ error) => {
      if (!isAbort(error)) showGallery(true);
      throw error;
    };
    if (await reporting("find-error", () => game.inTurn(open, "nothing").catch(orGallery)))
      await reporting("board-error", () => game.inTurn());
  }
  addEventListener("popstate", follow);
  return follow();
}
