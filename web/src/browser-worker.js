// The worker in a browser.

import { storage } from "./browser-storage.js";
import { answerer } from "./worker.js";

/**
 * A busy worker gets no messages, and shared memory needs headers that a plain file server does not
 * send. So a search is cancelled by revoking an address, which the worker asks for now and then.
 * @param {string | null} address
 */
function isCancelled(address) {
  if (!address) return false;
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  try {
    request.send();
    return false;
  } catch {
    return true;
  }
}

/** @param {URL} url */
async function load(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url.pathname} cannot be loaded (${response.status})`);
  return response;
}

const answer = answerer({ load, send: (message) => postMessage(message), isCancelled, storage });
addEventListener("message", ({ data }) => answer(data));
