// The editor, drawn in the place of the row that was pressed. Times and repeats go as words, for
// the planner to read; the pickers beside them only write those words.

import { act, attempt, erase, finish, remove, reopen, reset, skip } from "../app/actions.js";
import { writeDraft } from "../app/drafts.js";
import { addSubtask, askRounds, cancel, choose, close, edit, hasDraft, save, setValue } from "../app/editing.js";
import { others, WRITTEN } from "../app/fields.js";
import { unlessBusy } from "../app/presses.js";
import { state } from "../app/state.js";
import { say } from "../app/toast.js";
import { call } from "../box/api.js";
import { recordText, spanText } from "../text/items.js";
import { markdown, safeLink } from "../text/markdown.js";
import { callerName } from "../text/names.js";
import { today } from "../text/times.js";
import { KINDS, PRIORITIES } from "../text/words.js";
import { button, datalist, field, form, quiet, select, toggle } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

// Each field's label, and what it shows while empty.
const LINES = {
  title: ["Title"],
  at: ["When", "Say, tomorrow at 9"],
  end: ["Ends"],
  repeat: ["Repeat", "Never"],
  alerts: ["Alerts before", "Say, 1 day, 1 hour"],
  to: ["For", "Me"],
  rotate: ["Taking turns", "Names, in order"],
  list: ["List"],
  tags: ["Tags"],
  hidden_until: ["Hide until"],
  where: ["Where"],
  url: ["Link"],
  subtask: ["New subtask", "Say, passport by friday"],
};

function bound(editor, name) {
  return { id: `edit-${name}`, name, holds: editor.values[name], oninput: ({ target }) => setValue(editor, name, target.value) };
}

function line(editor, name, props, hint) {
  const [label, placeholder] = LINES[name];
  return field(label, h("input", { ...bound(editor, name), placeholder, ...props }), hint);
}

function timeField(editor, name) {
  const { item, values } = editor;
  const [, day = "", wall = ""] = values[name].trim().match(WRITTEN) ?? [];
  const write = (day, wall) => setValue(editor, name, [day || (wall && today()), day || wall ? wall : ""].join(" ").trim());
  const picker = (type, holds, onchange) => {
    const label = `Pick ${name === "at" ? "a" : "an end"} ${type}`;
    const input = h("input", { type, holds, onchange, onclick: ({ target }) => target.showPicker?.(), "aria-label": label, title: label });
    return h("span.picker", icon(type === "date" ? "event" : "clock"), input);
  };
  const zone = item.tz && !item.all_day && item.tz !== state.settings.timezone && `In ${item.tz}`;
  return h(
    "div.timed",
    { key: name },
    line(editor, name, {}, zone),
    picker("date", day, ({ target }) => target.value && write(target.value, wall)),
    !item.all_day && picker("time", wall, ({ target }) => target.value && write(day, target.value)),
  );
}

/** A field of several values, with suggestions for the one that is being typed. */
function suggested(editor, name, known) {
  const earlier = editor.values[name].replace(/[^,]*$/, "").replace(/,$/, ", ");
  const unused = known.filter((value) => !earlier.split(/, */).includes(value));
  return [line(editor, name, { list: `known-${name}` }), datalist(`known-${name}`, unused.map((value) => earlier + value))];
}

function assigneeField(editor) {
  const me = state.session.person ?? "owner";
  const people = new Map([["", "No one"], [`person:${me}`, "Me"], ...others().map((name) => [`person:${name}`, name])]);
  const { assignee } = editor.base;
  if (!people.has(assignee)) people.set(assignee, callerName(assignee));
  const { holds, ...props } = bound(editor, "assignee");
  return field("Assigned to", select(props, [...people], holds));
}

function subtaskField(editor) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    addSubtask(editor);
  };
  return line(editor, "subtask", { onkeydown });
}

const namesOf = (counts) => counts.map(({ name }) => name);
const flag = (label) => (editor, name) => toggle(label, editor.values[name], (on) => setValue(editor, name, on));

const CONTROLS = {
  title: (editor) => line(editor, "title", { drawn: focusIfNew }),
  at: timeField,
  end: timeField,
  to: (editor) => suggested(editor, "to", others()),
  assignee: assigneeField,
  rotate: (editor) => suggested(editor, "rotate", [state.session.person ?? "owner", ...others()]),
  list: (editor) => [line(editor, "list", { list: "known-lists" }), datalist("known-lists", namesOf(editor.names.lists))],
  tags: (editor) => suggested(editor, "tags", namesOf(editor.names.tags)),
  body: (editor) => field("Notes", h("textarea", { ...bound(editor, "body"), placeholder: "Markdown" })),
  priority: (editor) => field("Priority", select(bound(editor, "priority"), PRIORITIES.map((name, at) => [String(at), name]), editor.values.priority)),
  subtask: subtaskField,
  pinned: flag("Pinned to Today"),
  paused: flag("Paused"),
};

