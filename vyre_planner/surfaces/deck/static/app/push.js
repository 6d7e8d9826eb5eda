// The service worker, and this device's subscription to Web Push.

import { outside, ROOT } from "../box/address.js";
import { call } from "../box/api.js";
import { closeAnswered } from "../box/notifications.js";
import { announce, newSubscription } from "../box/subscription.js";
import { device } from "../box/storage.js";
import { state, update } from "./state.js";

const SCRIPT = outside("/deck/worker/worker.js");

async function register() {
  const policy = window.trustedTypes?.createPolicy("worker", { createScriptURL: () => SCRIPT });
  const script = policy?.createScriptURL("") ?? SCRIPT;
  return navigator.serviceWorker.register(script, { type: "module", scope: ROOT });
}

/** The registration, or null where there can be none, as on plain HTTP away from localhost. */
export const worker = register().catch(() => null);

async function subscription() {
  return (await worker)?.pushManager?.getSubscription();
}

/** Set `state.push` to "on", "off", "blocked", "insecure" or "unsupported". */
export async function checkPush() {
  let push = (await subscription()) ? "on" : "off";
  if (!isSecureContext) push = "insecure";
  else if (!(await worker)?.pushManager) push = "unsupported";
  else if (Notification.permission === "denied") push = "blocked";
  update({ push, pushChannel: (await device.get("push"))?.channel });
}

/** At each opening. A browser may replace a subscription and tell no one. */
export async function renewPush() {
  const [current, told] = [await subscription(), await device.get("push")];
  if (!current) return;
  await closeAnswered(await worker);
  // One that the box was told of, and has since removed, stays removed.
  if (told?.endpoint !== current.endpoint || told.token !== state.session?.id) await announce(current);
  await checkPush();
}

export async function turnPushOn() {
  try {
    // First, because Safari asks only as the direct result of a tap.
    if ((await Notification.requestPermission()) !== "granted") return;
    // One that is left over may be for a key that the box no longer has.
    await (await subscription())?.unsubscribe();
    const made = await newSubscription(await navigator.serviceWorker.ready);
    await announce(made).catch(async (error) => {
      await made.unsubscribe();
      throw error;
    });
    if (!state.session.person) await call("notify.settings", { enabled: true });
  } finally {
    await checkPush();
  }
}

/** With no token to tell the box. It hears from the push service, at its next push. */
export async function dropPush() {
  await (await subscription())?.unsubscribe();
  await checkPush();
}

export async function turnPushOff() {
  const current = await subscription();
  if (!current) return;
  await call("push.unsubscribe", { endpoint: current.endpoint });
  await current.unsubscribe();
  await checkPush();
}
