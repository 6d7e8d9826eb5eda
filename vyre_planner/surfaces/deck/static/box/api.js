// Calls to the box. Every failure is a Refusal, with the box's code or one of two of our own.

import { outside } from "./address.js";
import { device } from "./storage.js";

export const UNREACHABLE = "box_unreachable";
export const SIGNED_OUT = "signed_out";

const OUT_OF_REACH = "The planner is out of reach. Try again when it is back.";

export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }

  /** Whether the same call may work later. */
  get passing() {
    return [UNREACHABLE, SIGNED_OUT, "unavailable", "busy"].includes(this.code);
  }

  /** Whether a write may have been saved all the same. */
  get unsure() {
    return [UNREACHABLE, "unavailable"].includes(this.code);
  }
}

export async function authorization() {
  const session = await device.get("session");
  return session ? { Authorization: `Bearer ${session.token}` } : {};
}

export async function post(path, input = {}, timeoutMs = 30_000) {
  const headers = { ...(await authorization()), "Content-Type": "application/json" };
  const signal = AbortSignal.timeout(timeoutMs);
  let reply, body;
  try {
    reply = await fetch(outside(path), { method: "POST", headers, body: JSON.stringify(input), signal });
    body = await (reply.ok && reply.headers.has("Content-Disposition") ? reply.blob() : reply.json());
  } catch {
    // Also a proxy's own error page, which is not JSON.
    throw new Refusal(UNREACHABLE, OUT_OF_REACH);
  }
  if (reply.ok) return body;
  if (reply.status === 401) throw new Refusal(SIGNED_OUT, "This device has been signed out.");
  throw new Refusal(body.error?.code ?? UNREACHABLE, body.error?.message ?? OUT_OF_REACH);
}

export async function call(tool, input, timeoutMs) {
  return (await post(`/v1/tools/${tool}`, input, timeoutMs)).data;
}

/** A read that the daemon cuts down to what a screen can show. */
export const brief = (name, input) => post(`/deck/brief/${name}`, input);
