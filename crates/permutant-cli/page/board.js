// Draws the pieces, moves them, and tells what the pointer does to them.

/** @typedef {import("./api.js").Piece} Piece */

const CELL = 100;
const PANCAKE = { width: 620, height: 56 };
const MARGIN = 16;
/** A press that goes no farther, in pixels, is a tap. */
const TAP = 8;
const isCalm = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

export class Board {
  /** @type {[number, number][]} The middle of each cell. */
  #middles = [];
  /** @type {SVGElement[]} By cell. */
  #groups = [];
  #links = shape("path", { class: "links" });
  #isStack = false;
  #svg;

  /**
   * @param {SVGSVGElement} svg
   * @param {(from: number, to: number) => void} onGesture
   */
  constructor(svg, onGesture) {
    this.#svg = svg;
    svg.addEventListener("pointerdown", (down) => {
      const from = this.#groups.findIndex(
        (group) => down.target instanceof Node && group.contains(down.target),
      );
      if (from < 0 || down.button !== 0) return;
      const [group, stop] = [this.#groups[from], new AbortController()];
      const isTap = (/** @type {PointerEvent} */ at) =>
        Math.hypot(at.x - down.x, at.y - down.y) < TAP;
      const options = { signal: stop.signal };
      const drop = () => {
        stop.abort();
        group.setAttribute("transform", `translate(${this.#middles[from]})`);
      };
      svg.setPointerCapture(down.pointerId);
      svg.addEventListener(
        "pointermove",
        (at) => {
          if (isTap(at) || !svg.classList.contains("arranging")) return;
          svg.append(group);
          group.setAttribute("transform", `translate(${this.#point(at)})`);
        },
        options,
      );
      svg.addEventListener(
        "pointerup",
        (up) => {
          drop();
          onGesture(from, isTap(up) ? from : this.#nearest(this.#point(up)));
        },
        options,
      );
      svg.addEventListener("pointercancel", drop, options);
    });
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const { x, y } = new DOMPoint(event.x, event.y).matrixTransform(
      this.#svg.getScreenCTM()?.inverse(),
    );
    return [x, y];
  }

  /**
   * @param {number[]} point
   * @param {(middle: number[]) => boolean} isAllowed
   */
  #nearest([x, y], isAllowed = () => true) {
    const distances = this.#middles.map(([u, v]) =>
      isAllowed([u, v]) ? Math.hypot(u - x, v - y) : Infinity,
    );
    return distances.indexOf(Math.min(...distances));
  }

  /**
   * The next cell in a direction, or `cell` itself if there is none.
   * @param {number} cell
   * @param {number[]} direction
   */
  beside(cell, [right, down]) {
    const [x, y] = this.#middles[cell];
    const isAhead = (/** @type {number[]} */ [u, v]) => (u - x) * right + (v - y) * down > 0;
    return this.#middles.some(isAhead) ? this.#nearest([x, y], isAhead) : cell;
  }

  /** @param {import("./api.js").Figure} figure */
  layOut({ stack, places, links }) {
    const [width, height] = stack ? [PANCAKE.width, PANCAKE.height] : [CELL, CELL];
    this.#isStack = stack;
    this.#middles = places.map(([column, row]) => [(column + 0.5) * width, (row + 0.5) * height]);
    const line = (/** @type {number[]} */ [one, other]) =>
      `M${this.#middles[one]}L${this.#middles[other]}`;
    this.#links.setAttribute("d", links.map(line).join(""));
    const [right, bottom] = [0, 1].map(
      (axis) => Math.max(...places.map((place) => place[axis])) + 1,
    );
    const box = [-MARGIN, -MARGIN, right * width + 2 * MARGIN, bottom * height + 2 * MARGIN];
    this.#svg.setAttribute("viewBox", box.join(" "));
  }

  /**
   * @param {Piece} piece
   * @param {number} cell
   */
  #draw({ label, rank, turn, colour, blank }, cell) {
    const width = this.#isStack ? PANCAKE.width * (0.22 + 0.78 * rank) : CELL - 8;
    const height = this.#isStack ? PANCAKE.height - 6 : CELL - 8;
    const hue = this.#isStack
      ? `hsl(${44 - 18 * rank} 85% ${78 - 10 * rank}%)`
      : `hsl(${215 + 290 * rank} 78% 81%)`;
    const group = shape("g", { transform: `translate(${this.#middles[cell]})`, "data-cell": cell });
    const box = { x: -width / 2, y: -height / 2, width, height, rx: this.#isStack ? 24 : 14 };
    group.classList.toggle("blank", blank);
    group.append(shape("rect", { ...box, class: "face", fill: colour ? `rgb(${colour})` : hue }));
    if (turn !== null) {
      const [length, y] = this.#isStack ? [width - 30, height / 2 - 9] : [34, 5 - height / 2];
      const transform = `rotate(${360 * turn})`;
      group.append(
        shape("rect", {
          class: "mark",
          x: -length / 2,
          y,
          width: length,
          height: 9,
          rx: 4,
          transform,
        }),
      );
    }
    if (!blank && !colour) {
      const size = Math.min(this.#isStack ? 26 : 38, (1.45 * (width - 12)) / [...label].length);
      group.appendChild(shape("text", { dy: ".35em", "font-size": size })).append(label);
    }
    return group;
  }

  /**
   * Shows the pieces, each arriving from where its journey starts.
   * @param {Piece[]} pieces
   * @param {[number, number][]} journeys
   * @param {number} duration
   */
  show(pieces, journeys, duration) {
    this.#groups = pieces.map((piece, cell) => this.#draw(piece, cell));
    this.#svg.replaceChildren(this.#links, ...this.#groups);
    for (const [from, to] of isCalm.matches ? [] : journeys.filter(([, to]) => !pieces[to].blank)) {
      const frames = [from, to].map((cell) => ({
        transform: `translate(${this.#middles[cell].join("px,")}px)`,
      }));
      this.#svg.appendChild(this.#groups[to]).animate(frames, { duration, easing: "ease-in-out" });
    }
  }

  /**
   * @param {"cursor" | "held"} mark
   * @param {number | null} cell
   */
  mark(mark, cell) {
    this.#groups.forEach((group, own) => group.classList.toggle(mark, own === cell));
  }
}
