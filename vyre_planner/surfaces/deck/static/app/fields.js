// An item as the text of the editor's fields, and edits of that text as a tool's input.

import { daysOf, leadText } from "../text/items.js";
import { addDays, dayOf, wallOf } from "../text/times.js";
import { state } from "./state.js";

const TIMED = ["title", "at", "repeat"];
const FIELDS = {
  alarm: [...TIMED, "alerts", "to", "body", "paused"],
  timer: ["title", "at", "to"],
  reminder: [...TIMED, "alerts", "to", "list", "tags", "body", "paused"],
  task: [...TIMED, "body", "paused"],
  todo: [
    ...TIMED,
    "alerts",
    "assignee",
    "rotate",
    "list",
    "priority",
    "tags",
    "hidden_until",
    "where",
    "url",
    "body",
    "subtask",
  ],
  note: ["title", "body", "list", "tags", "pinned"],
  event: ["title", "at", "end", "repeat", "alerts", "to", "where", "url", "body"],
};

/** A date, or a date and a time, as the fields are filled in and the pickers write them. */
export const WRITTEN = /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d))?$/;

const listOf = (text) => text.split(",").map((part) => part.trim()).filter(Boolean);

function timesOf(item, entry) {
  const written = (
    ms,
  ) => (ms ? `${dayOf(ms, item.tz || undefined)} ${wallOf(ms, item.tz || undefined)}` : "");
  const { at, end, date } = entry ? { ...entry, at: entry.start } : item;
  if (!item.all_day) return { at: written(at) || (item.due ?? date ?? ""), end: written(end) };
  const [first, last] = daysOf({ at, end, date });
  return { at: first, end: last };
}

/** With an agenda `entry`, the values are those of its round. */
export function valuesOf(item, entry) {
  const changed = entry && item.exceptions?.find(({ round }) => round === entry.round);
  const moved = changed?.at && !item.all_day &&
    { start: changed.at, end: changed.end ?? entry.end };
  const { hidden_until: hidden } = item;
  const all = {
    ...item,
    ...changed,
    ...timesOf(item, entry && { ...entry, ...moved }),
    repeat: item.repeat_text,
    alerts: item.alerts && (item.alerts.map(leadText).join(", ") || "none"),
    to: item.to?.join(", "),
    rotate: item.rotate?.join(", "),
    tags: item.tags?.join(", "),
    hidden_until: typeof hidden === "number" ? timesOf({ at: hidden }).at : hidden,
    priority: String(item.priority ?? 0),
    pinned: Boolean(item.pinned),
    paused: Boolean(item.paused),
  };
  const hasPeople = others().length > 0;
  const offered = { to: hasPeople, assignee: hasPeople, rotate: hasPeople && Boolean(item.repeat) };
  const names = FIELDS[item.kind].filter((name) => all[name] || (offered[name] ?? true));
  return Object.fromEntries(names.map((name) => [name, all[name] ?? ""]));
}

/** Everyone in the household but whoever is signed in here. */
export function others() {
  const names = new Set(["owner", ...state.people.map(({ name }) => name)]);
  return [...names].filter((name) => name !== (state.session?.person ?? "owner"));
}

function valueOf(name, typed, item) {
  if (typeof typed === "boolean") return typed;
  if (name === "priority") return Number(typed);
  if (name === "tags") return listOf(typed.replaceAll("#", ","));
  if (name === "body") return typed || null;
  const text = typed.trim();
  if (!text) return null;
  if (name === "to" || name === "rotate") return listOf(text);
  if (name === "alerts") {
    return text.toLowerCase() === "none" ? [] : listOf(text.replace(/\band\b/g, ","));
  }
  // The field has an all-day event's last day, and the tools take the day after it.
  return name === "end" && item.all_day && WRITTEN.test(text) && !text.includes(" ")
    ? addDays(text, 1)
    : text;
}

/** `edits` maps each changed field to `{from, to}`. */
export function inputOf(item, edits) {
  return Object.fromEntries(
    Object.entries(edits).map(([name, { to }]) => [name, valueOf(name, to, item)]),
  );
}

/** For a whole series, a new hour or end of the round that is shown must not move its start. */
export function wallOnly(fields, edits, values) {
  const { at, end, ...rest } = fields;
  const [, day, wall] = values.at.trim().match(WRITTEN) ?? [];
  const asUtc = (text) => Date.parse(text.includes(" ") ? `${text.replace(" ", "T")}Z` : text);
  const keepsDay = wall && edits.at?.from.startsWith(day);
  const hasLength = day && WRITTEN.test(end ?? "");
  return {
    ...rest,
    ...(keepsDay ? { wall } : { at }),
    ...(hasLength ? { duration_ms: asUtc(end) - asUtc(values.at.trim()) } : { end }),
  };
}
