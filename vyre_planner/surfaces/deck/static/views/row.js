// One item as a line of a list. Its title opens the editor in its place.

import { finish, reopen, restore } from "../app/actions.js";
import { now } from "../app/clock.js";
import { dayText, momentText, today } from "../text/times.js";
import { PRIORITIES, repeatText } from "../text/words.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { editButton, editorAt } from "./editor.js";
import { icon } from "./icons.js";

/** What the parser's answer and an item have in common, as small labels. */
export function traits({ repeat, list, priority, tags }) {
  return [
    repeat && h("span", repeatText(repeat)),
    priority > 0 && h(`span.priority-${priority}`, `${PRIORITIES[priority]} priority`),
    list && h("span", list),
    tags?.map((tag) => h("span", `#${tag}`)),
  ];
}

function dueLabel({ at, due, date, all_day, state, repeat }) {
  const timed = at && !all_day;
  const day = due ?? date;
  if (!timed && !day) return null;
  const late = state === "open" && (timed ? at < now() : day < today()) && (due || !repeat);
  return h("span", { class: { late } }, timed ? momentText(at) : dayText(day));
}

function details(item) {
  return h(
    "div.details",
    dueLabel(item),
    item.snooze_until && h("span", `snoozed until ${momentText(item.snooze_until)}`),
    item.paused && h("span", item.paused === true ? "paused" : `paused until ${item.paused}`),
    item.state === "cancelled" && h("span", "cancelled"),
    traits(item),
    item.assignee && h("span", `for ${item.assignee}`),
    item.added_by && h("span", `added by ${item.added_by}`),
    item.problem && h("span.late", item.problem),
  );
}

export function tick(item) {
  const checked = item.state !== "open";
  const onchange = () => (checked ? reopen : finish)(item);
  const props = { type: "checkbox", checked, onchange, "aria-label": `Done: ${item.title}` };
  return h("label.tick", h("input", props));
}

export function row(item, ...under) {
  const ticks = item.kind === "todo" && !item.deleted_at;
  return marked(item, ticks ? tick(item) : h(`span.kind.${item.kind}`, icon(item.kind)), under);
}

/** Any kind of item, with a todo's way to finish it. */
export const tickedRow = (item) => marked(item, tick(item));

function marked(item, mark, under) {
  const place = `row ${item.id}`;
  const title = item.deleted_at ? h("span.title", item.title) : editButton(place, item);
  const line = h(
    "div.row",
    { class: { finished: item.state !== "open" } },
    mark,
    h("div.words", title, details(item)),
    item.deleted_at && button("Restore", () => restore(item)),
  );
  return h("li", { key: item.id }, editorAt(place) ?? line, under);
}
