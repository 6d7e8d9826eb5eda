// System notifications, one for each ring key, so that a second ring replaces the first.

import { outside } from "./address.js";
import { SNOOZE_MIN } from "./outbox.js";

const BUTTONS = { done: "Done", snooze: `Snooze ${SNOOZE_MIN} min` };
const PICTURES = { icon: outside("/deck/icons/icon-192.png"), badge: outside("/deck/icons/badge.png") };

// Chromium forgets a notification that is being shown while the list is read, and then neither its
// buttons nor closing it work. So the tabs and the service worker take turns.
const inTurn = (work) => navigator.locks.request("notifications", work);

/** `push` has the shape of a Web Push payload. */
export function show(registration, push) {
  const actions = (push.actions ?? []).filter((action) => action in BUTTONS);
  const labels = push.early ? { ...BUTTONS, done: "Got it" } : BUTTONS;
  const options = {
    body: push.body,
    tag: push.tag,
    data: push,
    ...PICTURES,
    renotify: Boolean(push.tag),
    requireInteraction: actions.length > 0,
    actions: actions.map((action) => ({ action, title: labels[action] })),
  };
  return inTurn(() => registration.showNotification(push.title ?? "Planner", options));
}

/** Put a silent note with no buttons in the place of a ring that has been answered. */
export function showAnswered(registration, { tag, title = "Done" }) {
  const options = { tag, data: { answered: true }, silent: true, ...PICTURES };
  return inTurn(() => registration.showNotification(title, options));
}

function closeThose(registration, fits) {
  return inTurn(async () => {
    for (const notification of await registration.getNotifications()) if (fits(notification)) notification.close();
  });
}

// The note stays: the browser may not yet have seen that its push showed something.
export const close = (registration, tag) => closeThose(registration, (one) => one.tag === tag && !one.data?.answered);

export const closeAnswered = (registration) => closeThose(registration, (one) => one.data?.answered);
