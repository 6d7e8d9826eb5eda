// Tells the box where to push. The page and the service worker both do.

import { call } from "./api.js";
import { device } from "./storage.js";

const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Mac: /Mac/,
  Windows: /Windows/,
  Linux: /Linux/,
};
const BROWSERS = {
  Firefox: /Firefox|FxiOS/,
  Edge: /Edg/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};

/** Such as "Firefox on Android". */
export function deviceName() {
  const named = (marks) => Object.keys(marks).find((name) => marks[name].test(navigator.userAgent));
  return [named(BROWSERS) ?? "A browser", named(SYSTEMS)].filter(Boolean).join(" on ");
}

export async function newSubscription({ pushManager }) {
  const { key } = await call("push.key");
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
}

/** Notes what the box was told, and the name of the channel that it made. */
export async function announce(subscription) {
  const { channel } = await call("push.subscribe", {
    ...subscription.toJSON(),
    name: deviceName(),
  });
  const token = (await device.get("session"))?.id;
  await device.put("push", { channel, token, endpoint: subscription.endpoint });
}
