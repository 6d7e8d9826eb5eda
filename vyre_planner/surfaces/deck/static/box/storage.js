// What this device keeps. It is in IndexedDB because the service worker must reach it too.

import { ownName } from "./address.js";

function finished(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });
}

/** Gives a function that opens the database, once. */
function database(name, ...stores) {
  let opened;
  function open() {
    const request = indexedDB.open(ownName(name), 1);
    request.onupgradeneeded = () => stores.forEach((store) => request.result.createObjectStore(store));
    return finished(request);
  }
  return () => (opened ??= open());
}

function shelf(open, name) {
  async function use(mode, act) {
    const transaction = (await open()).transaction(name, mode);
    const request = act(transaction.objectStore(name));
    await finished(transaction);
    return request.result;
  }
  return {
    get: (key) => use("readonly", (store) => store.get(key)),
    all: () => use("readonly", (store) => store.getAll()),
    put: (key, value) => use("readwrite", (store) => store.put(value, key)),
    remove: (key) => use("readwrite", (store) => store.delete(key)),
    clear: () => use("readwrite", (store) => store.clear()),
  };
}

const deck = database("deck", "device", "answers");

export const device = shelf(deck, "device");
export const answers = shelf(deck, "answers");
// In a database of its own: adding a store to the first would wait for every older tab to close.
export const changes = shelf(database("deck changes", "changes"), "changes");
