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

export const timeText = (ms) => format(ms, { timeStyle: "short" });

export function dateText(day, parts = { weekday: "short", month: "short" }) {
  const year = day.slice(0, 4) === today().slice(0, 4) ? undefined : "numeric";
  return format(Date.parse(day), { ...parts, day: "numeric", year }, "UTC");
}

export const weekdayText = (day) => format(Date.parse(day), { weekday: "long" }, "UTC");

/** "Today", "Tomorrow" or "Yesterday", if it is one of them. */
export function dayName(day) {
  return ["Yesterday", "Today", "Tomorrow"][(Date.parse(day) - Date.parse(today())) / DAY + 1];
}

export const dayText = (day) => dayName(day) ?? dateText(day);
export const momentText = (ms) => `${dayText(dayOf(ms))} ${timeText(ms)}`;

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