function focusIfNew(element) {
  if (state.editor && !state.editor.wasFocused) element.focus();
  if (state.editor) state.editor.wasFocused = true;
}

function clash(editor, name) {
  const { theirs } = editor.clashes[name];
  const mine = editor.values[name];
  return h(
    "div.clash",
    { key: `clash ${name}`, role: "alert" },
    h("strong", "Not saved yet. This was changed elsewhere, to:"),
    h("pre", String(theirs) || "(nothing)"),
    h(
      "div.buttons",
      button("Keep mine", () => choose(editor, name, mine)),
      button("Use theirs", () => choose(editor, name, theirs)),
      name === "body" && button("Keep both", () => choose(editor, name, `${theirs}\n\n${mine}`)),
    ),
  );
}

function control(editor, name) {
  const drawn = (CONTROLS[name] ?? line)(editor, name);
  return [drawn, name in editor.clashes && clash(editor, name)];
}

async function removeRounds({ item, entry }) {
  const rounds = entry ? await askRounds("Delete") : "all";
  if (!rounds) return;
  close();
  if (rounds === "one") return skip(item, entry.round);
  if (rounds === "all") return remove(item);
  return attempt(async () => {
    const later = await call("planner.update", { item: item.id, round: entry.round, following: true, title: item.title });
    await call("planner.delete", { item: later.id });
    say(`Deleted from that round on: ${item.title}`, () => act("planner.delete", { item: later.id, restore: true }));
  });
}

function buttons(editor) {
  const { item, entry } = editor;
  const closing = (action) => () => (close(), action(item, entry?.round));
  const open = item.state === "open";
  const finishes = item.kind === "todo" || (!item.repeat && !["note", "event"].includes(item.kind));
  const isChanged = item.exceptions?.some(({ round }) => round === entry?.round);
  return h(
    "div.buttons",
    h("button.primary", "Save"),
    button("Cancel", () => cancel(editor)),
    h("span.gap"),
    open && finishes && button("Done", closing(finish), ".plain"),
    open && isChanged && button("Put back", closing(reset), ".plain"),
    open && item.repeat && button(entry ? "Skip this one" : "Skip next", closing(skip), ".plain"),
    !open && button("Reopen", closing(reopen), ".plain"),
    button("Delete", () => removeRounds(editor), ".plain.danger"),
    button("Erase", () => erase(item, () => (writeDraft(editor.draft, null), close())), ".plain.danger"),
  );
}

/** The rounds that were skipped, which no view shows, each with the way back. */
function skipped({ item }) {
  const rounds = item.exceptions?.filter((one) => one.skipped).slice(-5) ?? [];
  const day = (round) => (item.wall ? { at: round } : { date: new Date(round).toISOString().slice(0, 10) });
  const putBack = ({ round }) => button(`Put back ${spanText(day(round))}`, () => (close(), reset(item, round)), ".link");
  return rounds.length > 0 && h("div.details.whole", h("span", "Skipped"), rounds.map(putBack));
}

/** A meeting of a connected calendar, which is changed there and not here. */
function reader({ item, entry }, onkeydown) {
  return h(
    "article.editor",
    { onkeydown, tabindex: -1, drawn: focusIfNew },
    h("h3", item.title),
    h("div.details.whole", [spanText(entry ?? item), item.where, item.account].filter(Boolean).map((part) => h("span", part))),
    item.body && h("div.whole", markdown(item.body)),
    h("div.buttons", button("Close", close), safeLink(item.url, "Open link")),
  );
}

function editorForm(editor) {
  const { item, record, values, problem } = editor;
  const onkeydown = (event) => {
    if (event.key === "Escape") close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !item.account) {
      unlessBusy(event.currentTarget, () => save(editor));
    }
  };
  if (item.account) return reader(editor, onkeydown);
  return form(
    ".editor",
    { key: editor.draft, "aria-label": `Edit ${KINDS[item.kind].toLowerCase()}`, onkeydown },
    () => save(editor),
    Object.keys(values).map((name) => control(editor, name)),
    item.last_result && field("Last result", h("pre", String(item.last_result))),
    record && item.kind !== "event" && h("div.whole", quiet(recordText(record))),
    skipped(editor),
    h("p.problem", { role: "alert" }, problem),
    buttons(editor),
  );
}

/** `entry` is the agenda's, where the title is that of one round. */
export function editButton(place, item, entry) {
  const unsaved = hasDraft(item.id, entry?.round) && h("small.unsaved", "not saved");
  return button([item.title, unsaved], () => edit(place, item, entry), ".title", { id: place, title: "Edit" });
}

let placed = false;

/** The open editor, if this is its place. */
export function editorAt(place) {
  if (placed || state.editor?.place !== place) return null;
  placed = true;
  return editorForm(state.editor);
}

/** Draw a view. Where it has no room for the editor, or its row has left, that floats over it. */
export function keepingEditor(view) {
  placed = false;
  const drawn = view();
  return [!placed && state.editor && h("div.sheet", editorForm(state.editor)), drawn];
}
