// Review: what is overdue and what is coming, filtered, with several changed at once.

import { act, attempt } from "../app/actions.js";
import { writeDraft } from "../app/drafts.js";
import { reread } from "../app/route.js";
import { state, update } from "../app/state.js";
import { say } from "../app/toast.js";
import { call } from "../box/api.js";
import { addDays, dayOf, dayText, today } from "../text/times.js";
import { counted } from "../text/words.js";
import { button, datalist, form, keptInput, quiet, section, select, showMore } from "./controls.js";
import { h } from "./dom.js";
import { isLate, marked, row } from "./row.js";

const MOST_AT_ONCE = 500;
const PRIORITIES = [["", "Any priority"], ["1", "Low or higher"], ["2", "Medium or higher"], [
  "3",
  "High",
]];

const timeOf = (item) => (item.kind === "todo" ? item.at : (item.snooze_until ?? item.at));
const dateOf = (item) => (timeOf(item) ? dayOf(timeOf(item)) : item.due);

/** Its group's place in the order, and its heading. */
function groupOf(item) {
  const day = dateOf(item);
  if (item.paused) return "4 Paused";
  if (isLate({ ...item, state: "open" })) return "0 Overdue";
  if (!day) return "3 No date";
  return day < addDays(today(), 7) ? `1${day} ${dayText(day)}` : "2 Later";
}

function filters({ lists, tags }) {
  const filter = (name, label, options) => {
    const onchange = ({ target }) =>
      reread({ review: { ...state.review, [name]: target.value }, pages: 1 });
    return select({ "aria-label": label, onchange }, options, state.review[name]);
  };
  // One that is chosen stays among the options when its last item has gone.
  const named = (counts, chosen, mark = "") =>
    [...new Set([...counts.map(({ name }) => name), chosen])].filter(Boolean).map((
      name,
    ) => [name, mark + name]);
  return h(
    "div.filters",
    filter("list", "List", [["", "Every list"], ...named(lists, state.review.list)]),
    filter("tag", "Tag", [["", "Every tag"], ...named(tags, state.review.tag, "#")]),
    filter("priority", "Priority", PRIORITIES),
    state.selected
      ? button("Cancel", () => update({ selected: null }))
      : button("Select", () => update({ selected: new Set() })),
  );
}

function setSelected(items, on) {
  const selected = state.selected ?? new Set();
  for (const { id } of items) selected[on ? "add" : "delete"](id);
  update({ selected });
}

function selectable(item) {
  const onchange = ({ target }) => setSelected([item], target.checked);
  const box = h("input", {
    type: "checkbox",
    checked: state.selected.has(item.id),
    onchange,
    "aria-label": `Select ${item.title}`,
  });
  return marked(item, h("label.pick", box));
}

function group([name, items]) {
  const all = button("Select all", () => setSelected(items, true), ".link.all");
  const sorted = items.toSorted((a, b) =>
    (dateOf(a) ?? "").localeCompare(dateOf(b) ?? "") || (timeOf(a) ?? 0) - (timeOf(b) ?? 0)
  );
  return section(
    name.replace(/^\S+ /, ""),
    all,
    h("ul.rows", sorted.map((item) => (state.selected ? selectable(item) : row(item)))),
  );
}

function bulk(chosen, action, fields, verb, undo) {
  return attempt(async () => {
    await call("planner.bulk", { items: chosen.map(({ id }) => id), action, fields });
    say(`${verb} ${counted(chosen.length, "item")}.`, undo);
    writeDraft("postpone", null);
    writeDraft("move", null);
    update({ selected: null });
  });
}

function toolbar(chosen, lists) {
  if (chosen.length > MOST_AT_ONCE) {
    return h(
      "div.toolbar",
      `${chosen.length} are selected. At most ${MOST_AT_ONCE} change at once.`,
    );
  }
  const reopen = () =>
    act("planner.bulk", {
      items: chosen.map(({ id }) => id),
      action: "update",
      fields: { state: "open" },
    }, "Undone.");
  const canUndo = chosen.every(({ kind }) => kind === "todo");
  const postpone = ({ elements }) =>
    bulk(chosen, "postpone", { to: elements.to.value.trim() || "tomorrow" }, "Postponed");
  const move = ({ elements }) =>
    bulk(chosen, "update", { list: elements.list.value.trim() }, "Moved");
  const list = {
    name: "list",
    list: "lists",
    required: true,
    placeholder: "To list",
    "aria-label": "Move to list",
  };
  return h(
    "div.toolbar",
    { role: "group", "aria-label": "With the selected" },
    h("strong", `${chosen.length} selected`),
    form(
      "",
      {},
      postpone,
      keptInput("postpone", { name: "to", placeholder: "tomorrow", "aria-label": "Postpone to" }),
      h("button", "Postpone"),
    ),
    form(
      "",
      {},
      move,
      keptInput("move", list),
      datalist("lists", lists.map(({ name }) => name)),
      h("button", "Move"),
    ),
    button(
      "Finish",
      () => bulk(chosen, "done", undefined, "Finished", canUndo ? reopen : null),
      ".primary",
    ),
  );
}

export function reviewView({ names, found }) {
  const groups = [...Map.groupBy(found.items, groupOf)].sort(([a], [b]) => (a < b ? -1 : 1));
  const chosen = found.items.filter(({ id }) => state.selected?.has(id));
  return h(
    "div.ruled.review",
    filters(names),
    groups.length ? groups.map(group) : quiet("Nothing is open here."),
    found.more && showMore(),
    chosen.length > 0 && toolbar(chosen, names.lists),
  );
}
