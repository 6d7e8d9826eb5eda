// What has been typed and not yet saved, by name. It is written at each key, so it outlives another
// view, Back and a reload.

import { ownName } from "../box/address.js";

const PREFIX = `${ownName("draft")}: `;

export function readDraft(name) {
  return JSON.parse(localStorage.getItem(PREFIX + name));
}

/** An empty `value` ends the draft. */
export function writeDraft(name, value) {
  if (value) localStorage.setItem(PREFIX + name, JSON.stringify(value));
  else localStorage.removeItem(PREFIX + name);
}

export function forgetDrafts() {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(PREFIX)) localStorage.removeItem(key);
  }
}
