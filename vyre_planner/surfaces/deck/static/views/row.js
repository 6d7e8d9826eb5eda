// One item as a line of a list. Its title opens the editor in its place.

import { erase, restore } from "../app/actions.js";
import { isDone, isFinished, setDone } from "../app/changes.js";
import { now } from "../app/clock.js";
import { leadText, pausedText, spanText } from "../text/items.js";
import { safeLink } from "../text/markdown.js";
import { callerName, plainly } from "../text/names.js";
import { momentText, today } from "../text/times.js";
import { PRIORITIES } from "../text/words.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { editButton, editorAt } from "./editor.js";
import { icon } from "./icons.js";

/** What the parser's answer and an item have in common, as small labels. */
export function traits({ repeat_text, alerts, to, assignee, list, priority, tags }) {
  const people = [...(to ?? []), assignee].filter(Boolean).map(callerName);
  return [
    repeat_text && h("span", repeat_text),
    alerts?.some((lead) => lead > 0) && h("span", `alert ${alerts.filter((lead) => lead > 0).map(leadText).join(", ")} before`),
    people.length > 0 && h("span.for", `for ${people.join(", ")}`),
    priority > 0 && h(`span.priority-${priority}`, `${PRIORITIES[priority]} priority`),
    list && h("span", list),
    tags?.map((tag) => h("span", `#${tag}`)),
  ];
}

export function isLate({ kind, at, due, date, state, repeat, paused, snooze_until }) {
  if ((state ?? "open") !== "open" || kind === "event" || paused || (repeat && kind !== "todo")) return false;
  if (snooze_until && kind !== "todo") return false;
  return at ? at < now() : (due ?? date ?? "9") < today();
}

function details(item) {
  const when = !item.paused && spanText(item);
  return h(
    "div.details",
    when && h("span", { class: { late: isLate(item) } }, when),
    item.snooze_until && h("span", `snoozed until ${momentText(item.snooze_until)}`),
    item.paused && h("span", pausedText(item)),
    item.state === "cancelled" && h("span", "cancelled"),
    traits(item),
    item.where && h("span", item.where),
    safeLink(item.url, "Open link"),
    item.added_by && h("span", `added by ${callerName(item.added_by)}`),
    item.problem && h("span.late", plainly(item.problem)),
  );
}

export function tick(item) {
  const checked = isDone(item);
  const props = { type: "checkbox", checked, onchange: () => setDone(item, !checked), "aria-label": `Done: ${item.title}` };
  return h("label.tick", h("input", props));
}

export const kindMark = ({ kind }) => h(`span.kind.${kind}`, icon(kind));

export function row(item, ...under) {
  const ticks = item.kind === "todo" && !item.deleted_at;
  return marked(item, ticks ? tick(item) : kindMark(item), under);
}

/** Any kind of item, with a todo's way to finish it. */
export const tickedRow = (item) => marked(item, tick(item));

export function marked(item, mark, under) {
  const place = `row ${item.id}`;
  const title = item.deleted_at ? h("span.title", item.title) : editButton(place, item);
  const line = h(
    "div.row",
    { key: "row", class: { finished: isFinished(item) } },
    mark,
    h("div.words", title, details(item)),
    item.deleted_at && button("Restore", () => restore(item)),
    item.deleted_at && button("Erase", () => erase(item), ".plain.danger"),
  );
  return h("li", { key: item.id }, editorAt(place) ?? line, under);
}
