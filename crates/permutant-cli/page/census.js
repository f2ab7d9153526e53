// Counts the states by distance, and offers some of the farthest.

import * as api from "./api.js";
import { Chart } from "./chart.js";
import { button, counted, onClick, part } from "./dom.js";
import { thumbnail } from "./picture.js";
import { clear, reporting } from "./problems.js";
import { Refusal } from "./transport.js";
import { Work } from "./work.js";

/** @param {import("./game.js").Game} game */
export function setUpCensus(game) {
  const [work, chart] = [new Work("explore-work"), new Chart()];
  let shown = -1;
  game.on("open", () => {
    work.drop();
    shown = -1;
    part("census").hidden = true;
    clear("explore-error");
  });
  game.on("change", () => (part("untargeted").hidden = !game.now.to));

  /** @param {string} state */
  async function opener(state) {
    const { figure, now } = game;
    const { pieces } = await api.play({ puzzle: now.source, state });
    const begin = async () => {
      if (figure !== game.figure) return;
      await game.begin(state, { to: "", isMaking: false });
      game.send("overrule");
      part("stage").scrollIntoView({ block: "nearest" });
    };
    const open = () => reporting("explore-error", () => game.inTurn(begin, "puzzle"));
    return button(thumbnail(figure, pieces), open, { "aria-label": state, title: state });
  }

  async function count() {
    await game.inTurn(() => {}, "puzzle");
    const { figure } = game;
    /** @type {api.Census} */
    const census = await work.run("explore", { puzzle: game.now.source });
    if (!census.counts.length)
      throw new Refusal({ error: `no distance was counted in full, as ${census.reason}` });
    const openers = await Promise.all(census.farthest.map(opener));
    // A count that was cut short does not replace a fuller one.
    if (figure !== game.figure || (census.states <= shown && !census.complete)) return;
    shown = census.states;
    const [states, depth] = [counted(census.states, "state"), counted(census.depth, "move")];
    part("summary").textContent = census.complete
      ? `${states}, and none ${census.origin === "goal" ? `takes more than ${depth}` : `is more than ${depth} away`}.`
      : `${states} take up to ${depth}. More may lie beyond, but ${census.reason}.`;
    const which = census.complete ? "a farthest state" : `a state at distance ${census.depth}`;
    part("farthest-heading").textContent = openers.length ? `Open ${which}:` : "";
    part("farthest").replaceChildren(...openers);
    const origin = figure.family ? "the start of this level" : "the solved state, held one way";
    part("origin").textContent =
      `Counted from ${origin}. Solving a state may take a different number of moves.`;
    part("origin").hidden = census.origin === "goal";
    part("census").hidden = false;
    chart.show(census.counts);
  }
  onClick("explore", () => reporting("explore-error", count));
}
