// Adds and ticks. Each is saved on this device before it is sent, and they are sent in the order
// they were made. Sending one twice changes nothing: an add has its idempotency key.
//
// A change is `{key, at, title}` with `add: {typed, kind, hint, parent, list, typedAt}` or
// `tick: {item, done}`. One that the box refuses stays, with its `refusal`, until the person has
// seen it. An add is `tried` once it has left, after which the box may have it, answered or not.

import { call } from "./api.js";
import { partsOf, understand } from "./reading.js";
import { changes } from "./storage.js";

// An add that is sent sooner than this is read by the box's own clock.
const PROMPT_MS = 2000;

let sending = Promise.resolve();

export async function savedChanges() {
  return (await changes.all()).sort((a, b) => a.at - b.at);
}

/**
 * Add `fields` to a saved change or, with none, remove it. Gives false if it has gone meanwhile:
 * discarded, sent by another tab, or replaced by a later tick of the same item.
 */
async function amend({ key, at }, fields) {
  const saved = await changes.get(key);
  if (saved?.at !== at) return false;
  await (fields ? changes.put(key, { ...saved, ...fields }) : changes.remove(key));
  return true;
}

async function sendAdd({ key, at, waited, add }) {
  const typedAt = waited || Date.now() - at > PROMPT_MS ? add.typedAt : undefined;
  const { hint, list, asTyped } = await understand(add, typedAt);
  const { text, body } = partsOf(add.typed);
  if (!(await amend({ key, at }, { tried: true }))) return null;
  return call("planner.add", {
    [asTyped ? "title" : "text"]: text,
    body,
    kind: hint,
    parent: add.parent,
    list: list ? undefined : add.list,
    typed_at: typedAt,
    idempotency_key: key,
  });
}

function send(change) {
  if (change.add) return sendAdd(change);
  const { item, done } = change.tick;
  return done ? call("planner.done", { item }) : call("planner.update", { item, state: "open" });
}

async function sendAll() {
  const outcomes = [];
  for (const change of await savedChanges()) {
    if (change.refusal) continue;
    const outcome = await send(change).then((result) => ({ result }), (error) => ({ error }));
    const { error } = outcome;
    await amend(change, error && (error.passing ? { waited: true } : { refusal: error.message }));
    if (error?.passing) break;
    if (outcome.result !== null) outcomes.push({ change, ...outcome });
  }
  return outcomes;
}

/** Send what waits. Gives the outcome of each change that got through. */
export function sendChanges() {
  return (sending = sending.then(sendAll, sendAll));
}
