// What each view reads. The first screen asks only for pages of a fixed size.

import { brief, call } from "../box/api.js";
import { addDays, today } from "../text/times.js";
import { shownDays } from "./calendar.js";
import { checkInvitation } from "./invitation.js";
import { state } from "./state.js";

const PAGE = 100;
const A_DAY = 40;
const LATER = 8;
const REVIEWED = ["todo", "reminder", "alarm", "task"];

async function listed(filter, limit = PAGE, pages = state.pages) {
  const items = [];
  let page;
  do {
    page = await call("planner.list", { ...filter, limit, after: items.at(-1)?.id });
    items.push(...page);
  } while (page.length === limit && --pages);
  return { items, more: page.length === limit };
}

/** The first `count`, and whether there are really more. */
async function firstOf(filter, count) {
  const items = await call("planner.list", { ...filter, limit: count + 1 });
  return { items: items.slice(0, count), more: items.length > count };
}

/** A tool of a module that may be missing or down, or closed to a member. Null if it is. */
export async function optional(tool, input) {
  try {
    return await call(tool, input);
  } catch (error) {
    if (["not_found", "unavailable", "denied"].includes(error.code)) return null;
    throw error;
  }
}

const owners = (tool, input) => (state.session?.person ? null : optional(tool, input));

async function gathered(reads) {
  const values = await Promise.all(Object.values(reads));
  return Object.fromEntries(Object.keys(reads).map((name, index) => [name, values[index]]));
}

/** Adds the `title` of the item that `row` is about. */
async function titled(row, item) {
  const found = item && (await optional("planner.get", { item }));
  return { ...row, title: found?.item.title, firings: found?.firings };
}

async function readFailed() {
  const failed = await owners("notify.deliveries", { state: "failed", limit: 20 * state.pages });
  return failed && { ...failed, deliveries: await Promise.all(failed.deliveries.map((one) => titled(one, one.item))) };
}

async function readDays(perDay) {
  const days = shownDays();
  return { days, ...(await brief("planner.agenda", { from: days[0], to: days.at(-1), per_day: perDay })) };
}

async function readToday() {
  const [tomorrow, weekOn] = [addDays(today(), 1), addDays(today(), 7)];
  const { day, ...rest } = await gathered({
    day: brief("planner.agenda", { from: today(), to: today(), per_day: A_DAY * state.pages }),
    later: brief("planner.agenda", { from: tomorrow, to: addDays(weekOn, -1), per_day: LATER, limit: LATER }),
    beyond: call("planner.agenda", { from: weekOn, next: 1 }),
    timers: firstOf({ kind: "timer" }, 8 * state.pages),
    todos: brief("todos", { limit: 12 }),
    notes: firstOf({ kind: "note", pinned: true }, 3),
    opened: state.firing && optional("planner.get", { firing: state.firing }),
  });
  return { ...rest, day, due: day.todos, overdue: day.overdue };
}

async function readReview() {
  const { list, tag, priority } = state.review;
  const filter = { list: list || undefined, tag: tag || undefined, priority: Number(priority) || undefined };
  const [names, ...kinds] = await Promise.all([
    call("planner.lists"),
    ...REVIEWED.map((kind) => listed({ ...filter, kind })),
  ]);
  return { names, found: { items: kinds.flatMap(({ items }) => items), more: kinds.some(({ more }) => more) } };
}

export const READS = {
  today: readToday,
  week: () => readDays(A_DAY * state.pages),
  month: () => readDays(4),
  review: readReview,

  todos: () =>
    gathered({
      todos: brief("todos", { limit: 500 * state.pages }),
      names: call("planner.lists"),
      people: readPeople(),
    }),

  notes: () => listed({ kind: "note" }, 500),

  search() {
    const { text, show, kind } = state.search;
    const which = show === "deleted" ? { state: "all", deleted: true } : { state: show };
    return gathered({ found: listed({ ...which, search: text.trim() || undefined, kind: kind || undefined }) });
  },

  settings: () =>
    gathered({
      notify: owners("notify.settings"),
      push: optional("push.settings"),
      channels: optional("notify.channel.list"),
      failed: readFailed(),
      tokens: call("tokens.list"),
      accounts: owners("ical.accounts"),
      passwords: optional("dav.password.list"),
      people: readPeople(),
      invitation: checkInvitation(),
    }),
};

export async function readAttention() {
  const [gate, status] = await Promise.all([owners("gate.list"), owners("notify.status")]);
  return { held: gate?.held ?? [], failed: status?.counts.failed ?? 0, stalled: Boolean(status?.stalled), unreachable: Boolean(status?.unreachable) };
}

/** A member is not given the list of members, and knows those with whom they share. */
export async function readPeople() {
  if (!state.session?.person) return (await optional("people.list"))?.people ?? [];
  const { lists } = await call("planner.lists");
  return lists.flatMap(({ owner, people }) => (owner ? [owner, ...people] : [])).map((name) => ({ name }));
}
