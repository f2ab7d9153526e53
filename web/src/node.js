// The package in Node.js.

import { Worker } from "node:worker_threads";

import { runOn } from "./puzzle.js";

runOn({
  connect(receive) {
    // The program's own options, such as --input-type, may not suit a file.
    const worker = new Worker(new URL("./node-worker.js", import.meta.url), { execArgv: [] });
    worker.on("message", receive).on("error", (error) => receive({ fault: String(error) }));
    return {
      send: (message) => worker.postMessage(message),
      hold: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
      close: () => worker.terminate(),
    };
  },

  cancellation() {
    const token = new Int32Array(new SharedArrayBuffer(4));
    return { token, cancel: () => Atomics.store(token, 0, 1) };
  },
});
export { LimitError, Puzzle, PuzzleError, builtin_puzzles, close } from "./puzzle.js";
