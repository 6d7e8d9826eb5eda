// System notifications, one for each ring key, so that a second ring replaces the first.

import { SNOOZE_MIN } from "./outbox.js";

const BUTTONS = { done: "Done", snooze: `Snooze ${SNOOZE_MIN} min` };

/** `push` has the shape of a Web Push payload. */
export function show(registration, push) {
  const actions = (push.actions ?? []).filter((action) => action in BUTTONS);
  return registration.showNotification(push.title ?? "Planner", {
    body: push.body,
    tag: push.tag,
    data: push,
    icon: "/deck/icons/icon-192.png",
    badge: "/deck/icons/badge.png",
    renotify: Boolean(push.tag),
    requireInteraction: actions.length > 0,
    actions: actions.map((action) => ({ action, title: BUTTONS[action] })),
  });
}

export async function close(registration, tag) {
  if (!tag) return;
  for (const notification of await registration.getNotifications({ tag })) notification.close();
}
