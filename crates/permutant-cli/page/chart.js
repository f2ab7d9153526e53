// The plot of states by distance, and the farthest states.

import * as api from "./api.js";
import { Work, button, counted, make, part, reporting } from "./dom.js";

/** @param {string} svg The server's chart, which holds no text but its numbers. */
function chart(svg) {
  const image = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  for (const bar of image.querySelectorAll("g")) {
    bar.addEventListener("pointerenter", () => (part("reading").textContent = bar.textContent));
  }
  return image;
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
    part("chart").replaceChildren(chart(census.chart));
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
