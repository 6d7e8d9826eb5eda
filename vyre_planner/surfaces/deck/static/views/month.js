// The month: a few entries for each day, and the way to the rest.

import { dateText, dayOf, instantOf, timeText, today, weekdayText } from "../text/times.js";
import { viewLink } from "./controls.js";
import { h } from "./dom.js";
import { drag, draggable } from "./dragging.js";
import { entryButton, isOn, keyOf, todoEntries } from "./timeline.js";

const SHOWN = 4;

/** Todos with a date and no time, as entries for the whole day. */
export function datedEntries(todos) {
  const entry = (todo) => ({
    item: todo.id,
    kind: "todo",
    title: todo.title,
    start: instantOf(todo.due, 0),
    all_day: true,
    todo,
  });
  return todos.filter((todo) => !todo.at).map(entry);
}

export function chip(entry, day) {
  const startsHere = dayOf(entry.start) === day;
  return h(
    `li.chip.${entry.kind}`,
    {
      key: keyOf(entry),
      class: { whole: entry.all_day },
      ...(startsHere && draggable(entry, false)),
    },
    !entry.all_day && startsHere &&
      h("time", entry.rounds ? `${entry.rounds.count}×` : timeText(entry.start)),
    entryButton(`chip ${day} ${keyOf(entry)}`, entry),
  );
}

function cell(day, entries, cut, month) {
  const on = entries.filter((entry) => isOn(entry, day)).sort((a, b) =>
    !a.all_day - !b.all_day || a.start - b.start
  );
  const more = cut + Math.max(on.length - SHOWN, 0);
  const look = {
    today: day === today(),
    outside: !day.startsWith(month.slice(0, 7)),
    target: drag?.day === day,
  };
  const label = `${dateText(day, { weekday: "long", month: "long" })}, ${on.length + cut} planned`;
  return h(
    "div.cell",
    { key: day, "data-day": day, class: look },
    viewLink(
      "week",
      { anchor: day, "aria-label": label, class: { date: true } },
      Number(day.slice(8)),
    ),
    h("ul", on.slice(0, SHOWN).map((entry) => chip(entry, day))),
    more > 0 && viewLink("week", { anchor: day, class: { rest: true } }, `+${more}`),
  );
}

export function monthGrid({ days, entries, todos, more }, month) {
  const all = [...entries, ...todoEntries(todos.items), ...datedEntries(todos.items)];
  return h(
    "div.month",
    days.slice(0, 7).map((day) => h("span.weekday", weekdayText(day, "short"))),
    days.map((day) => cell(day, all, more[day] ?? 0, month)),
  );
}
