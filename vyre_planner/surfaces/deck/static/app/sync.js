// Keeps the state current: read, then follow the log from that read's cursor. An event about a
// ring is shown at once; any other only says to read again.

import { call, SIGNED_OUT } from "../box/api.js";
import { flush } from "../box/outbox.js";
import { answers, device } from "../box/storage.js";
import { follow } from "../box/stream.js";
import { today } from "../text/times.js";
import { clock, MINUTE, SECOND, setClock } from "./clock.js";
import { readAttention, readOngoing, READS } from "./reads.js";
import { signedOut } from "./session.js";
import { state, update } from "./state.js";
import { complain } from "./toast.js";

const FOLLOWED = ["planner.*", "event.*", "gate.*", "token.*", "notify.failed", "notify.redriven"];
const RING_EVENTS = ["planner.fired", "planner.acked", "planner.missed"];
const KEPT = ["settings", "ringing", "schedule", "ringEvents", "ongoing"];
// A box that takes longer than this to say what is ringing counts as out of reach.
const PROBE_MS = 8 * SECOND;

// The day for which `state.ongoing` holds, or null if it must be read again.
let ongoingOn = null;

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
  else if (!error.passing) complain(error);
}

async function remember() {
  if (state.phase !== "signed-in") return;
  const kept = Object.fromEntries(KEPT.map((name) => [name, state[name]]));
  const { today, todos } = state.data;
  await device.put("seen", { kept: { ...kept, data: { today, todos } }, aheadMs: clock.aheadMs });
}

async function outOfReach() {
  ongoingOn = null;
  const seen = state.settings ? null : await device.get("seen");
  if (seen) clock.aheadMs = seen.aheadMs;
  update({ ...seen?.kept, online: false });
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
    let read = await readRinging();
    if ((await answers.all()).length) {
      await flush();
      read = await readRinging();
    }
    update({ ...read, online: true, waiting: await answers.all() });
  } catch (error) {
    await outOfReach();
    throw error;
  }
}, 100);

export const refreshView = coalesced(async () => {
  const { view } = state;
  const [data, attention] = await Promise.all([READS[view](), readAttention()]);
  update({ data: { ...state.data, [view]: data }, attention });
  await remember();
}, 100);

// The only reads that grow with the planner, so nothing on screen waits for them.
const refreshSchedule = coalesced(async () => {
  const { entries, last_event } = await call("planner.upcoming");
  const oldest = Math.min(last_event, state.ringing.lastEvent);
  const ringEvents = state.ringEvents.filter((event) => event.id > oldest);
  update({ schedule: { rings: entries, lastEvent: last_event }, ringEvents });
  if (ongoingOn !== today()) {
    ongoingOn = today();
    update({ ongoing: await readOngoing() });
  }
  await remember();
}, 500);

export async function refresh() {
  await refreshRings();
  if (!state.online) return;
  await refreshView();
  refreshSchedule();
}

function heard(event) {
  if (RING_EVENTS.includes(event.type)) update({ ringEvents: [...state.ringEvents, event] });
  if (/^(event\.|planner\.schedule)/.test(event.type)) ongoingOn = null;
  refreshSoon();
}

const refreshSoon = coalesced(refresh, 250);

/** Follow the box for as long as this device is signed in. */
export async function stayCurrent() {
  const { session } = state;
  // The windows that were read move with time, even when nothing happens.
  const sliding = setInterval(refreshSoon, 15 * MINUTE);
  addEventListener("visibilitychange", refreshIfSeen);
  update({ waiting: await answers.all() });
  for (let cursor = Infinity, misses = 0; state.session === session; misses++) {
    await refresh();
    if (state.online) {
      // Less than our cursor only if the box was put back from a backup.
      if (state.ringing.lastEvent < cursor) update({ ringEvents: [] });
      cursor = Math.min(cursor, state.ringing.lastEvent);
      await follow(cursor, FOLLOWED, (event) => {
        cursor = event.id;
        heard(event);
      });
      misses = 0;
    }
    await pause(Math.min(250 * 2 ** misses, 5 * SECOND));
  }
  clearInterval(sliding);
}

function refreshIfSeen() {
  if (!document.hidden && state.session) refreshSoon();
}
