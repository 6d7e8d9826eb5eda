// What this device keeps. It is in IndexedDB because the service worker must reach it too.

let opened;

function finished(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });
}

function open() {
  const request = indexedDB.open("deck", 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("device");
    request.result.createObjectStore("answers");
  };
  return finished(request);
}

function shelf(name) {
  async function use(mode, act) {
    const transaction = (await (opened ??= open())).transaction(name, mode);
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

export const device = shelf("device");
export const answers = shelf("answers");
