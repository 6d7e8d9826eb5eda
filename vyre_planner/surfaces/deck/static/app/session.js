// Signing this device in and out.

import { call, post } from "../box/api.js";
import { answers, changes, device } from "../box/storage.js";
import { deviceName } from "../box/subscription.js";
import { forgetDrafts } from "./drafts.js";
import { dropPush } from "./push.js";
import { state, update } from "./state.js";

/** `offer` is `{code}` as typed, or the `{secret}` of a link. */
export async function signIn(offer) {
  const former = await device.get("session");
  const session = await post("/deck/sign-in", { ...offer, name: deviceName() });
  // What another person left on this device is not this one's to see or send.
  if ((await device.get("person")) !== session.person) await forgetWork();
  await device.put("person", session.person);
  await device.put("session", session);
  // It may be revoked already; either way, this device should leave one token and not two.
  if (former) await call("tokens.revoke", { id: former.id }).catch(() => {});
}

async function forgetWork() {
  forgetDrafts();
  await Promise.all([answers.clear(), changes.clear(), device.remove("seen")]);
  update({ data: {}, waiting: [], changes: [] });
}

export async function signedOut(why = "") {
  update({ phase: "signed-out", session: null, why, data: {}, settings: null, editor: null, invitation: null });
  await Promise.all([device.remove("session"), device.remove("seen"), dropPush()]);
}

export async function signOut() {
  await call("tokens.revoke", { id: state.session.id });
  await forgetWork();
  await signedOut();
}
