// The event stream, read with fetch because EventSource cannot send a bearer token.

import { outside } from "./address.js";
import { authorization } from "./api.js";

// The box pings every 15 s. A longer silence is a connection that died without saying so.
const SILENCE_MS = 40_000;
const GONE = 410;

/**
 * Hand each event after the cursor to `heard`. Returns when the stream ends, for any reason, and
 * gives true if that is because the log has been pruned past the cursor.
 */
export async function follow(after, types, heard, signal) {
  const stop = new AbortController();
  const hangUp = () => stop.abort();
  let watchdog = setTimeout(hangUp, SILENCE_MS);
  addEventListener("offline", hangUp, { signal: stop.signal });
  try {
    const path = `/v1/events/stream?after=${after}&type=${types.join(",")}`;
    const options = { headers: await authorization(), signal: AbortSignal.any([stop.signal, signal]), cache: "no-store" };
    const reply = await fetch(outside(path), options);
    if (reply.status === GONE) return true;
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", chunk; reply.ok && !(chunk = await reader.read()).done; ) {
      clearTimeout(watchdog);
      watchdog = setTimeout(hangUp, SILENCE_MS);
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop();
      for (const line of lines) if (line.startsWith("data: ")) heard(JSON.parse(line.slice(6)));
    }
  } catch {
    // The caller finds out why from its next read.
  } finally {
    clearTimeout(watchdog);
    hangUp();
  }
  return false;
}
