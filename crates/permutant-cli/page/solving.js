// Searches for solutions and hints, and says what was found.

import { counted, onClick, part } from "./dom.js";
import { request } from "./game.js";
import { plain, reporting } from "./problems.js";
import { Work } from "./work.js";

/** @typedef {import("./api.js").Answer} Answer */

/** @param {Answer} answer */
function verdict({ status, moves, cost, lower_bound: bound, reason }) {
  if (status === "unsolvable") return `There is no solution: ${plain(reason ?? "")}.`;
  if (!moves) return `Stopped, as ${reason}. No solution is shorter than ${bound}.`;
  if (!moves.length) return "It is solved already.";
  const isPriced = cost !== moves.length;
  const size = counted(moves.length, "move") + (isPriced ? ` at a cost of ${cost}` : "");
  if (status === "optimal") return `${size}, proved ${isPriced ? "cheapest" : "shortest"}.`;
  return `${size}; no solution takes less than ${bound}${reason ? `, and ${reason}` : ""}.`;
}

/**
 * The cheaper solution and the higher bound of two answers for one position.
 * @type {(earlier: Answer, later: Answer) => Answer}
 */
function combined(earlier, later) {
  const { moves, cost } = (earlier.cost ?? Infinity) < (later.cost ?? Infinity) ? earlier : later;
  const bound = Math.max(earlier.lower_bound ?? 0, later.lower_bound ?? 0);
  const status = cost === bound ? "optimal" : later.status;
  return { ...later, status, moves, cost, lower_bound: bound };
}

/** @param {import("./table.js").Table} table */
export function setUpSolving(table) {
  const { game } = table;
  const work = new Work("solve-work");
  const position = () => JSON.stringify(request(game.now));
  let sought = "";
  game.on("leave", () => work.drop());
  game.on("change", () => {
    if (position() !== sought) work.drop();
    const { solution } = game.now;
    const isTold = solution?.isShown && (solution.moves.length > 0 || game.followed);
    part("verdict").textContent = isTold ? verdict(solution.answer) : "";
  });

  /** @type {(fast: boolean, isShown: boolean) => Promise<void>} */
  async function search(fast, isShown) {
    game.send("search");
    await game.inTurn();
    const asked = (sought = position());
    /** @type {Answer} */
    let answer = await work.run("solve", { ...request(game.now), fast });
    const adopt = async () => {
      if (asked !== position()) throw new DOMException("the game has moved on", "AbortError");
      const { state, after, made, solution: known } = game.now;
      if (known?.origin.state === state && known.origin.after === after)
        answer = combined(known.answer, answer);
      const [moves, here] = [answer.moves ?? [], { state, after }];
      isShown ||= !moves.length;
      const solution = { answer, moves, origin: { ...here, made }, step: 0, here, isShown };
      table.setMode("playing");
      await game.go({ ...game.now, solution }, { earlier: game.earlier, view: game.view });
      if (isShown) part(moves.length ? "stage" : "verdict").scrollIntoView({ block: "nearest" });
    };
    await game.inTurn(adopt, "nothing");
  }

  // Hints that are followed keep to one solution, or they might go round in circles.
  const ahead = () => game.followed?.moves.slice(game.followed.step) ?? [];
  async function hint() {
    await game.inTurn();
    if (!game.view.legal.includes(ahead()[0])) await search(true, false);
    await game.inTurn(() => {
      const [next] = ahead();
      const words = `Try ${next}. It can be done in ${counted(ahead().length, "move")}.`;
      return next && table.suggest(next, words);
    });
  }

  onClick("solve", () => reporting("solve-error", () => search(false, true)));
  onClick("fast", () => reporting("solve-error", () => search(true, true)));
  onClick("hint", () => reporting("solve-error", hint));
}
