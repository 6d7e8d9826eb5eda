// The event stream, read with fetch because EventSource cannot send a bearer token.

import { outside } from "./address.js";
import { authorization } from "./api.js";

// The box pings every 15 s. A longer silence is a connection that died without saying so.
const SILENCE_MS = 40_000;

/** Hand each event after the cursor to `heard`. Returns when the stream ends, for any reason. */
export async function follow(after, types, heard) {
  const stop = new AbortController();
  const hangUp = () => stop.abort();
  let watchdog = setTimeout(hangUp, SILENCE_MS);
  addEventListener("offline", hangUp, { signal: stop.signal });
  try {
    const path = `/v1/events/stream?after=${after}&type=${types.join(",")}`;
    const options = { headers: await authorization(), signal: stop.signal, cache: "no-store" };
    const reply = await fetch(outside(path), options);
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
}
