// The worker in Node.js, where tables last as long as it does.

import { readFile } from "node:fs/promises";
import { parentPort } from "node:worker_threads";

import { answerer } from "./worker.js";

/** @type {Map<string, Uint8Array>} */
const tables = new Map();
/** Those beyond this stay only in the memory of the solver that uses them. */
const MOST_BYTES = 1 << 29;

const answer = answerer({
  load: (url) => readFile(url),
  send: (message) => parentPort?.postMessage(message),
  isCancelled: (flag) => Boolean(flag && Atomics.load(flag, 0)),
  storage: {
    refresh: async () => {},
    tables: () => Array.from(tables, ([name, bytes]) => [name, bytes.length]),
    read(name, place, bytes) {
      const part = tables.get(name)?.subarray(place, place + bytes.length);
      if (part?.length === bytes.length) bytes.set(part);
      return part?.length === bytes.length;
    },
    write(name, head, body) {
      tables.delete(name);
      const total = [head, body, ...tables.values()].reduce((sum, bytes) => sum + bytes.length, 0);
      if (total <= MOST_BYTES) tables.set(name, Buffer.concat([head, body]));
    },
  },
});
parentPort?.on("message", answer);
