// When an item is, in words. The preview, the toast and each row all say it through here.

import { DAY } from "../app/clock.js";
import {
  addDays,
  dayOf,
  dayText,
  fromNowText,
  instantOf,
  lengthText,
  momentText,
  timeText,
} from "./times.js";
import { counted } from "./words.js";

const isDateOnly = ({ at, all_day }) => all_day || !at;

/** The first and last day of an all-day event, whose `end` is the midnight after it. */
export function daysOf({ at, end, date }) {
  const count = end ? Math.round((end - (at ?? instantOf(date, 0))) / DAY) : 1;
  return [date, addDays(date, Math.max(count - 1, 0))];
}

export function spanText(item) {
  const { at, end, due, date } = item;
  if (item.all_day && date) return [...new Set(daysOf(item))].map(dayText).join(" – ");
  if (!at) return (due ?? date) ? dayText(due ?? date) : "";
  if (!(end > at)) return momentText(at);
  return `${momentText(at)} – ${(dayOf(end) === dayOf(at) ? timeText : momentText)(end)}`;
}

export function pausedText({ paused, remaining_ms }) {
  if (remaining_ms) return `paused with ${lengthText(remaining_ms)} left`;
  return paused === true ? "paused" : `paused until ${dayText(paused)}`;
}

/** One or two phrases, or none for an item with no time. */
export function whenText(item) {
  if (item.paused) return [pausedText(item)];
  if (item.kind === "timer" && item.at) {
    return [lengthText(item.duration_ms), `ends ${timeText(item.at)}`];
  }
  return [spanText(item), !isDateOnly(item) && fromNowText(item.at)].filter(Boolean);
}

/** A repeat's rounds after its first. */
export function laterText(item) {
  return item.next?.slice(1).map((ms) => (isDateOnly(item) ? dayText(dayOf(ms)) : momentText(ms)))
    .join(", ");
}

/** Such as "Added: dentist · Tomorrow 14:00". */
export function savedText(verb, item) {
  return [`${verb}: ${item.title}`, whenText(item)[0], item.warning].filter(Boolean).join(" · ");
}

/** An alert's minutes as words that the planner reads back: "1 day", "90 minutes". */
export function leadText(minutes) {
  const units = [["week", 10080], ["day", 1440], ["hour", 60], ["minute", 1]];
  const [unit, length] = units.find(([, length]) => minutes > 0 && minutes % length === 0) ?? [];
  return unit ? counted(minutes / length, unit) : String(minutes);
}

export function recordText({ done, skipped, missed, streak }) {
  return `${done} done · ${skipped} skipped · ${missed} missed · ${streak} in a row`;
}
