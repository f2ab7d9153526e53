// Tables in IndexedDB. Each is a Blob, which stays on the disk and can be read without waiting.

const STORE = "tables";
/** Beyond this, those that were saved longest ago go. */
const MOST_BYTES = 1 << 30;

/** @type {Map<string, {name: string, blob: Blob, saved: number}>} */
let tables = new Map();
/** @type {IDBDatabase | undefined} */
let database;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @type {import("./worker.js").Storage} */
export const storage = {
  // Where the browser allows no storage, tables last as long as the worker.
  async refresh() {
    try {
      if (!database) {
        const opening = indexedDB.open("permutant", 1);
        opening.onupgradeneeded = () =>
          opening.result.createObjectStore(STORE, { keyPath: "name" });
        database = await result(opening);
      }
      const all = await result(database.transaction(STORE).objectStore(STORE).getAll());
      tables = new Map(all.map((table) => [table.name, table]));
    } catch {
      database = undefined;
    }
  },

  tables: () => Array.from(tables.values(), ({ name, blob }) => [name, blob.size]),

  read(name, place, bytes) {
    const part = tables.get(name)?.blob.slice(place, place + bytes.length);
    try {
      if (part?.size !== bytes.length) return false;
      // @ts-expect-error Only workers have this.
      bytes.set(new Uint8Array(new FileReaderSync().readAsArrayBuffer(part)));
      return true;
    } catch {
      return false;
    }
  },

  write(name, head, body) {
    if (!database || head.length + body.length > MOST_BYTES) return;
    const table = {
      name,
      blob: new Blob(/** @type {BlobPart[]} */ ([head, body])),
      saved: Date.now(),
    };
    tables.set(name, table);
    const store = database.transaction(STORE, "readwrite").objectStore(STORE);
    let total = 0;
    for (const { name, blob } of [...tables.values()].sort((a, b) => b.saved - a.saved)) {
      total += blob.size;
      if (total > MOST_BYTES && tables.delete(name)) store.delete(name);
    }
    store.put(table);
    store.transaction.commit();
  },
};
