// The keys, which work wherever the focus is, unless that has its own use for them.

import { moveOfKey } from "./advice.js";
import { isTyping, part } from "./dom.js";
import { DIRECTIONS } from "./layout.js";

/** @type {Record<string, string>} The buttons that keys press. */
const BUTTONS = { "?": "hint", "[": "back", "]": "forward", " ": "play" };
/** @type {Record<string, string>} The same, on a puzzle that has no use for arrows. */
const ARROW_BUTTONS = { ArrowLeft: "back", ArrowRight: "forward" };

/**
 * @param {import("./table.js").Table} table
 * @param {string} key
 * @returns {(() => unknown) | undefined}
 */
function whileEditing(table, key) {
  const { board, cursor } = table;
  if (key in DIRECTIONS)
    return () => {
      board.svg.focus({ preventScroll: true });
      board.showCursor((table.cursor = board.layout.beside(cursor, DIRECTIONS[key])));
    };
  if (key === "Enter" || key === " ")
    return () => table.gesture({ from: cursor, to: cursor, arrow: null });
  if (table.mode === "painting" && /^[1-9]$/.test(key))
    return () => table.painting.choose(Number(key) - 1);
}

/**
 * @param {import("./table.js").Table} table
 * @param {string} key
 * @returns {(() => unknown) | undefined}
 */
function whilePlaying(table, key) {
  const { figure } = table.game;
  const move = figure.arrows?.[key] ?? moveOfKey(figure, key);
  if (move) return () => table.move(move);
  const cell = figure.stacks[Number(key) - 1]?.[0];
  if (cell !== undefined) return () => table.gesture({ from: cell, to: cell, arrow: null });
  const id = BUTTONS[key] ?? (figure.arrows ? undefined : ARROW_BUTTONS[key]);
  if (id && !part(id).closest("[hidden]")) return () => part(id).click();
}

/** @param {import("./table.js").Table} table */
export function setUpKeys(table) {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (part("play-view").hidden || isTyping(event) || event.defaultPrevented) return;
    const isOn = (/** @type {string} */ kinds) =>
      target instanceof Element && target.matches(kinds);
    if ((key === "Enter" || key === " ") && isOn("button, a, summary, input")) return;
    if (key in DIRECTIONS && isOn("[type=range], [type=radio]")) return;
    const isCommand = event.ctrlKey || event.metaKey;
    let action;
    if (isCommand ? key === "z" : key === "Backspace") action = () => table.undo();
    else if (isCommand || event.altKey) return;
    else if (key === "Escape") action = () => table.hold(null);
    else action = (table.mode === "playing" ? whilePlaying : whileEditing)(table, key);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
