// Makes a ring noticed, by sound, the tab's title and a notification, and wakes for the next one.

import { close, show } from "../box/notifications.js";
import { MINUTE, now, SECOND } from "./clock.js";
import { worker } from "./push.js";
import { expected, othersOf, ringing } from "./rings.js";
import { chime, soundAlarm } from "./sound.js";
import { state, update } from "./state.js";
import { refreshRings } from "./sync.js";

const LOUD = ["alarm", "timer"];
const LOUD_MS = 3 * MINUTE;
// What fell due while this device slept is shown, but no longer worth a noise.
const FRESH_MS = 15 * MINUTE;
// How long the box has to ring a moment before the page asks whether it is still there.
const GRACE_MS = SECOND;

let noticed = new Map();
let wake = {};

export function ringBell() {
  const before = noticed;
  const rings = ringing();
  noticed = new Map(rings.map((ring) => [ring.key, notice(ring, before.get(ring.key))]));
  for (const key of before.keys()) if (!noticed.has(key)) worker.then((w) => w && close(w, key));
  const loudUntil = [...noticed.values()].reduce((last, n) => Math.max(last, n.loudUntil), 0);
  soundAlarm(loudUntil - Date.now());
  document.title = rings.length ? `(${rings.length}) ${rings[0].title} · Planner` : "Planner";
  armWake();
}

function notice(ring, known) {
  const count = ring.ring ?? 1;
  if (known?.count === count) return known;
  if (othersOf(ring) || (ring.own && now() - ring.at > FRESH_MS)) return { count, loudUntil: 0 };
  const loud = LOUD.includes(ring.kind);
  if (!loud) chime();
  if (document.hidden && window.Notification?.permission === "granted") notify(ring);
  // By this device's clock: the box's may be corrected at any moment, which must not cut it short.
  return { count, loudUntil: loud ? Date.now() + LOUD_MS : 0 };
}

async function notify({ key, kind, title, due, own }) {
  const registration = await worker;
  const push = { tag: key, kind, title, due, path: "/", actions: ["done", "snooze"] };
  // The box pushes its own rings.
  if (registration?.active && own) await show(registration, push);
}

function armWake() {
  const grace = state.online ? GRACE_MS : 0;
  const times = state.session ? expected().map((ring) => ring.at + grace) : [];
  const at = times.reduce((first, ms) => (ms > now() && ms < first ? ms : first), Infinity);
  if (wake.at <= now()) wakeUp();
  if (at === wake.at) return;
  clearTimeout(wake.timer);
  wake = { at, timer: at < Infinity ? setTimeout(wakeUp, at - now()) : null };
}

function wakeUp() {
  clearTimeout(wake.timer);
  wake = {};
  update();
  if (state.online && state.session) refreshRings();
}
