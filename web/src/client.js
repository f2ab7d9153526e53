// Sends requests to a worker, one at a time.

/**
 * @typedef {object} Channel
 * @property {(message: object) => void} send
 * @property {(isBusy: boolean) => void} hold Whether the worker keeps the program from ending.
 * @property {() => void} close
 */

/**
 * @typedef {object} Platform
 * @property {(receive: (message: any) => void) => Channel} connect
 * @property {() => {token: unknown, cancel: () => void}} cancellation
 */

/** @typedef {{signal?: AbortSignal | undefined, progress?: ((progress: any) => void) | undefined}} Watch */

export class Client {
  #platform;
  /** @type {Channel | undefined} */
  #channel;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  /** @type {(message: any) => void} */
  #receive = () => {};

  /** @param {Platform} platform */
  constructor(platform) {
    this.#platform = platform;
  }

  /**
   * The worker's answer: `result` and `warnings`, or a problem. After `signal`, a search answers with what
   * it has found. Only a request with a `watch` reads or saves tables.
   * @param {string} route
   * @param {object} body
   * @param {Watch} [watch]
   * @returns {Promise<any>}
   */
  request(route, body, watch) {
    const text = JSON.stringify(body);
    const answer = this.#last.then(() => this.#send(route, text, watch));
    this.#last = answer.catch(() => {});
    return answer;
  }

  /**
   * @param {string} route
   * @param {string} body
   * @param {Watch} [watch]
   */
  async #send(route, body, watch) {
    const channel = (this.#channel ??= this.#platform.connect((message) => this.#receive(message)));
    const { token, cancel } = watch ? this.#platform.cancellation() : { token: null, cancel() {} };
    /** @type {unknown[]} */
    const thrown = [];
    watch?.signal?.addEventListener("abort", cancel);
    if (watch?.signal?.aborted) cancel();
    channel.hold(true);
    const answer = await new Promise((resolve) => {
      this.#receive = (message) => {
        if (!message.progress) return resolve(message);
        try {
          watch?.progress?.(message.progress);
        } catch (error) {
          thrown.push(error);
          cancel();
        }
      };
      channel.send({ route, body, token, seed: crypto.getRandomValues(new Uint32Array(1))[0] });
    });
    channel.hold(false);
    watch?.signal?.removeEventListener("abort", cancel);
    cancel();
    if (answer.fault) {
      // Its memory may be in any state.
      channel.close();
      this.#channel = undefined;
      throw new Error(`permutant failed: ${answer.fault}`);
    }
    if (thrown.length) throw thrown[0];
    return answer;
  }

  /** Ends the worker once it has answered, which frees its memory. A later request starts another. */
  close() {
    const closed = this.#last.then(() => {
      this.#channel?.close();
      this.#channel = undefined;
    });
    this.#last = closed;
    return closed;
  }
}
