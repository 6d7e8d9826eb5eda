// The service worker: Web Push, its buttons, and the page's files for when the box is away.

import { call } from "../box/api.js";
import { close, show } from "../box/notifications.js";
import { flush, keep, SNOOZE_MIN } from "../box/outbox.js";
import { answers } from "../box/storage.js";
import shell from "./shell.js";

function on(type, work) {
  addEventListener(type, (event) => event.waitUntil(work(event)));
}

on("install", async () => {
  await (await caches.open(shell.version)).addAll(shell.paths);
  await skipWaiting();
});

on("activate", async () => {
  for (const name of await caches.keys()) if (name !== shell.version) await caches.delete(name);
  await clients.claim();
});

addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const path = /^\/planner\/[^/]+$/.test(pathname) ? "/" : pathname;
  if (origin !== location.origin || !shell.paths.includes(path)) return;
  const kept = caches.match(path, { cacheName: shell.version });
  event.respondWith(kept.then((reply) => reply ?? fetch(event.request)));
});

on("push", async (event) => {
  const push = event.data.json();
  await (push.kind === "planner-ack" ? close(registration, push.tag) : show(registration, push));
  await flush();
});

on("notificationclick", ({ action, notification }) => {
  notification.close();
  return action ? answer(notification.data, action) : openPage(notification.data.path ?? "/");
});

on("sync", async () => {
  await flush();
  // Failing is how the browser is asked to try again.
  if ((await answers.all()).length) throw new Error("The planner is still out of reach.");
});

on("pushsubscriptionchange", async ({ oldSubscription, newSubscription }) => {
  const { pushManager } = registration;
  const subscription = newSubscription ?? (await pushManager.subscribe(oldSubscription.options));
  await call("push.subscribe", subscription.toJSON());
});

async function answer({ tag, title, body, kind, due }, action) {
  const at = Date.now();
  const snooze = action === "snooze" && { minutes: SNOOZE_MIN, until: at + SNOOZE_MIN * 60_000 };
  await keep({ key: tag, action, at, ...snooze, ring: { title: body ?? title, kind, due } });
  await flush();
  if (await answers.get(tag)) await registration.sync?.register("answers");
}

async function openPage(path) {
  const [page] = await clients.matchAll({ type: "window" });
  if (!page) return clients.openWindow(new URL(path, location.origin).pathname);
  page.postMessage({ open: path });
  return page.focus();
}
