// Lists the solution, and steps or plays through it.

import { playAll } from "./api.js";
import { copyOnClick, enable, find, make, onClick, part } from "./dom.js";
import { request, reversed } from "./game.js";
import { reporting } from "./problems.js";

const STEP_TIME = 280;
/** A long solution is played faster, down to this time for a move. */
const LEAST_STEP_TIME = 25;
/** The moves that are listed on either side of the next. */
const WINDOW = 150;

export class Player {
  #game;
  #seek = find("seek", HTMLInputElement);
  /** @type {object | null} Stands for the run of Play that is under way. */
  #playing = null;
  /** @type {import("./game.js").Solution | null} As the last step left it. */
  #stepped = null;

  /** @param {import("./game.js").Game} game */
  constructor(game) {
    this.#game = game;
    const pause = () => ((this.#playing = null), game.isOpen && this.#show());
    // The next step would apply text that is half typed.
    addEventListener("input", ({ target }) => target === this.#seek || pause());
    game.on("leave", pause);
    game.on("search", pause);
    game.on("change", () => {
      if (game.followed !== this.#stepped) this.#playing = null;
      this.#show();
    });
    onClick("back", () => this.#jump((step) => step - 1));
    onClick("forward", () => this.#jump((step) => step + 1));
    onClick("play", () => reporting("board-error", () => this.#play()));
    this.#seek.addEventListener("input", () => {
      const wanted = this.#seek.valueAsNumber;
      this.#jump(() => wanted);
    });
    part("solution").addEventListener("click", ({ target }) => {
      const step = target instanceof HTMLElement && target.dataset.step;
      if (step && getSelection()?.isCollapsed) this.#jump(() => Number(step));
    });
    copyOnClick("copy", () => game.now.solution?.moves.join(" ") ?? "");
  }

  #show() {
    const { solution } = this.#game.now;
    const { moves = [], step = 0 } = solution?.isShown ? solution : {};
    part("player").hidden = part("listing").hidden = !moves.length;
    part("astray").hidden = Boolean(this.#game.followed);
    const first = Math.max(0, step - WINDOW);
    const names = moves.slice(first, step + WINDOW).map((name, index) => {
      const own = first + index;
      const standing = own < step ? "done" : own === step ? "next" : "";
      return make("span", { class: standing, "data-step": own + 1 }, name);
    });
    const list = part("solution");
    list.replaceChildren(
      first ? "… " : "",
      ...names.flatMap((name) => [name, " "]),
      step + WINDOW < moves.length ? "…" : "",
    );
    list.scrollTop = (names[step - first]?.offsetTop ?? list.scrollHeight) - list.clientHeight / 2;
    this.#seek.max = String(moves.length);
    this.#seek.valueAsNumber = step;
    part("made").textContent = `${step}/${moves.length}`;
    part("next").textContent = moves[step] ?? "";
    part("play").textContent = this.#playing ? "Pause" : "Play";
    enable(part("back"), step > 0);
    enable(part("forward"), step < moves.length);
  }

  /** @param {(step: number) => number} target */
  #jump(target) {
    this.#playing = null;
    return reporting("board-error", () => this.#game.inTurn(() => this.#go(target, STEP_TIME)));
  }

  /**
   * Only within a turn.
   * @param {(step: number) => number} target
   * @param {number} duration
   */
  async #go(target, duration) {
    const game = this.#game;
    const { now, followed, earlier } = game;
    if (!now.solution) return;
    const { moves, origin, here, step: before } = now.solution;
    const step = Math.max(0, Math.min(moves.length, target(before)));
    if (followed && step === before) return this.#show();
    const [{ state, after }, first] = step > before ? [here, before] : [origin, 0];
    const view = await playAll({ ...request(now), state, after }, moves.slice(first, step));
    const reached = { state: view.state, after: view.last ?? after };
    if (!followed || Math.abs(step - before) > 1) duration = 0;
    else if (step < before) {
      const undone = await playAll({ ...request(now), ...reached }, [moves[step]]);
      view.journeys = reversed(undone.journeys);
      view.last = null;
    }
    // One Undo takes back a whole run of steps.
    const isRun = followed && followed === this.#stepped;
    const solution = (this.#stepped = { ...now.solution, step, here: reached });
    const moment = { ...now, ...reached, made: origin.made + step, solution };
    await game.go(moment, { view, duration, earlier: isRun ? earlier : undefined });
  }

  async #play() {
    const game = this.#game;
    const run = (this.#playing = this.#playing ? null : {});
    const length = game.now.solution?.moves.length ?? 0;
    const duration = Math.max(LEAST_STEP_TIME, Math.min(STEP_TIME, 20_000 / length));
    const next = (/** @type {number} */ step) => (step + 1) % (length + 1);
    try {
      while (run && this.#playing === run) {
        await game.inTurn(() => this.#playing === run && this.#go(next, duration));
        if ((game.now.solution?.step ?? length) === length) break;
        await new Promise((resolve) => setTimeout(resolve, duration * 1.3));
      }
    } finally {
      if (this.#playing === run) this.#playing = null;
      this.#show();
    }
  }
}
