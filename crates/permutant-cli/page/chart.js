// The plot of states by distance, and the farthest states.

import * as api from "./api.js";
import { Work, button, counted, make, part, reporting } from "./dom.js";

/** With more distances, a bar stands for several, and is as high as the largest. */
const MOST_BARS = 120;
const MOST_TICKS = 10;

/** @param {number[]} counts */
function bars(counts) {
  const span = Math.ceil(counts.length / MOST_BARS);
  const tick = span * Math.ceil(counts.length / span / MOST_TICKS);
  const peak = counts.reduce((most, count) => Math.max(most, count), 1);
  const starts = counts.map((_, distance) => distance).filter((distance) => distance % span === 0);
  return starts.map((distance) => {
    const count = Math.max(...counts.slice(distance, distance + span));
    const [bar, reading] = [
      make("i"),
      `${counted(counts[distance], "state")} at distance ${distance}`,
    ];
    bar.style.height = `max(${(100 * count) / peak}%, ${count ? 2 : 0}px)`;
    const column = make("div", bar, distance % tick ? "" : make("span", String(distance)));
    column.setAttribute("role", "listitem");
    column.setAttribute("aria-label", reading);
    column.addEventListener("pointerenter", () => (part("reading").textContent = reading));
    return column;
  });
}

/** @param {import("./table.js").Table} table */
export function setUpChart(table) {
  const work = new Work("explore-work");
  let shown = -1;
  table.addEventListener("open", () => {
    work.drop();
    shown = -1;
    part("census").hidden = true;
    part("explore-error").replaceChildren();
  });
  const count = async () => {
    await table.settled("puzzle");
    const puzzle = table.source;
    /** @type {api.Census} */
    const census = await work.run(api.search("explore", { puzzle }));
    // A count that was cut short does not replace a fuller one.
    if (census.states <= shown && !census.complete) return;
    shown = census.states;
    const [states, depth] = [counted(census.states, "state"), counted(census.depth, "move")];
    part("summary").textContent = census.complete
      ? `${states}, and none takes more than ${depth}.`
      : `${states} take up to ${depth}. More may lie beyond, but ${census.reason}.`;
    part("chart").replaceChildren(...bars(census.counts));
    part("reading").textContent =
      `${counted(census.counts.at(-1) ?? 0, "state")} at distance ${census.depth}`;
    const opener = (/** @type {string} */ state) =>
      button(state, () => reporting("explore-error", () => table.replace(state, puzzle)));
    const heading = census.complete ? "a farthest state" : `a state at distance ${census.depth}`;
    part("farthest").replaceChildren(
      make("span", `Open ${heading}:`),
      ...census.farthest.map(opener),
    );
    part("farthest").hidden = !census.farthest.length;
    part("origin").hidden = census.origin === "goal";
    part("census").hidden = false;
  };
  part("explore").addEventListener("click", () => reporting("explore-error", count));
}
