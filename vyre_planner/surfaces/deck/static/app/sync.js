// Keeps the state current: read, then follow the log from that read's cursor. An event about a
// ring is shown at once; any other only says to read again.

import { brief, call, SIGNED_OUT } from "../box/api.js";
import { savedChanges } from "../box/changes.js";
import { flush } from "../box/outbox.js";
import { answers, device } from "../box/storage.js";
import { follow } from "../box/stream.js";
import { deliver, keepingTicked, unsent } from "./changes.js";
import { clock, MINUTE, SECOND, setClock } from "./clock.js";
import { renewPush, worker } from "./push.js";
import { readAttention, READS } from "./reads.js";
import { signedOut } from "./session.js";
import { state, update } from "./state.js";
import { complain } from "./toast.js";

const FOLLOWED = ["planner.*", "event.*", "gate.*", "token.*", "person.*", "notify.failed", "notify.redriven"];
const RING_EVENTS = ["planner.fired", "planner.acked", "planner.missed"];
const KEPT = ["settings", "ringing", "schedule", "ringEvents", "people"];
// A box that takes longer than this to say what is ringing counts as out of reach.
const PROBE_MS = 8 * SECOND;

// While something waits to be sent. A daemon that starts gives saved answers only a few seconds.
const EAGER_MS = SECOND;

// The views that this device last read, for when it is out of reach.
let keptViews = {};

// Aborted when a read fails, so that it is made again. The stream may be well, or may hang on a
// daemon that has frozen, and neither would lead to another read.
let connection = new AbortController();

/** Resolves after `ms`, or as soon as the network or the page comes back. */
function pause(ms) {
  const over = new AbortController();
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    addEventListener("online", resolve, { signal: over.signal });
    addEventListener("visibilitychange", resolve, { signal: over.signal });
  }).finally(() => over.abort());
}

/** One run of `work` at a time. All who ask during a run share the one after it. */
function coalesced(work, restMs) {
  let last = Promise.resolve();
  let next = null;
  return () => {
    if (next) return next;
    const run = last.then(() => ((next = null), work())).catch(failed);
    last = run.then(() => pause(restMs));
    return (next = run);
  };
}

function failed(error) {
  if (error.code === SIGNED_OUT) signedOut(error.message);
  else if (error.passing) connection.abort();
  else complain(error);
}

async function remember() {
  if (state.phase !== "signed-in") return;
  const kept = Object.fromEntries(KEPT.map((name) => [name, state[name]]));
  const { today = keptViews.today, todos = keptViews.todos } = state.data;
  await device.put("seen", { kept: { ...kept, views: { today, todos } }, aheadMs: clock.aheadMs });
}

async function outOfReach() {
  const seen = state.settings ? null : await device.get("seen");
  if (seen) clock.aheadMs = seen.aheadMs;
  const kept = seen && Object.fromEntries(KEPT.map((name) => [name, seen.kept[name] ?? state[name]]));
  update({ ...kept, data: { ...keptViews, ...state.data }, online: false });
}

async function readRinging() {
  const askedMs = Date.now();
  const ask = (tool, input) => call(tool, input, PROBE_MS);
  const [{ ringing, last_event }, settings, { from }] = await Promise.all([
    ask("planner.ringing", { cursor: true }),
    ask("planner.settings"),
    ask("planner.agenda", { next: 1 }),
  ]);
  setClock(from, askedMs);
  return { ringing: { rings: ringing, lastEvent: last_event }, settings };
}

export const refreshRings = coalesced(async () => {
  try {
    // Before anything else, so that what was answered here does not ring on other devices.
    await flush();
    update({ ...(await readRinging()), online: true, waiting: await answers.all() });
    if (unsent().length) await deliver();
    if (isBehind()) setTimeout(refreshRings, 5 * SECOND);
  } catch (error) {
    await outOfReach();
    throw error;
  }
}, 100);

const isBehind = () => state.waiting.length + unsent().length > 0;

/** Ask the service worker to send what waits even if this page is closed, where a browser can. */
export async function sendLater() {
  await (await worker)?.sync?.register("answers").catch(() => {});
}

async function readView(view) {
  const data = await READS[view]();
  for (const [name, list] of Object.entries(data)) {
    const before = state.data[view]?.[name]?.items;
    if (before && list?.items) list.items = keepingTicked(before, list.items);
  }
  if (state.session) update({ people: data.people ?? state.people, data: { ...state.data, [view]: data } });
}

export const refreshView = coalesced(async () => {
  const [attention] = await Promise.all([readAttention(), readView(state.view)]);
  update({ attention });
  await remember();
}, 100);

// A device that has opened Todos keeps them current, for the shop where there is no signal.
const refreshTodos = coalesced(async () => {
  if (!state.session || state.view === "todos" || !(state.data.todos ?? keptViews.todos)) return;
  await readView("todos");
  await remember();
}, 15 * SECOND);

const refreshSchedule = coalesced(async () => {
  const { entries, last_event, whole_until } = await brief("planner.upcoming");
  const oldest = Math.min(last_event, state.ringing.lastEvent);
  const ringEvents = state.ringEvents.filter((event) => event.id > oldest);
  update({ schedule: { rings: entries, lastEvent: last_event, wholeUntil: whole_until }, ringEvents });
  await remember();
}, 500);

export async function refresh() {
  await refreshRings();
  if (!state.online) return;
  await refreshView();
  refreshSchedule();
  refreshTodos();
}

function heard(event) {
  if (RING_EVENTS.includes(event.type)) update({ ringEvents: [...state.ringEvents, event] });
  refreshSoon();
}

const refreshSoon = coalesced(refresh, 250);

/** Follow the box for as long as this device is signed in. */
export async function stayCurrent() {
  const { session } = state;
  // The windows that were read move with time, even when nothing happens.
  const sliding = setInterval(refreshSoon, 15 * MINUTE);
  addEventListener("visibilitychange", refreshIfSeen);
  keptViews = (await device.get("seen"))?.kept.views ?? {};
  update({ waiting: await answers.all(), changes: await savedChanges() });
  renewPush().catch(() => {}); // It is tried again at the next opening.
  for (let cursor = Infinity, misses = 0; state.session === session; misses++) {
    const { signal } = (connection = new AbortController());
    await refresh();
    if (state.online) {
      // Less than our cursor if we have none, or if the box was put back from a backup.
      if (state.ringing.lastEvent < cursor) update({ ringEvents: [] });
      cursor = Math.min(cursor, state.ringing.lastEvent);
      const isPruned = await follow(cursor, FOLLOWED, (event) => {
        cursor = event.id;
        heard(event);
      }, signal);
      if (isPruned) cursor = Infinity;
      if (!signal.aborted) misses = 0;
    }
    await pause(Math.min(250 * 2 ** misses, isBehind() ? EAGER_MS : 5 * SECOND));
  }
  clearInterval(sliding);
}

function refreshIfSeen() {
  if (!document.hidden && state.session) refreshSoon();
}
