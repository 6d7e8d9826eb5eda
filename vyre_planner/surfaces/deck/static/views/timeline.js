// Agenda entries by day, with a line at the present moment.

import { now } from "../app/clock.js";
import { safeLink } from "../text/markdown.js";
import {
  dateText, dayName, dayOf, fromNowText, momentText, timeText, today, weekdayText,
} from "../text/times.js";
import { KINDS } from "../text/words.js";
import { quiet } from "./controls.js";
import { h } from "./dom.js";
import { editButton, editorAt } from "./editor.js";
import { icon } from "./icons.js";
import { tick } from "./row.js";

export const keyOf = (entry) => `${entry.item} ${entry.start}`;

/** The agenda lists todos apart. Those with a time of day belong on the timeline too. */
export function todoEntries(todos) {
  const timed = todos.filter((todo) => todo.at && todo.state === "open");
  return timed.map((todo) => ({ item: todo.id, kind: "todo", title: todo.title, start: todo.at, todo }));
}

function isOn({ start, end }, day) {
  return dayOf(start) <= day && day <= dayOf(Math.max(start, (end ?? start) - 1));
}

function entryRow(entry, day, isNext) {
  const { kind, title, start, end, where, account, todo } = entry;
  const place = `entry ${day} ${keyOf(entry)}`;
  const ends = end > start && !entry.all_day && (dayOf(end) === day ? timeText : momentText)(end);
  const line = [
    h("time", entry.all_day ? "All day" : dayOf(start) < day ? "Goes on" : timeText(start)),
    todo ? tick(todo) : h(`span.kind.${kind}`, { title: KINDS[kind] }, icon(kind)),
    h(
      "div.words",
      account ? h("span.title", title) : editButton(place, { id: entry.item, title }),
      h(
        "div.details",
        isNext && h("span.next", fromNowText(start)),
        ends && h("span", `until ${ends}`),
        where && h("span", where),
        account && h("span", account),
        safeLink(entry.url, "Open link"),
      ),
    ),
  ];
  const past = !entry.all_day && (end ?? start) < now();
  return h("li.entry", { key: place, class: { past } }, editorAt(place) ?? line);
}

function dayList(day, entries) {
  const ahead = (entry) => !entry.all_day && entry.start > now();
  const ordered = entries.toSorted((a, b) => !a.all_day - !b.all_day || a.start - b.start);
  const [gone, coming] = [ordered.filter((entry) => !ahead(entry)), ordered.filter(ahead)];
  const isToday = day === today();
  return h(
    "ol.timeline",
    gone.map((entry) => entryRow(entry, day)),
    isToday && h("li.now", { "aria-label": "Now" }, h("time", timeText(now()))),
    coming.map((entry, index) => entryRow(entry, day, isToday && index === 0)),
  );
}

export function daySection(day, entries, whenEmpty, ...above) {
  const on = entries.filter((entry) => isOn(entry, day));
  const name = dayName(day) ?? weekdayText(day);
  const date = dateText(day, { weekday: dayName(day) && "long", month: "long" });
  return h(
    "section.day",
    { key: day, "aria-label": name },
    h("h2", name, h("span", date)),
    h("div", above, dayList(day, on), !on.length && !above.some(Boolean) && quiet(whenEmpty)),
  );
}
