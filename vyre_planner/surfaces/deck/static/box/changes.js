// Adds and ticks. Each is saved on this device before it is sent, and they are sent in the order
// they were made. Sending one twice changes nothing: an add has its idempotency key.
//
// A change is `{key, at, title}` with `add: {typed, kind, hint, parent, list, typedAt}` or
// `tick: {item, done}`. One that the box refuses stays, with its `refusal`, until the person has
// seen it.

import { call } from "./api.js";
import { partsOf, understand } from "./reading.js";
import { changes } from "./storage.js";

// An add that is sent sooner than this is read by the box's own clock.
const PROMPT_MS = 2000;

let sending = Promise.resolve();

export async function savedChanges() {
  return (await changes.all()).sort((a, b) => a.at - b.at);
}

async function sendAdd({ key, at, waited, add }) {
  const typedAt = waited || Date.now() - at > PROMPT_MS ? add.typedAt : undefined;
  const { hint, list, asTyped } = await understand(add, typedAt);
  const { text, body } = partsOf(add.typed);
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
    // While it was on its way, a later tick of the same item may have taken its place.
    if ((await changes.get(change.key))?.at === change.at) {
      const mark = error?.passing ? { waited: true } : { refusal: error?.message };
      await (error ? changes.put(change.key, { ...change, ...mark }) : changes.remove(change.key));
    }
    if (error?.passing) break;
    outcomes.push({ change, ...outcome });
  }
  return outcomes;
}

/** Send what waits. Gives the outcome of each change that got through. */
export function sendChanges() {
  return (sending = sending.then(sendAll, sendAll));
}
