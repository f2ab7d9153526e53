// The package in a browser.

import { platform } from "./browser-platform.js";
import { runOn } from "./puzzle.js";

runOn(platform);
export { LimitError, Puzzle, PuzzleError, builtin_puzzles, close } from "./puzzle.js";
