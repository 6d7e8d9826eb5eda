// System notifications, one for each ring key, so that a second ring replaces the first.

import { SNOOZE_MIN } from "./outbox.js";

const BUTTONS = { done: "Done", snooze: `Snooze ${SNOOZE_MIN} min` };

// Chromium forgets a notification that is being shown while the list is read, and then neither its
// buttons nor closing it work. So the tabs and the service worker take turns.
const inTurn = (work) => navigator.locks.request("notifications", work);

/** `push` has the shape of a Web Push payload. */
export function show(registration, push) {
  const actions = (push.actions ?? []).filter((action) => action in BUTTONS);
  const options = {
    body: push.body,
    tag: push.tag,
    data: push,
    icon: "/deck/icons/icon-192.png",
    badge: "/deck/icons/badge.png",
    renotify: Boolean(push.tag),
    requireInteraction: actions.length > 0,
    actions: actions.map((action) => ({ action, title: BUTTONS[action] })),
  };
  return inTurn(() => registration.showNotification(push.title ?? "Planner", options));
}

export async function close(registration, tag) {
  if (!tag) return;
  await inTurn(async () => {
    for (const notification of await registration.getNotifications({ tag })) notification.close();
  });
}
