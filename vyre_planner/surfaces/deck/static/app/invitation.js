// The sign-in that this page has asked for, for another device or a member, while it still works.

import { ROOT } from "../box/address.js";
import { post } from "../box/api.js";
import { state, update } from "./state.js";

const isLocal = ({ hostname }) => /^(localhost|127\..*|\[::1\])$|\.localhost$/.test(hostname);

/** The address at which other devices reach `url`, or null if only this machine does. */
export function reachable(url) {
  return [new URL(url), new URL(ROOT, location.origin)].find((address) => !isLocal(address)) ??
    null;
}

/** The rows of a QR code of `text`, as strings of 0 and 1. */
export async function qrOf(text) {
  return (await post("/deck/qr", { text })).rows;
}

export async function invite(person) {
  const grant = await post("/deck/sign-in-codes", { person });
  const { hash } = new URL(grant.url);
  const found = reachable(grant.url);
  const address = found && found.origin + found.pathname;
  const qr = address && (await qrOf(address + hash));
  update({ invitation: { ...grant, person, address, qr } });
}

export async function checkInvitation() {
  const { invitation } = state;
  if (!invitation || invitation.over) return;
  const secret = new URL(invitation.url).hash.split("=")[1];
  invitation.over = !(await post("/deck/sign-in-codes/check", { secret })).works;
}
