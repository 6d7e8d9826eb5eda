// Times as people read them, in the planner's zone. A day is a string such as "2027-01-04".

import { DAY, HOUR, MINUTE, now, SECOND } from "../app/clock.js";
import { state } from "../app/state.js";

const formats = new Map();

function format(ms, options, timeZone = state.settings?.timezone, locale = undefined) {
  const key = JSON.stringify([options, timeZone, locale]);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(locale, { ...options, timeZone }));
  return formats.get(key).format(ms);
}

// Swedish dates and times are written as ISO 8601 has them.
export const dayOf = (ms, zone) => format(ms, { dateStyle: "short" }, zone, "sv");
export const wallOf = (ms, zone) => format(ms, { timeStyle: "short" }, zone, "sv");
export const today = () => dayOf(now());
export const addDays = (day, count) => dayOf(Date.parse(day) + count * DAY, "UTC");

/** The first day of the month that is `count` months from `day`'s. */
export function addMonths(day, count) {
  const [year, month] = day.split("-").map(Number);
  return dayOf(Date.UTC(year, month - 1 + count), "UTC");
}

/** Minutes since midnight, as the wall clock has them. */
export function minutesOf(ms) {
  const [hours, minutes] = wallOf(ms).split(":").map(Number);
  return hours * 60 + minutes;
}

/** The reverse of `dayOf` and `minutesOf`. The second pass corrects for a change of offset. */
export function instantOf(day, minutes) {
  const wanted = Date.parse(day) + minutes * MINUTE;
  const nearer = (ms) => ms + wanted - (Date.parse(dayOf(ms)) + minutesOf(ms) * MINUTE);
  return nearer(nearer(wanted));
}

const hourCycle = () => ({ 12: "h12", 24: "h23" })[state.settings?.clock];

export function timeText(ms) {
  const style = hourCycle() === "h12" ? { hour: "numeric", minute: "2-digit" } : { timeStyle: "short" };
  return format(ms, { ...style, hourCycle: hourCycle() });
}

export const hourText = (hour) => format(hour * HOUR, { hour: "numeric", hourCycle: hourCycle() }, "UTC");
export const monthText = (day) => format(Date.parse(day), { month: "long", year: "numeric" }, "UTC");

export function dateText(day, parts = { weekday: "short", month: "short" }) {
  const year = day.slice(0, 4) === today().slice(0, 4) ? undefined : "numeric";
  return format(Date.parse(day), { ...parts, day: "numeric", year }, "UTC");
}

export const weekdayText = (day, weekday = "long") => format(Date.parse(day), { weekday }, "UTC");

/** "Today", "Tomorrow" or "Yesterday", if it is one of them. */
export function dayName(day) {
  return ["Yesterday", "Today", "Tomorrow"][(Date.parse(day) - Date.parse(today())) / DAY + 1];
}

export const dayText = (day) => dayName(day) ?? dateText(day);
export const momentText = (ms) => `${dayText(dayOf(ms))} ${timeText(ms)}`;
/** With its day only if that is not today. */
export const nearText = (ms) => (dayOf(ms) === today() ? timeText(ms) : momentText(ms));

/** The two largest units: "2 h 14 min". */
export function lengthText(ms) {
  const counts = [ms / DAY, (ms % DAY) / HOUR, (ms % HOUR) / MINUTE, (ms % MINUTE) / SECOND];
  const parts = counts.map((count, index) => [Math.floor(count), ["d", "h", "min", "s"][index]]);
  const shown = parts.slice(parts.findIndex(([count]) => count)).slice(0, 2);
  return shown.filter(([count]) => count).map((part) => part.join(" ")).join(" ");
}

export function fromNowText(ms) {
  const length = lengthText(Math.round(Math.abs(ms - now()) / MINUTE) * MINUTE);
  if (!length) return ms > now() ? "in a moment" : "just now";
  return ms > now() ? `in ${length}` : `${length} ago`;
}

export function countdownText(ms) {
  const seconds = Math.max(Math.ceil(ms / SECOND), 0);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (count) => String(count).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}
