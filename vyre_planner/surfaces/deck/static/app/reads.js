// What each view reads. The first screen asks only for pages of a fixed size.

import { call } from "../box/api.js";
import { addDays, today } from "../text/times.js";
import { MINUTE, now } from "./clock.js";
import { state } from "./state.js";

const PAGE = 100;
const NEXT = 30;
const MAX_PARENTS = 20;

async function listed(filter, limit = PAGE, pages = state.pages) {
  const items = [];
  let page;
  do {
    page = await call("planner.list", { ...filter, limit, after: items.at(-1)?.id });
    items.push(...page);
  } while (page.length === limit && --pages);
  return { items, more: page.length === limit };
}

// Remembered, so that ticking the last subtask does not make them all vanish.
const parents = new Set();

async function withSubtasks({ items, more }) {
  for (const todo of items) if (todo.parent) parents.add(todo.parent);
  const open = items.filter((todo) => parents.has(todo.id)).slice(0, MAX_PARENTS);
  const reads = open.map(({ id }) => call("planner.list", { parent: id, state: "all" }));
  const all = [...items, ...(await Promise.all(reads)).flat()];
  return { items: [...new Map(all.map((todo) => [todo.id, todo])).values()], more };
}

/** A tool of a module that may be missing or down. Null if it is. */
export async function optional(tool, input) {
  try {
    return await call(tool, input);
  } catch (error) {
    if (error.code === "not_found" || error.code === "unavailable") return null;
    throw error;
  }
}

async function gathered(reads) {
  const values = await Promise.all(Object.values(reads));
  return Object.fromEntries(Object.keys(reads).map((name, index) => [name, values[index]]));
}

/** Events that began before today and still go on. `next` has only what starts in its span. */
export async function readOngoing() {
  const midnight = `${today()}T00:00`;
  return (await call("planner.agenda", { from: midnight, to: midnight })).entries;
}

async function readFailed() {
  const failed = await optional("notify.deliveries", { state: "failed", limit: 20 * state.pages });
  const titled = async (delivery) => {
    const found = await optional("planner.get", { item: delivery.item });
    return { ...delivery, title: found?.item.title };
  };
  return failed && { ...failed, deliveries: await Promise.all(failed.deliveries.map(titled)) };
}

export const READS = {
  today: () =>
    gathered({
      earlier: call("planner.agenda", { from: today(), to: Math.round(now()) + MINUTE, next: NEXT }),
      next: call("planner.agenda", { next: NEXT }),
      timers: listed({ kind: "timer" }, 8, 1),
      alarms: listed({ kind: "alarm" }, 3, 1),
      reminders: listed({ kind: "reminder" }, 5, 1),
      todos: listed({ kind: "todo" }, 12, 1).then(withSubtasks),
      notes: listed({ kind: "note", pinned: true }, 3, 1),
      opened: state.firing && optional("planner.get", { firing: state.firing }),
    }),

  async week() {
    const first = addDays(today(), 7 * state.week);
    const range = { from: first, to: addDays(first, 6) };
    return { first, ...(await call("planner.agenda", range)) };
  },

  todos: () => listed({ kind: "todo" }, 500).then(withSubtasks),

  notes: () => listed({ kind: "note" }, 500),

  search() {
    const { text, show, kind } = state.search;
    const which = show === "deleted" ? { state: "all", deleted: true } : { state: show };
    return listed({ ...which, search: text.trim() || undefined, kind: kind || undefined });
  },

  settings: () =>
    gathered({
      notify: optional("notify.settings"),
      push: optional("push.settings"),
      failed: readFailed(),
      tokens: call("tokens.list"),
    }),
};

export async function readAttention() {
  const [{ held }, status] = await Promise.all([call("gate.list"), optional("notify.status")]);
  return { held, failed: status?.counts.failed ?? 0, stalled: Boolean(status?.stalled) };
}
