// The first screen: timers, today and what comes next, with the soonest todos beside them.

import { remove } from "../app/actions.js";
import { MINUTE, now } from "../app/clock.js";
import { go } from "../app/route.js";
import { ringing } from "../app/rings.js";
import { state } from "../app/state.js";
import { addDays, countdownText, dayOf, momentText, timeText, today } from "../text/times.js";
import { iconButton, section, viewLink } from "./controls.js";
import { h } from "./dom.js";
import { noteCard } from "./notes.js";
import { tickedRow } from "./row.js";
import { daySection, keyOf, todoEntries } from "./timeline.js";
import { todoTree } from "./todos.js";
import { welcome } from "./welcome.js";

const LATER = 8;
const ADVICE = "Type it as you would say it. You see what was understood before it is added.";
const EXAMPLES = [
  ["reminder", "remind me to call the bank tomorrow at 10"],
  ["timer", "pasta timer 9 min"],
  ["alarm", "alarm 7am on weekdays"],
  ["todo", "add milk to the shopping list"],
  ["event", "event lunch tomorrow 12-1pm"],
  ["note", "note: the door code is 4711"],
];

function timerCard(timer) {
  const left = timer.end - now();
  const share = Math.min(left / (timer.duration_ms ?? left), 1);
  const ring = { cx: 20, cy: 20, r: 17, pathLength: 1 };
  return h(
    "li.countdown",
    { key: timer.id },
    h(
      "svg.dial",
      { viewBox: "0 0 40 40", "aria-hidden": "true" },
      h("circle", ring),
      h("circle.left", { ...ring, "stroke-dasharray": `${share.toFixed(3)} 1` }),
    ),
    h(
      "div.words",
      h("strong", { role: "timer", "aria-label": timer.title }, countdownText(left)),
      h("div.details", h("span", timer.title), h("span", `ends ${timeText(timer.end)}`)),
    ),
    iconButton("close", `Cancel ${timer.title}`, () => remove(timer)),
  );
}

function countdowns(timers) {
  const ending = timers.map((timer) => ({ ...timer, end: timer.snooze_until ?? timer.at }));
  const running = ending.filter((timer) => timer.end > now() && !timer.paused);
  return running.length > 0 && h("ul.countdowns", running.map(timerCard));
}

/** What rang, was never answered, and has left both the banners and the day's timeline. */
function slipped({ alarms, reminders, timers }) {
  const rings = new Set(ringing().map((ring) => ring.item));
  const isOver = ({ kind, at, snooze_until, paused }) => {
    const last = snooze_until ?? at;
    return last && !paused && (kind === "timer" ? last < now() - MINUTE : dayOf(last) < today());
  };
  const items = [alarms, reminders, timers].flatMap((read) => read?.items ?? []);
  const over = items.filter((item) => isOver(item) && !rings.has(item.id));
  return over.length > 0 && section("Never answered", h("ul.rows", over.map(tickedRow)));
}

function days({ earlier, next, todos }) {
  const gone = earlier.entries.filter((entry) => entry.start < next.from);
  const all = [...state.ongoing, ...gone, ...next.entries, ...todoEntries(todos.items)];
  const entries = [...new Map(all.map((entry) => [keyOf(entry), entry])).values()]
    .filter((entry) => entry.kind !== "timer") // They have their dials.
    .sort((a, b) => a.start - b.start);
  const ahead = entries.filter((entry) => dayOf(entry.start) > today()).slice(0, LATER);
  // Past a week there is only the very next thing, or one repeat would fill the page.
  const later = ahead.filter((entry, index) => !index || dayOf(entry.start) < addDays(today(), 7));
  const laterDays = new Set(later.map((entry) => dayOf(entry.start)));
  return [
    daySection(today(), entries, "Nothing is set for today."),
    [...laterDays].map((day) => daySection(day, later)),
    viewLink("week", { class: { more: true } }, "The whole week"),
  ];
}

/** What became of the ring that a link or a notification opened. While it rings, it is a banner. */
function opened(found) {
  if (!state.firing || found?.firing.state === "ringing") return null;
  const { action, by, acked_at, state: ended } = found?.firing ?? {};
  const answered = { done: "Done", snooze: "Snoozed", dismiss: "Dismissed" }[action];
  const outcome = answered ? `${answered} by ${by} · ${momentText(acked_at)}` : `This ring was ${ended}.`;
  return h(
    "div.notice",
    h("span", found ? [h("strong", found.item.title), ` ${outcome}`] : "That ring is not here."),
    iconButton("close", "Close", () => go("/")),
  );
}

export function todayView(data) {
  const { earlier, next, timers, todos, notes } = data;
  const lists = [state.ongoing, earlier.entries, next.entries, timers.items, todos.items, notes.items];
  const unanswered = slipped(data);
  if (!unanswered && lists.every((list) => !list.length)) {
    return [opened(data.opened), welcome("Nothing planned", ADVICE, EXAMPLES)];
  }
  const allTodos = todos.more && viewLink("todos", { class: { more: true } }, "All todos");
  return [
    opened(data.opened),
    h(
      "div.columns",
      h("div", countdowns(timers.items), days(data)),
      h(
        "aside",
        unanswered,
        todos.items.length > 0 && section("Todos", todoTree(todos.items), allTodos),
        notes.items.length > 0 && section("Pinned", notes.items.map(noteCard)),
      ),
    ),
  ];
}
