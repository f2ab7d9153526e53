// Answers requests in a worker. Both ends of its messages are in this file and client.js.

import * as portable from "./wasm/portable.js";
import * as simd from "./wasm/simd.js";

/**
 * Where tables are kept. `refresh` comes before each request, as the others may not wait.
 * @typedef {object} Storage
 * @property {() => Promise<void>} refresh
 * @property {() => [string, number][]} tables
 * @property {(name: string, place: number, bytes: Uint8Array) => boolean} read
 * @property {(name: string, head: Uint8Array, body: Uint8Array) => void} write
 */

/**
 * @typedef {object} Platform
 * @property {(url: URL) => Promise<Response | Uint8Array>} load
 * @property {(message: object) => void} send
 * @property {(token: any) => boolean} isCancelled
 * @property {Storage} storage
 */

/** A module whose one function returns a vector: `v128.const` and 16 bytes. */
const SIMD_PROBE = new Uint8Array([
  ...[0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 22, 1, 20, 0, 253, 12],
  ...Array(16).fill(0),
  11,
]);

/** @param {Platform} platform */
async function start({ load }) {
  const [bindings, url] = WebAssembly.validate(SIMD_PROBE)
    ? [simd, new URL("./wasm/simd_bg.wasm", import.meta.url)]
    : [portable, new URL("./wasm/portable_bg.wasm", import.meta.url)];
  await bindings.default({ module_or_path: await load(url) });
  return bindings;
}

/**
 * What to do with each message.
 * @param {Platform} platform
 */
export function answerer(platform) {
  const { send, isCancelled, storage } = platform;
  const started = start(platform);
  // A failure is told with the first answer.
  started.catch(() => {});
  /** @param {{route: string, body: string, token: unknown, seed: number}} message */
  return async ({ route, body, token, seed }) => {
    /** @param {string} progress */
    const report = (progress) => {
      send({ progress: JSON.parse(progress) });
      return isCancelled(token);
    };
    const tables = () => JSON.stringify(storage.tables());
    const host = { ...storage, tables, report, now: () => performance.now() };
    try {
      const [{ request }] = await Promise.all([started, token && storage.refresh()]);
      send(JSON.parse(request(host, route, body, seed)));
    } catch (error) {
      send({ fault: String(error) });
    }
  };
}
