// Adding and ticking, in reach of the box or out of it. Both show at once, and wait their turn in
// `box/changes.js`.

import { savedChanges, sendChanges } from "../box/changes.js";
import { news } from "../box/outbox.js";
import { changes } from "../box/storage.js";
import { savedText } from "../text/items.js";
import { remove, sayDone } from "./actions.js";
import { now, SECOND } from "./clock.js";
import { state, update } from "./state.js";
import { refreshRings, refreshView, sendLater } from "./sync.js";
import { complain, forgetUndo, say } from "./toast.js";

const STAYS_MS = 5 * SECOND;

// What was ticked or unticked lately, by id. These keep their place, so that no row moves under
// a finger that is working down a list.
const lately = new Map();
let leaving;
let lastAt = 0;

export const unsent = () => state.changes.filter((change) => !change.refusal);

async function submit(change) {
  forgetUndo();
  lastAt = Math.max(Date.now(), lastAt + 1);
  const saved = { ...change, at: lastAt, waited: !state.online };
  update({ changes: [...state.changes.filter(({ key }) => key !== saved.key), saved] });
  await changes.put(saved.key, saved);
  news.postMessage(null);
  if (state.online) deliver().then((allSent) => allSent || refreshRings());
  else sendLater();
}

/** `words` is `{typed, kind, hint, parent, list}`. Gives the add's key once it is on this device. */
export async function add(words) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  await submit({ key, title: words.typed.trim(), add: { ...words, typedAt: Math.round(now()) } });
  return key;
}

function linger(id, done) {
  lately.set(id, done);
  clearTimeout(leaving);
  leaving = setTimeout(letGo, STAYS_MS);
}

export function setDone({ id, title }, done) {
  linger(id, done);
  return submit({ key: `tick ${id}`, title, tick: { item: id, done } });
}

async function letGo() {
  const timer = leaving;
  await refreshView();
  if (timer !== leaving) return;
  lately.clear();
  refreshView();
}

/** The row of this item should say what the box says, and not what was pressed here. */
export const forgetTick = (id) => lately.delete(id);

export function isDone({ id, state: stored }) {
  const waiting = unsent().find((change) => change.tick?.item === id);
  return waiting?.tick.done ?? lately.get(id) ?? (stored ?? "open") !== "open";
}

/** Whether to strike it through: not while its tick is still on its way to a box that is in reach. */
export const isFinished = (item) =>
  isDone(item) && !(state.online && unsent().some(({ tick }) => tick?.item === item.id));

/** A list as it was just read, with what was ticked lately put back where it stood. */
export function keepingTicked(before, after) {
  const fresh = new Map(after.map((item) => [item.id, item]));
  const stays = before.map((item, index) => [item, index]).filter(([{ id }]) => lately.has(id));
  const staying = new Set(stays.map(([{ id }]) => id));
  const items = after.filter(({ id }) => !staying.has(id));
  for (const [item, index] of stays) items.splice(index, 0, fresh.get(item.id) ?? item);
  return items;
}

export async function discard({ key }) {
  update({ changes: state.changes.filter((change) => change.key !== key) });
  await changes.remove(key);
  news.postMessage(null);
}

function report({ change, result, error }) {
  if (error && change.tick) forgetTick(change.tick.item);
  if (error) return change.tick && complain(error);
  // One that waited long would otherwise look unticked until the list has been read again.
  if (change.tick && !lately.has(change.tick.item)) linger(change.tick.item, change.tick.done);
  if (change.add) say(savedText("Added", result), () => remove(result));
  else if (change.tick.done) sayDone(result);
  else say(`Reopened: ${result.title}`);
}

/** Send what waits, and say what became of it. Gives whether all of it got through. */
export async function deliver() {
  const outcomes = await sendChanges();
  outcomes.forEach(report);
  update({ changes: await savedChanges() });
  if (outcomes.length) {
    news.postMessage(null);
    refreshView();
  }
  return !unsent().length;
}

news.addEventListener("message", async () => update({ changes: await savedChanges() }));
