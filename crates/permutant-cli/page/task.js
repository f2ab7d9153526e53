// What is asked: the target, the direction, the metric and the moves allowed. Also deals positions.

import * as api from "./api.js";
import { button, find, make, onClick, onSubmit, part } from "./dom.js";
import { setUpField } from "./field.js";
import { thumbnail } from "./picture.js";
import { Remediable, clear, reporting } from "./problems.js";
import { Refusal } from "./transport.js";
import { Work } from "./work.js";

/** @typedef {import("./game.js").Game} Game */

/** @type {Record<string, string>} */
const METRICS = {
  half: "any turn of a face",
  quarter: "a quarter turn",
  single: "one piece by one cell",
  multi: "any slide in a line",
  piece: "one piece along any path",
};
/** With more generators than this, their buttons would fill the page. */
const MOST_GENERATORS = 120;

/** @param {Game} game */
function setUpTarget(game) {
  /** @param {string} text */
  async function aim(text) {
    const [to, { source, isMaking }] = [text.trim(), game.now];
    if (to === game.now.to) return;
    try {
      if (isMaking) await game.begin("solved", { to });
      else await game.go({ ...game.now, to, solution: null });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const own = { ...source, pieces: to };
      await api.play({ puzzle: own, state: "solved", to }).catch(() => Promise.reject(error));
      const adopt = async () => (await game.begin("", { source: own, to }), game.send("overrule"));
      const remedy = () => reporting("target-error", () => game.inTurn(adopt, "puzzle"));
      throw new Remediable(error, "Play with the target's pieces", remedy);
    }
  }
  const setTarget = setUpField(game, "target", {
    needs: ["target", "position"],
    shown: () => game.now.to,
    apply: aim,
  });

  let drawn = "";
  game.on("open", () => {
    const chip = (/** @type {string} */ to) =>
      button(to || "the puzzle's goal", () => setTarget(to), { value: to });
    part("goals").replaceChildren(...["", ...game.figure.goals].map(chip));
    drawn = "";
  });
  game.on("change", async () => {
    const { figure, now } = game;
    for (const chip of part("goals").querySelectorAll("button"))
      chip.setAttribute("aria-pressed", String(chip.value === now.to));
    part("goals").hidden =
      (!now.to || now.isMaking) && figure.goals.every((name) => name === "solved");
    const key = `to ${now.to}`;
    if (drawn === key) return;
    drawn = key;
    const isOutlined = document.querySelector("#board .wanted");
    const words = isOutlined ? "outlined on the board" : figure.goal;
    part("goal").replaceChildren(now.to ? "" : make("pre", {}, words));
    // Only a goal that is one whole state has a picture.
    const view = await api.play({ puzzle: now.source, state: now.to || "solved" }).catch(() => {});
    if (view && (now.to || view.solved) && drawn === key && figure === game.figure)
      part("goal").replaceChildren(thumbnail(figure, view.pieces));
  });

  // The position becomes the target, and the other way round.
  async function turnRound(/** @type {boolean} */ wanted) {
    const { state, to, isMaking, source } = game.now;
    if (isMaking === wanted) return;
    if (wanted) {
      const target = to || (state === game.figure.solved ? "" : state);
      return game.begin("solved", { to: target, isMaking: true }, {});
    }
    const target = await api.play({ puzzle: source, state: to || state }).catch(() => {});
    await game.begin(target?.state ?? state, { to: target ? "" : to, isMaking: false }, {});
  }
  const showDirection = () => {
    find(game.now.isMaking ? "making" : "solving", HTMLInputElement).checked = true;
    part("origin-name").textContent = game.figure.family ? "start" : "solved";
    part("state-form").hidden = game.now.isMaking;
  };
  game.on("change", showDirection);
  part("direction").addEventListener("change", async () => {
    const wanted = find("making", HTMLInputElement).checked;
    await reporting("target-error", () => game.inTurn(() => turnRound(wanted)));
    showDirection();
  });
}

/** @param {Game} game */
function setUpRules(game) {
  const metric = find("metric", HTMLSelectElement);
  /** @param {() => api.Source} rules Asked only when its turn comes. */
  async function change(rules) {
    const go = () => {
      const source = { ...game.now.source, ...rules() };
      return game.go({ ...game.now, source, after: null, solution: null });
    };
    await reporting("rules-error", () => game.inTurn(go));
    metric.value = game.figure.metric ?? "";
  }
  /** @param {string} name */
  function toggled(name) {
    const { generators, allowed } = game.figure;
    const moves = generators.filter((own) => allowed.includes(own) !== (own === name));
    if (!moves.length) throw new Refusal({ error: "at least one move must be allowed" });
    return { moves: moves.join(",") };
  }
  metric.addEventListener("change", () => {
    const { value } = metric;
    change(() => ({ metric: value }));
  });
  onClick("usual-moves", () => change(() => ({ moves: undefined })));

  game.on("open", () => {
    const { metrics, generators, allowed, legend } = game.figure;
    metric.replaceChildren(...metrics.map((name) => new Option(METRICS[name] ?? name, name)));
    metric.value = game.figure.metric ?? "";
    const names = generators.length > MOST_GENERATORS || generators.length < 2 ? [] : generators;
    const list = part("generators");
    // The same buttons stay, so that one keeps the focus.
    if (`${[...list.children].map((chip) => chip.textContent)}` !== `${names}`)
      list.replaceChildren(...names.map((name) => button(name, () => change(() => toggled(name)))));
    for (const chip of list.children)
      chip.setAttribute("aria-pressed", String(allowed.includes(chip.textContent ?? "")));
    part("metric-row").hidden = metrics.length < 2;
    part("allowed").hidden = !names.length;
    part("rules").hidden = metrics.length < 2 && !names.length;
    part("usual-moves").hidden = !game.now.source.moves;
    part("legend").textContent = legend;
  });
}

/** @param {Game} game */
function setUpDeals(game) {
  const distance = find("distance", HTMLInputElement);
  const work = new Work("deal-work");
  addEventListener("input", () => work.drop());
  distance.addEventListener("input", () => clear("deal-error"));
  for (const event of ["change", "leave"]) game.on(event, () => work.drop());
  async function deal() {
    await game.inTurn(() => {}, game.now.isMaking ? "puzzle" : "target");
    const { source, to, isMaking } = game.now;
    /** @type {{state: string}} */
    const { state } = await work.run("deal", {
      puzzle: source,
      distance: distance.value ? distance.valueAsNumber : null,
      ...(isMaking ? { from: "solved" } : { to: to || undefined }),
    });
    const begin = async () => {
      if (source !== game.now.source) return;
      await (isMaking ? game.begin("solved", { to: state }) : game.begin(state));
      game.send("overrule");
    };
    await game.inTurn(begin, "nothing");
  }
  onSubmit("deal-form", () => reporting("deal-error", deal));
}

/** @param {Game} game */
export function setUpTask(game) {
  setUpTarget(game);
  setUpRules(game);
  setUpDeals(game);
}
