// Workers in a browser.

/** @type {import("./client.js").Platform} */
export const platform = {
  connect(receive) {
    const worker = new Worker(new URL("./browser-worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => receive(data);
    worker.onerror = ({ message }) => receive({ fault: message ?? "its worker cannot be loaded" });
    return {
      send: (message) => worker.postMessage(message),
      hold() {},
      close: () => worker.terminate(),
    };
  },

  cancellation() {
    const token = URL.createObjectURL(new Blob([]));
    return { token, cancel: () => URL.revokeObjectURL(token) };
  },
};
