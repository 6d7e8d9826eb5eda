// The week as an hour grid. Entries that overlap stand side by side.

import { now } from "../app/clock.js";
import {
  dateText,
  dayOf,
  hourText,
  instantOf,
  minutesOf,
  timeText,
  today,
  weekdayText,
} from "../text/times.js";
import { showMore } from "./controls.js";
import { h } from "./dom.js";
import { drag, draggable } from "./dragging.js";
import { chip, datedEntries } from "./month.js";
import { entryButton, isOn, isOver, keyOf, stillOwed, todoEntries } from "./timeline.js";

const DAY_MIN = 24 * 60;
// Room for one line of text.
const SHORTEST_MIN = 30;
const FIRST_HOUR_SHOWN = 7;

function boxOf(entry, day) {
  const from = dayOf(entry.start) < day ? 0 : minutesOf(entry.start);
  const to = !entry.end ? from : dayOf(entry.end) > day ? DAY_MIN : minutesOf(entry.end);
  return {
    entry,
    from: Math.min(from, DAY_MIN - SHORTEST_MIN),
    to: Math.min(Math.max(to, from + SHORTEST_MIN), DAY_MIN),
  };
}

/** Gives each box the first `lane` that is free, and the count of `lanes` in its run of overlaps. */
function sideBySide(boxes) {
  let ends = [];
  for (const box of boxes.sort((a, b) => a.from - b.from || b.to - a.to)) {
    if (ends.every((end) => end <= box.from)) ends = [];
    const free = ends.findIndex((end) => end <= box.from);
    box.lane = free < 0 ? ends.length : free;
    box.ends = ends;
    ends[box.lane] = box.to;
  }
  return boxes.map(({ ends, ...box }) => ({ ...box, lanes: ends.length }));
}

function block({ entry, from, to, lane, lanes }, day, entries) {
  const { kind, start, end, rounds, where } = entry;
  const owed = stillOwed(entry, entries);
  const span = [timeText(start), end > start && timeText(end)].filter(Boolean).join(" – ");
  const details = [span, owed, rounds && `${rounds.count} times`, where].filter(Boolean).join(
    " · ",
  );
  const look = {
    tall: to - from > SHORTEST_MIN,
    past: isOver(entry, owed),
    dragged: drag && keyOf(drag.entry) === keyOf(entry),
  };
  const props = { key: keyOf(entry), class: look, title: details, vars: { from, to, lane, lanes } };
  return h(
    `li.block.${kind}`,
    { ...props, ...(dayOf(start) === day && draggable(entry, true)) },
    entryButton(`block ${day} ${keyOf(entry)}`, entry),
    h("small", details),
  );
}

function ghost({ entry, day, minutes }) {
  const length = Math.max(((entry.end ?? entry.start) - entry.start) / 60_000, SHORTEST_MIN);
  const vars = { from: minutes, to: Math.min(minutes + length, DAY_MIN), lane: 0, lanes: 1 };
  return h(
    `li.block.ghost.${entry.kind}`,
    { vars },
    `${timeText(instantOf(day, minutes))} ${entry.title}`,
  );
}

function column(day, entries) {
  const on = entries.filter((entry) => !entry.all_day && isOn(entry, day));
  return h(
    "ol.column",
    {
      key: day,
      "data-day": day,
      "data-hours": true,
      "aria-label": dateText(day, { weekday: "long", month: "long" }),
    },
    sideBySide(on.map((entry) => boxOf(entry, day))).map((box) => block(box, day, on)),
    drag?.day === day && drag.minutes !== undefined && ghost(drag),
    day === today() && h("li.line", { "aria-label": "Now", vars: { from: minutesOf(now()) } }),
  );
}

function heading(day, entries, more) {
  const allDay = entries.filter((entry) => entry.all_day && isOn(entry, day));
  return h(
    "div.heading",
    {
      key: day,
      "data-day": day,
      class: { today: day === today(), target: drag?.day === day && drag.minutes === undefined },
    },
    h("h2", weekdayText(day, "short"), h("span", Number(day.slice(8)))),
    h("ul", allDay.map((entry) => chip(entry, day))),
    more && showMore(`${more} more`),
  );
}

export function hourGrid({ days, entries, todos, more }) {
  const all = [...entries, ...todoEntries(todos.items), ...datedEntries(todos.items)];
  const hours = Array.from(
    { length: 23 },
    (_, index) => h("span", { vars: { from: (index + 1) * 60 } }, hourText(index + 1)),
  );
  const drawn = (
    element,
  ) => (element.scrollTop = element.lastChild.offsetHeight * ((FIRST_HOUR_SHOWN - 0.6) / 24));
  return h(
    "div.hours",
    { drawn, tabindex: 0, role: "group", "aria-label": "The week, hour by hour" },
    h("div.headings", h("span"), days.map((day) => heading(day, all, more[day]))),
    h(
      "div.columns7",
      h("div.scale", { "aria-hidden": "true" }, hours),
      days.map((day) => column(day, all)),
    ),
  );
}
