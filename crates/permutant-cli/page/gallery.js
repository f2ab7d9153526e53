// The first view: the built-in puzzles and the user's own, each with its picture.

import { addressOf } from "./address.js";
import * as api from "./api.js";
import { button, capitalised, make, part } from "./dom.js";
import { beginning } from "./game.js";
import { thumbnail } from "./picture.js";
import { drafts, dropDraft, setting } from "./storage.js";

/** @type {Record<string, string[]>} The usual sizes. Any other can be typed above the board. */
const SIZES = {
  "slide:RxC": ["3x3", "4x4", "5x5"],
  "cube:N": ["2", "3", "4", "5"],
  "pancake:N": ["6", "9", "12"],
  "burnt-pancake:N": ["5", "7", "9"],
  "lrx:N": ["6", "8", "10"],
  "lx:N": ["6", "8", "10"],
  "topspin:N,K": ["10,4", "12,4", "20,4"],
  "loopover:RxC": ["3x3", "4x4", "5x5"],
  "hanoi:P,N": ["3,4", "3,6", "4,6"],
  "lights-out:RxC": ["3x3", "4x4", "5x5"],
};
/** The best known come first. */
const ORDER = `slide cube rush-hour klotski water-sort hanoi pyraminx:tips megaminx lights-out skewb
  ball-sort tilt square-1 fto pancake burnt-pancake topspin loopover pyraminx`.split(/\s+/);
const STARTER = `name = "My puzzle"
solved = """
a b c
d e f
"""
closure = "inverses"

[moves]
L = "(1 2 5 4)"   # turns the left four
R = "(2 3 6 5)"   # turns the right four
`;
const MIXING_MOVES = 5;

/** @param {api.Source} source */
const link = (source) => ({ href: addressOf(beginning(source)) });

/**
 * @param {api.Source} puzzle
 * @param {string} title
 * @param {...HTMLElement} more
 */
function card(puzzle, title, ...more) {
  const [frame, heading] = [make("span", { class: "frame" }), make("strong", {}, title)];
  const node = make("li", {}, make("a", link(puzzle), frame, heading), ...more);
  async function illustrate() {
    const figure = await api.open(puzzle);
    let view = await api.play({ puzzle, state: figure.start });
    for (let made = 0; made < MIXING_MOVES && view.legal.length && !figure.family; made++) {
      const moves = view.legal[(made * made * 3 + made * 4 + 1) % view.legal.length];
      view = await api.play({ puzzle, state: view.state, after: view.last, moves });
    }
    frame.append(thumbnail(figure, view.pieces));
  }
  return { node, illustrate };
}

/** @param {api.Builtin} builtin */
function builtinCard({ pattern, example, summary, title }) {
  const sizes = (SIZES[pattern] ?? []).map((size) => {
    const name = { "aria-label": `${title} ${size}` };
    const builtin = `${pattern.split(":")[0]}:${size}`;
    return make("a", { ...link({ builtin }), ...name }, size.replace("x", "×"));
  });
  const made = card({ builtin: example }, title, make("div", { class: "sizes" }, ...sizes));
  made.node.title = capitalised(summary);
  return made;
}

/** @param {string} definition */
function draftCard(definition) {
  const forget = button("Forget", () => (dropDraft(definition), made.node.remove()), {
    class: "link",
  });
  const title = /^name\s*=\s*"(.+)"/m.exec(definition)?.[1] ?? "Your own definition";
  const made = card({ definition }, title, forget);
  return made;
}

/** @type {ReturnType<typeof card>[]} The built-ins that have no picture yet. */
let undrawn = [];

async function fillGallery() {
  const own = drafts().map(draftCard);
  const fresh = card({ definition: STARTER }, "Define a new puzzle");
  part("own").replaceChildren(...[...own, fresh].map(({ node }) => node));
  if (!part("builtins").children.length) {
    const rank = (/** @type {api.Builtin} */ { pattern }) =>
      ORDER.indexOf(pattern.replace(/:[A-Z].*/, "")) + 1 || ORDER.length + 1;
    undrawn = [...(await api.builtins())].sort((a, b) => rank(a) - rank(b)).map(builtinCard);
    part("builtins").replaceChildren(...undrawn.map(({ node }) => node));
  }
  // One at a time, so that a chosen puzzle never waits behind many. A draft may have mistakes.
  for (const cards of [undrawn, [...own, fresh]])
    while (cards.length && !part("gallery-view").hidden)
      await cards
        .shift()
        ?.illustrate()
        .catch(() => {});
}

/**
 * Gives the function that changes between the gallery and the game.
 * @param {import("./game.js").Game} game
 */
export const setUpGallery = (game) => (/** @type {boolean} */ isShown) => {
  if (part("play-view").hidden !== isShown) scrollTo(0, 0);
  part("loading").hidden = true;
  part("gallery-view").hidden = !isShown;
  for (const id of ["play-view", "home", "define", "share"]) part(id).hidden = isShown;
  if (!isShown) return;
  document.title = "permutant";
  const last = setting("last");
  part("resume").replaceChildren(
    last ? make("a", { href: last.address }, `Return to ${last.name}`) : "",
  );
  game.send("gallery");
  // A failure to list the built-ins has been shown when the page loaded.
  fillGallery().catch(() => {});
};
