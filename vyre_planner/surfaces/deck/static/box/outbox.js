// Answers to rings. Each is saved before it is sent, and kept until the box has taken or refused
// it. They go by key, so sending one twice, or from two tabs, changes nothing.

import { ownName } from "./address.js";
import { call } from "./api.js";
import { answers } from "./storage.js";

export const SNOOZE_MIN = 9;

/** Tells the other tabs, and the tabs when it is the service worker, what waits has changed.
 * A message is the key that was answered, or null. */
export const news = new BroadcastChannel(ownName("answers"));

export async function keep(answer) {
  await answers.put(answer.key, answer);
  news.postMessage(answer.key);
}

/** A snooze goes as the minutes that are left of it, which holds whatever this clock says. */
function snoozeOf({ at, minutes, until }) {
  const left = Math.round(minutes - (Date.now() - at) / 60_000);
  return left >= 1 ? { minutes: left } : { until };
}

async function send(answer) {
  const { key, action } = answer;
  const input = { key, ...(action === "snooze" && snoozeOf(answer)) };
  try {
    return { key, result: await call(`planner.${action}`, input, 10_000) };
  } catch (error) {
    if (error.passing) throw error;
    return { key, error };
  }
}

/** Send what waits, oldest first. Gives the outcome of each answer that got through. */
export async function flush() {
  const outcomes = [];
  for (const answer of (await answers.all()).sort((a, b) => a.at - b.at)) {
    try {
      outcomes.push(await send(answer));
    } catch {
      break;
    }
    await answers.remove(answer.key);
  }
  return outcomes;
}
