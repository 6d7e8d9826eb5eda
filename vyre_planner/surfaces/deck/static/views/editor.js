// Editing an item in its place. Only what was changed is sent, so that an edit made elsewhere
// meanwhile is kept. Times and repeats go as words, for the planner to read.

import { attempt, finish, remove, reopen, skip } from "../app/actions.js";
import { state, update } from "../app/state.js";
import { refreshView } from "../app/sync.js";
import { say } from "../app/toast.js";
import { call } from "../box/api.js";
import { dayOf, momentText, wallOf } from "../text/times.js";
import { KINDS, PRIORITIES, repeatText } from "../text/words.js";
import { button, field, form, select, toggle } from "./controls.js";
import { built, h } from "./dom.js";

const TIMED = ["title", "at", "repeat", "body"];
const FIELDS = {
  alarm: [...TIMED, "paused"],
  timer: ["title", "at"],
  reminder: [...TIMED, "list", "tags", "paused"],
  task: [...TIMED, "paused"],
  todo: [...TIMED, "list", "priority", "tags", "subtask"],
  note: ["title", "body", "list", "tags", "pinned"],
  event: ["title", "at", "end", "where", "body"],
};

const line = (name, value, placeholder) => h("input", { name, value: value ?? "", placeholder });
const typedTime = (ms, zone) => `${dayOf(ms, zone)} ${wallOf(ms, zone)}`;

function whenField({ at, due, date, all_day, tz }) {
  const zone = tz ?? state.settings.timezone;
  const value = at && !all_day ? typedTime(at, zone) : (due ?? date);
  const hint = zone !== state.settings.timezone && `In ${zone}`;
  return field("When", line("at", value, "Say, tomorrow at 9"), hint);
}

const CONTROLS = {
  title: (item) => field("Title", line("title", item.title)),
  at: whenField,
  end: ({ end, tz, all_day }) =>
    !all_day && field("Ends", line("end", end && typedTime(end, tz ?? undefined))),
  repeat: ({ repeat }) => field("Repeat", line("repeat", repeat && repeatText(repeat), "Never")),
  where: (item) => field("Where", line("where", item.where)),
  body: (item) => field("Notes", h("textarea", { name: "body", placeholder: "Markdown" }, item.body)),
  list: (item) => field("List", line("list", item.list)),
  tags: (item) => field("Tags", line("tags", item.tags?.join(", "))),
  priority: (item) =>
    field("Priority", select({ name: "priority" }, PRIORITIES, String(item.priority ?? 0))),
  subtask: () => field("New subtask", line("subtask")),
  pinned: (item) => toggle("Pinned to Today", Boolean(item.pinned), null, { name: "pinned" }),
  paused: (item) => toggle("Paused", Boolean(item.paused), null, { name: "paused" }),
};

function valueOf({ name, type, value, checked }) {
  if (type === "checkbox") return checked;
  if (name === "priority") return Number(value);
  if (name === "tags") return value.split(/[,#]/).map((tag) => tag.trim()).filter(Boolean);
  return (name === "body" ? value : value.trim()) || null;
}

function valuesOf(element) {
  return [...element.elements].filter((c) => c.name).map((c) => [c.name, valueOf(c)]);
}

async function save(element, item) {
  const { saved } = state.editor;
  const differs = ([name, value]) => JSON.stringify(value) !== JSON.stringify(saved[name]);
  const { subtask, ...change } = Object.fromEntries(valuesOf(element).filter(differs));
  const { once } = change;
  delete change.once;
  try {
    if (Object.keys(change).length) {
      const input = { item: item.id, ...change, once: change.at ? once : undefined };
      const { title, at } = await call("planner.update", input);
      Object.assign(saved, change);
      say(`Saved: ${title}${at ? ` · ${momentText(at)}` : ""}`);
    }
    const child = { kind: "todo", title: subtask, parent: item.id, list: item.list ?? undefined };
    if (subtask) await call("planner.add", child);
  } catch (error) {
    element.querySelector(".problem").textContent = error.message;
    return;
  }
  await refreshView();
  await close();
}

async function close() {
  const place = state.editor?.place;
  update({ editor: null });
  await Promise.resolve(); // The page is drawn in a microtask.
  document.getElementById(place)?.focus();
}

function buttons(item) {
  const closing = (action) => () => (close(), action(item));
  const open = item.state === "open";
  const finishes = item.kind === "todo" || (!item.repeat && !["note", "event"].includes(item.kind));
  return h(
    "div.buttons",
    h("button.primary", "Save"),
    button("Cancel", close),
    h("span.gap"),
    open && finishes && button("Done", closing(finish), ".plain"),
    open && item.repeat && button("Skip next", closing(skip), ".plain"),
    !open && button("Reopen", closing(reopen), ".plain"),
    button("Delete", closing(remove), ".plain.danger"),
  );
}

function editor(item) {
  const onkeydown = (event) => {
    if (event.key === "Escape") close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) save(event.currentTarget, item);
  };
  return form(
    ".editor",
    { "aria-label": `Edit ${KINDS[item.kind].toLowerCase()}`, onkeydown },
    (element) => save(element, item),
    FIELDS[item.kind].map((name) => CONTROLS[name](item)),
    item.repeat && toggle("A new time moves only the next round", false, null, { name: "once" }),
    item.last_result && field("Last result", h("pre", String(item.last_result))),
    h("p.problem", { role: "alert" }),
    buttons(item),
  );
}

async function edit(place, id) {
  const element = built(editor((await call("planner.get", { item: id })).item));
  update({ editor: { place, element, saved: Object.fromEntries(valuesOf(element)) } });
  await Promise.resolve();
  element.elements.title.focus();
}

export function editButton(place, { id, title }) {
  const onclick = () => attempt(() => edit(place, id));
  return h("button.title", { id: place, type: "button", title: "Edit", onclick }, title);
}

let placed = false;

/** The open editor, if this is its place. */
export function editorAt(place) {
  if (placed || state.editor?.place !== place) return null;
  placed = true;
  return state.editor.element;
}

/** Draw a view. If the editor's row has left it, the editor goes on top, with what was typed. */
export function keepingEditor(view) {
  placed = false;
  const drawn = view();
  return [!placed && state.editor?.element, drawn];
}
