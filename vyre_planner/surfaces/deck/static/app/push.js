// The service worker, and this device's subscription to Web Push.

import { call } from "../box/api.js";
import { update } from "./state.js";

const SCRIPT = "/deck/worker/worker.js";

async function register() {
  const policy = window.trustedTypes?.createPolicy("worker", { createScriptURL: () => SCRIPT });
  const script = policy?.createScriptURL("") ?? SCRIPT;
  return navigator.serviceWorker.register(script, { type: "module", scope: "/" });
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
  update({ push });
}

export async function turnPushOn() {
  try {
    // First, because Safari asks only as the direct result of a tap.
    if ((await Notification.requestPermission()) !== "granted") return;
    const { key } = await call("push.key");
    const options = { userVisibleOnly: true, applicationServerKey: key };
    const made = await (await navigator.serviceWorker.ready).pushManager.subscribe(options);
    await call("push.subscribe", made.toJSON()).catch(async (error) => {
      await made.unsubscribe();
      throw error;
    });
    await call("notify.settings", { enabled: true });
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
