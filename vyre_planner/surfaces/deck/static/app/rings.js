// What is ringing here: the box's rings and, out of its reach, those that it said were coming.

import { flush, keep, news } from "../box/outbox.js";
import { answers } from "../box/storage.js";
import { sayDone } from "./actions.js";
import { MINUTE, now } from "./clock.js";
import { state, update } from "./state.js";
import { refreshRings, sendLater } from "./sync.js";
import { complain, forgetUndo, say } from "./toast.js";
import { nearText } from "../text/times.js";

const byKey = (rings) => new Map(rings.map((ring) => [ring.key, ring]));
const eventsAfter = (read) => state.ringEvents.filter((event) => event.id > read.lastEvent);

function fromBox() {
  const rings = byKey(state.ringing.rings);
  for (const { type, payload } of eventsAfter(state.ringing)) {
    if (type === "planner.fired") rings.set(payload.key, payload);
    else rings.delete(payload.key);
  }
  return [...rings.values()];
}

function unanswered(rings) {
  const waiting = byKey(state.waiting);
  return rings.filter(({ key }) => !state.answered.has(key) && !waiting.has(key));
}

/** The rings to come that the box has not rung. */
export function expected() {
  const rings = byKey(state.schedule.rings);
  for (const { payload } of eventsAfter(state.schedule)) rings.delete(payload.key);
  // A snooze that the box has not heard of keeps its key, so the next answer takes its place.
  const snoozed = state.waiting.filter((answer) => answer.until);
  const again = snoozed.map(({ key, ring, until }) => ({ ...ring, key, at: until, ring: until }));
  return [...unanswered([...rings.values()]), ...again];
}

export function ringing() {
  if (state.phase !== "signed-in") return [];
  const own = state.online ? [] : expected().filter((ring) => ring.at <= now());
  const all = [...own.map((ring) => ({ ...ring, own: true })), ...unanswered(fromBox())];
  return [...byKey(all).values()].sort((a, b) => b.due - a.due);
}

/** Whom a ring is for, if that is not the person here. One that has been passed on is everyone's. */
export function othersOf({ to = ["owner"], role }) {
  const me = (state.session?.person ?? "owner").toLowerCase();
  return role || to.some((name) => name.toLowerCase() === me) ? null : to;
}

export async function answer(ring, action, minutes) {
  const { key, title, kind, due } = ring;
  const until = minutes && now() + minutes * MINUTE;
  const given = { key, action, minutes, until, at: Date.now(), ring: { title, kind, due } };
  forgetUndo();
  state.answered.add(key);
  update({ waiting: [...state.waiting.filter((other) => other.key !== key), given] });
  await keep(given);
  const outcome = state.online && (await flush()).find((sent) => sent.key === key);
  if (!outcome) sendLater();
  if (!outcome) say("Your answer is kept here, and will be sent when the planner is back.");
  else if (outcome.error) refused(outcome);
  else if (until && !outcome.result.already) say(`Snoozed until ${nearText(until)}: ${title}`);
  else sayDone(outcome.result);
  await refreshRings();
}

function refused({ key, error }) {
  state.answered.delete(key);
  complain(error);
}

news.onmessage = async ({ data: key }) => {
  if (key) state.answered.add(key);
  update({ waiting: await answers.all() });
};
