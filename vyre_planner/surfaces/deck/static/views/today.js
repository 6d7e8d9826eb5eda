// The first screen: timers, today and what comes next, with the soonest todos beside them.

import { MINUTE, now } from "../app/clock.js";
import { go } from "../app/route.js";
import { ringing } from "../app/rings.js";
import { state } from "../app/state.js";
import { callerName } from "../text/names.js";
import { addDays, dayOf, momentText, today } from "../text/times.js";
import { iconButton, section, showMore, viewLink } from "./controls.js";
import { h } from "./dom.js";
import { noteCard } from "./notes.js";
import { tickedRow } from "./row.js";
import { daySection, isOn, keyOf, todoEntries } from "./timeline.js";
import { countdowns } from "./timers.js";
import { todoTree } from "./todos.js";
import { welcome } from "./welcome.js";

const ADVICE = "Type it as you would say it. You see what was understood before it is added.";
const EXAMPLES = [
  ["reminder", "remind me to call the bank tomorrow at 10"],
  ["timer", "pasta timer 9 min"],
  ["alarm", "alarm 7am on weekdays"],
  ["todo", "add milk to the shopping list"],
  ["event", "event lunch tomorrow 12-1pm"],
  ["note", "note: the door code is 4711"],
];

const moreLink = (view, label, anchor) => viewLink(view, { class: { more: true }, anchor }, label);

/** What rang, was never answered, and has left both the banners and the day's timeline. */
function slipped({ items, more }) {
  const rings = new Set(ringing().map((ring) => ring.item));
  const hasLeft = ({ kind, start }) => (kind === "timer" ? start < now() - MINUTE : dayOf(start) < today());
  const over = items.filter((entry) => hasLeft(entry) && !rings.has(entry.item));
  const rows = over.length > 0 && h("ul.rows", over.map(tickedRow));
  return (rows || more > 0) && section("Never answered", rows, more > 0 && moreLink("review", `${more} more`));
}

function days({ day, due, later, beyond }) {
  const all = [...day.entries, ...later.entries, ...todoEntries([...due.items, ...later.todos.items])];
  const coming = all.some((entry) => dayOf(entry.start) > today()) ? all : [...all, ...beyond.entries];
  const entries = [...new Map(coming.map((entry) => [keyOf(entry), entry])).values()]
    .filter((entry) => entry.kind !== "timer"); // They have their dials.
  const tomorrow = addDays(today(), 1);
  const starts = entries.map((entry) => dayOf(entry.start)).filter((start) => start > today());
  const laterDays = new Set([...(entries.some((entry) => isOn(entry, tomorrow)) ? [tomorrow] : []), ...starts.sort()]);
  const rest = (date) => later.more[date] && moreLink("week", `${later.more[date]} more`, date);
  const cut = day.more[today()];
  return [
    daySection(today(), entries, { whenEmpty: "Nothing is set for today.", below: cut && showMore(`Show ${cut} more`) }),
    [...laterDays].map((date) => daySection(date, entries, { below: rest(date) })),
    moreLink("week", "The whole week"),
  ];
}

/** What became of the ring that a link or a notification opened. While it rings, it is a banner. */
function opened(found) {
  if (!state.firing || found?.firing.state === "ringing") return null;
  const { action, by, acked_at, state: ended } = found?.firing ?? {};
  const answered = ended === "acked" && { done: "Done", snooze: "Snoozed", dismiss: "Dismissed" }[action];
  const why = { superseded: "followed by a later one" }[ended] ?? ended;
  const outcome = answered ? `${answered} by ${callerName(by)} · ${momentText(acked_at)}` : `This ring was ${why}.`;
  return h(
    "div.notice",
    h("span", found ? [h("strong", found.item.title), ` ${outcome}`] : "That ring is not here."),
    iconButton("close", "Close", () => go("/")),
  );
}

export function todayView(data) {
  const { day, later, beyond, timers, todos, notes } = data;
  const lists = [day.entries, later.entries, beyond.entries, timers.items, todos.items, notes.items];
  const unanswered = slipped(data.overdue);
  if (!unanswered && lists.every((list) => !list.length)) {
    return [opened(data.opened), welcome("Nothing planned", ADVICE, EXAMPLES)];
  }
  return [
    opened(data.opened),
    h(
      "div.columns",
      h("div", countdowns(timers), days(data)),
      h(
        "aside",
        unanswered,
        todos.items.length > 0 && section("Todos", todoTree(todos.items), todos.more && moreLink("todos", "All todos")),
        notes.items.length > 0 && section("Pinned", notes.items.map(noteCard), notes.more && moreLink("notes", "More pinned notes")),
      ),
    ),
  ];
}
