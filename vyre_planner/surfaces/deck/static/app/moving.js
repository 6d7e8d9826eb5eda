// Moving an agenda entry to another day or time, as dragging it does.

import { call } from "../box/api.js";
import { dayOf, dayText, instantOf, minutesOf, momentText, wallOf } from "../text/times.js";
import { act, attempt } from "./actions.js";
import { askRounds } from "./editing.js";
import { say } from "./toast.js";

export const canMove = (entry) => !entry.account && !entry.snoozed && !entry.rounds;

async function seriesFields(entry, at) {
  const { item } = await call("planner.get", { item: entry.item });
  const keepsDay = !entry.all_day && dayOf(at, item.tz) === dayOf(entry.start, item.tz);
  return keepsDay ? { wall: wallOf(at, item.tz) } : { at };
}

/** With no `minutes`, it keeps its time of day. */
export async function move(entry, day, minutes = minutesOf(entry.start)) {
  const { item, round, title, all_day, todo } = entry;
  const [from, to] = all_day ? [dayOf(entry.start), day] : [entry.start, instantOf(day, minutes)];
  const rounds = from !== to && (round === undefined ? "one" : await askRounds("Move"));
  if (!rounds) return;
  const scope = {
    one: { round, once: todo?.repeat ? true : undefined },
    later: { round, following: true },
    all: {},
  }[rounds];
  await attempt(async () => {
    const fields = rounds === "all" ? await seriesFields(entry, to) : { at: to };
    await call("planner.update", { item, ...scope, ...fields });
    const back = () => act("planner.update", { item, ...scope, at: from }, `Moved back: ${title}`);
    say(
      `Moved: ${title} · ${all_day ? dayText(day) : momentText(to)}`,
      rounds === "one" ? back : null,
    );
  });
}
