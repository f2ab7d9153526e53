// Answers requests in a worker. Both ends of its messages are in this file and client.js.

import * as fast from "./wasm/fast.js";
import * as small from "./wasm/small.js";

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

/**
 * The fast module needs SIMD, and is a larger download, so the page starts with the small one. A search
 * that takes that one longer than this is begun again by the fast one.
 */
const SMALL_MILLISECONDS = 400;

/**
 * What to do with each message.
 * @param {Platform} platform
 */
export function answerer({ load, send, isCancelled, storage }) {
  /** @type {(bindings: typeof small, url: URL) => Promise<typeof small.request>} */
  const start = async (bindings, url) => {
    await bindings.default({ module_or_path: await load(url) });
    return bindings.request;
  };
  /** @type {Promise<typeof small.request> | undefined} */
  let smallRequest;
  /** @type {typeof small.request | undefined} */
  let fastRequest;
  const hasSimd = WebAssembly.validate(SIMD_PROBE);
  // If this fails, the small one goes on alone, and a later search tries again.
  const loadFast = async () => {
    const url = new URL("./wasm/fast_bg.wasm", import.meta.url);
    fastRequest ??= await start(fast, url).catch(() => undefined);
  };

  /** @param {{route: string, body: string, token: unknown, seed: number}} message */
  async function answer({ route, body, token, seed }) {
    /** The answer, or nothing if it takes longer than `milliseconds`. */
    const attempt = (/** @type {typeof small.request} */ request, milliseconds = Infinity) => {
      const end = performance.now() + milliseconds;
      let isLate = false;
      /** @param {string} progress */
      const report = (progress) => {
        send({ progress: JSON.parse(progress) });
        return isCancelled(token) || (isLate = performance.now() > end);
      };
      const tables = () => JSON.stringify(storage.tables());
      const host = { ...storage, tables, report, now: () => performance.now() };
      const text = request(host, route, body, seed);
      return isLate ? undefined : JSON.parse(text);
    };
    await Promise.all([
      token && storage.refresh(),
      hasSimd && route.startsWith("method:") && loadFast(),
    ]);
    if (fastRequest) return attempt(fastRequest);
    smallRequest ??= start(small, new URL("./wasm/small_bg.wasm", import.meta.url));
    const request = await smallRequest;
    const early = attempt(request, hasSimd && token ? SMALL_MILLISECONDS : Infinity);
    if (early) return early;
    await loadFast();
    return attempt(fastRequest ?? request);
  }

  return (/** @type {Parameters<typeof answer>[0]} */ message) =>
    answer(message).then(send, (error) => send({ fault: String(error) }));
}
