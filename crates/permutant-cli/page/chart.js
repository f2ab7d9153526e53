// A bar for each distance, read with the pointer or the arrow keys.

import { counted, fill, find, part, shape } from "./dom.js";

const [HEIGHT, LEFT, TOP, BOTTOM] = [210, 46, 10, 38];
const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** The least of 1, 2, 5, 10, 20… that is at least `least`. */
function roundStep(/** @type {number} */ least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * The counts that have a line, and the share of the height that a count takes.
 * @param {number} peak
 * @param {boolean} isLogarithmic
 * @returns {[number[], (count: number) => number]}
 */
function scale(peak, isLogarithmic) {
  const top = isLogarithmic ? Math.log10(peak) : peak;
  const step = roundStep(top / 5);
  const steps = Math.max(1, Math.ceil(top / step));
  const marks = Array.from({ length: steps + 1 }, (_, index) => index * step);
  if (!isLogarithmic) return [marks, (count) => count / (steps * step)];
  // The axis starts below 1, so that a single state has a bar.
  return [marks.map((power) => 10 ** power), (n) => (Math.log10(n) + 0.3) / (steps * step + 0.3)];
}

export class Chart {
  #svg = find("chart", SVGSVGElement);
  #logarithmic = find("logarithmic", HTMLInputElement);
  #cursor = shape("rect", { class: "chosen", y: TOP, height: HEIGHT - TOP - BOTTOM });
  /** @type {number[]} */
  #counts = [];
  #chosen = 0;
  #pitch = 1;

  constructor() {
    new ResizeObserver(() => this.#draw()).observe(part("census"));
    this.#logarithmic.addEventListener("change", () => this.#draw());
    for (const type of /** @type {const} */ (["pointerdown", "pointermove"]))
      this.#svg.addEventListener(type, ({ x }) =>
        this.#choose(Math.floor((x - this.#svg.getBoundingClientRect().x - LEFT) / this.#pitch)),
      );
    this.#svg.addEventListener("keydown", (event) => {
      const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
      const leaps = { PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };
      const step = { ...steps, ...leaps }[event.key];
      if (!step) return;
      event.preventDefault();
      this.#choose(this.#chosen + step);
    });
  }

  /** @param {number[]} counts */
  show(counts) {
    [this.#counts, this.#chosen] = [counts, counts.length - 1];
    this.#draw();
  }

  /** @param {number} distance */
  #choose(distance) {
    const last = this.#counts.length - 1;
    const chosen = (this.#chosen = Math.max(0, Math.min(last, distance)));
    const reading = `${counted(this.#counts[chosen], "state")} at distance ${chosen}`;
    fill(this.#svg, { "aria-valuemax": last, "aria-valuenow": chosen, "aria-valuetext": reading });
    fill(this.#cursor, { x: LEFT + chosen * this.#pitch, width: Math.max(2, this.#pitch) });
    part("reading").textContent = reading;
  }

  #draw() {
    const [counts, width, floor] = [this.#counts, part("census").clientWidth, HEIGHT - BOTTOM];
    if (!counts.length || !width) return;
    const pitch = (this.#pitch = (width - LEFT - 8) / counts.length);
    const peak = counts.reduce((most, count) => Math.max(most, count), 1);
    const [marks, share] = scale(peak, this.#logarithmic.checked);
    const height = (/** @type {number} */ count) => share(count) * (floor - TOP);
    const gap = pitch > 4 ? pitch * 0.08 : 0;
    const bars = counts.map((count, distance) => {
      const [x, tall] = [LEFT + distance * pitch + gap, count && Math.max(2, height(count))];
      return `M${x},${floor}v${-tall}h${pitch - 2 * gap}v${tall}z`;
    });
    const levels = marks.flatMap((count) => {
      const y = floor - height(count);
      const number = { x: LEFT - 6, y, dy: ".35em", "text-anchor": "end" };
      const line = shape("path", { d: `M${LEFT},${y}H${width - 8}`, class: "level" });
      return [line, shape("text", number, compact.format(count))];
    });
    /** @type {(x: number, y: number, text: string) => SVGElement} */
    const caption = (x, y, text) => shape("text", { x, y, "text-anchor": "middle" }, text);
    const every = roundStep((6 + 8 * String(counts.length).length) / pitch);
    const distances = Array.from({ length: Math.ceil(counts.length / every) }, (_, index) =>
      caption(LEFT + (index * every + 0.5) * pitch, floor + 16, String(index * every)),
    );
    this.#svg.replaceChildren(
      this.#cursor,
      ...levels,
      shape("path", { d: bars.join(""), class: "bars" }),
      ...distances,
      caption((LEFT + width) / 2, HEIGHT - 4, "distance in moves"),
    );
    this.#choose(this.#chosen);
  }
}
