// The service worker: Web Push, its buttons, and the page's files for when the box is away.

import { inside, outside, ownName, ROOT } from "../box/address.js";
import { savedChanges, sendChanges } from "../box/changes.js";
import { closeAnswered, show, showAnswered } from "../box/notifications.js";
import { flush, keep, SNOOZE_MIN } from "../box/outbox.js";
import { answers } from "../box/storage.js";
import { announce, newSubscription } from "../box/subscription.js";
import shell from "./shell.js";

const CACHE = ownName(shell.version);
// A browser stops a worker after five minutes of one event.
const RETRY_FOR_MS = 4 * 60_000;
const RETRY_MS = 2000;

let retrying = null;

function on(type, work) {
  addEventListener(type, (event) => event.waitUntil(work(event)));
}

on("install", async () => {
  await (await caches.open(CACHE)).addAll(shell.paths.map(outside));
  await skipWaiting();
});

on("activate", async () => {
  const isOurs = (name) => name === ownName(name.split(" ")[0]);
  for (const name of await caches.keys()) if (name !== CACHE && isOurs(name)) await caches.delete(name);
  await clients.claim();
});

addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const path = inside(pathname).replace(/^\/planner\/[^/]+$/, "/planner/ring");
  if (origin !== location.origin || !pathname.startsWith(ROOT) || !shell.paths.includes(path)) return;
  const kept = caches.match(outside(path), { cacheName: CACHE });
  event.respondWith(kept.then((reply) => reply ?? fetch(event.request)));
});

// Every push must leave a notification up. Firefox ends a subscription after 16 that do not, and
// Chrome shows a notice of its own.
on("push", async (event) => {
  const push = event.data.json();
  const answeredHere = push.tag && (await answers.get(push.tag));
  await closeAnswered(registration);
  if (answeredHere) await showAnswered(registration, { tag: push.tag, title: "Answered" });
  else await (push.kind === "planner-ack" ? showAnswered : show)(registration, push);
  await sendSaved();
});

on("notificationclick", ({ action, notification }) => {
  notification.close();
  return action ? answer(notification.data, action) : openPage(notification.data.path ?? "/");
});

on("sync", async () => {
  // Failing is how the browser is asked to try again.
  if (!(await sendSoon())) throw new Error("The planner is still out of reach.");
});

on("pushsubscriptionchange", async (event) => {
  // Firefox gives neither the old subscription nor a new one.
  const current = event.newSubscription ?? (await registration.pushManager.getSubscription());
  await announce(current ?? (await newSubscription(registration)));
});

/** Whether nothing is left to send. */
async function sendSaved() {
  await flush();
  await sendChanges();
  return !(await answers.all()).length && (await savedChanges()).every((change) => change.refusal);
}

/** Keep trying, so that a daemon which starts hears of an answer before it rings that again. */
function sendSoon() {
  async function retry() {
    for (const until = Date.now() + RETRY_FOR_MS; !(await sendSaved()); ) {
      if (Date.now() > until) return false;
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    return true;
  }
  return (retrying ??= retry().finally(() => (retrying = null)));
}

async function answer({ tag, title, body, kind, due }, action) {
  const at = Date.now();
  const snooze = action === "snooze" && { minutes: SNOOZE_MIN, until: at + SNOOZE_MIN * 60_000 };
  await keep({ key: tag, action, at, ...snooze, ring: { title: body ?? title, kind, due } });
  if (await sendSaved()) return;
  // Only Chromium has Background Sync, and it may be turned off.
  await (registration.sync?.register("answers").catch(sendSoon) ?? sendSoon());
}

async function openPage(path) {
  const [page] = await clients.matchAll({ type: "window" });
  if (!page) return clients.openWindow(outside(new URL(path, location.origin).pathname));
  page.postMessage({ open: path });
  return page.focus();
}
