// Agenda entries by day, with a line at the present moment.

import { isFinished } from "../app/changes.js";
import { now } from "../app/clock.js";
import { expected, ringing } from "../app/rings.js";
import { safeLink } from "../text/markdown.js";
import {
  dateText, dayName, dayOf, fromNowText, momentText, nearText, timeText, today, weekdayText,
} from "../text/times.js";
import { KINDS } from "../text/words.js";
import { quiet } from "./controls.js";
import { h } from "./dom.js";
import { editButton, editorAt } from "./editor.js";
import { icon } from "./icons.js";
import { tick } from "./row.js";

export const keyOf = (entry) => `${entry.item} ${entry.round ?? entry.start} ${entry.snoozed ?? ""}`;

/** The agenda lists todos apart. Those with a time of day belong on the timeline too. */
export function todoEntries(todos) {
  const timed = todos.filter((todo) => todo.at);
  return timed.map((todo) => ({ item: todo.id, kind: "todo", title: todo.title, start: todo.at, todo }));
}

export function isOn({ start, end }, day) {
  return dayOf(start) <= day && day <= dayOf(Math.max(start, (end ?? start) - 1));
}

export const entryButton = (place, entry) =>
  editButton(place, entry.todo ?? { id: entry.item, title: entry.title }, entry);

/** Why an entry whose time has passed is not over, if it is not. */
export function stillOwed(entry, entries) {
  const { item, kind, start, round, snoozed } = entry;
  if (snoozed) return "snoozed";
  if (kind === "event" || start > now()) return null;
  const isLatest = !entries.some((other) => other.item === item && other.start > start && other.start <= now());
  const rings = (all) => (isLatest ? all.filter((ring) => ring.item === item && !ring.early) : []);
  if (rings(ringing()).length) return "ringing";
  const again = rings(expected()).find((ring) => ring.snoozed || ring.due * 1000 <= now());
  if (again) return `${again.snoozed ? "snoozed" : "held"} until ${nearText(again.at)}`;
  // A one-off that has been answered is no longer in the agenda.
  return round === undefined && kind !== "task" && !entry.todo ? "not answered" : null;
}

export const isOver = (entry, owed) => !owed && !entry.all_day && !entry.todo && (entry.end ?? entry.start) < now();

function entryRow(entry, day, entries, isNext) {
  const { kind, start, end, where, account, todo, rounds } = entry;
  const place = `entry ${day} ${keyOf(entry)}`;
  const ends = end > start && !entry.all_day && (dayOf(end) === day ? timeText : momentText)(end);
  const owed = stillOwed(entry, entries);
  const line = [
    h("time", entry.all_day ? "All day" : dayOf(start) < day ? "Goes on" : timeText(start)),
    todo ? tick(todo) : h(`span.kind.${kind}`, { title: KINDS[kind] }, icon(kind)),
    h(
      "div.words",
      entryButton(place, entry),
      h(
        "div.details",
        isNext && h("span.next", fromNowText(start)),
        owed && h("span.owed", owed),
        rounds && h("span", `${rounds.count} times, ${timeText(rounds.first)} to ${timeText(rounds.last)}`),
        ends && h("span", `until ${ends}`),
        where && h("span", where),
        account && h("span", account),
        safeLink(entry.url, "Open link"),
      ),
    ),
  ];
  const look = { past: isOver(entry, owed), finished: todo && isFinished(todo) };
  return h("li.entry", { key: place, class: look }, editorAt(place) ?? line);
}

function dayList(day, entries) {
  const ahead = (entry) => !entry.all_day && entry.start > now();
  const ordered = entries.toSorted((a, b) => !a.all_day - !b.all_day || a.start - b.start);
  const [gone, coming] = [ordered.filter((entry) => !ahead(entry)), ordered.filter(ahead)];
  const isToday = day === today();
  return h(
    "ol.timeline",
    gone.map((entry) => entryRow(entry, day, entries)),
    isToday && h("li.now", { "aria-label": "Now" }, h("time", timeText(now()))),
    coming.map((entry, index) => entryRow(entry, day, entries, isToday && index === 0)),
  );
}

export function daySection(day, entries, { whenEmpty, above, below } = {}) {
  const on = entries.filter((entry) => isOn(entry, day));
  const name = dayName(day) ?? weekdayText(day);
  const date = dateText(day, { weekday: dayName(day) && "long", month: "long" });
  return h(
    "section.day",
    { key: day, "aria-label": name },
    h("h2", name, h("span", date)),
    h("div", above, dayList(day, on), !on.length && !above && whenEmpty && quiet(whenEmpty), below),
  );
}
