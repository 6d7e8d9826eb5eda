// An edit, from opening an item to saving it.
//
// `base` is what each field held when the item was read, and `values` what it holds now. Only the
// difference is sent, with the item's revision, and it is kept as a draft until then. If the item
// has changed meanwhile, `rebase` carries the difference over, and notes each clash. `tried` holds
// the values of saves that got no answer, so that one which was taken is not merged in twice.

import { call } from "../box/api.js";
import { savedText } from "../text/items.js";
import { merged } from "../text/merge.js";
import { plainly } from "../text/names.js";
import { add } from "./changes.js";
import { readDraft, writeDraft } from "./drafts.js";
import { inputOf, valuesOf, wallOnly } from "./fields.js";
import { ask } from "./question.js";
import { readPeople } from "./reads.js";
import { state, update } from "./state.js";
import { refreshView } from "./sync.js";
import { complain, forgetUndo, say } from "./toast.js";

const OF_ONE_ROUND = ["title", "at", "end", "body", "where"];
const MAX_CONFLICTS = 3;

const draftName = (id, round) => `edit ${id} ${round ?? ""}`;

export const hasDraft = (id, round) => readDraft(draftName(id, round)) !== null;

function editsOf({ base, values, tried }) {
  const changed = Object.keys(values).filter((name) => values[name] !== base[name] || tried[name]);
  const editOf = (name) => ({ from: base[name], to: values[name], tried: tried[name] });
  return Object.fromEntries(changed.map((name) => [name, editOf(name)]));
}

function keepDraft(editor) {
  const edits = editsOf(editor);
  // A clash is kept as the edit that caused it, so that it is found again after a reload.
  for (const [name, { from }] of Object.entries(editor.clashes)) {
    if (edits[name]) edits[name].from = from;
  }
  writeDraft(editor.draft, Object.keys(edits).length ? edits : null);
  update();
}

function rebase(editor, { item, record }, edits) {
  const base = valuesOf(item, editor.entry);
  Object.assign(editor, { item, record, base, values: { ...base }, clashes: {}, tried: {} });
  for (const [name, { from, to, tried }] of Object.entries(edits)) {
    if (!(name in base)) continue;
    const theirs = base[name];
    if (tried && theirs === from) editor.tried[name] = tried;
    const agreed = theirs === from || theirs === to || tried?.includes(theirs)
      ? to
      : name === "body"
      ? merged(from, theirs, to)
      : null;
    editor.values[name] = agreed ?? to;
    if (agreed === null) editor.clashes[name] = { from, theirs };
  }
  keepDraft(editor);
}

let opening = null;

/** `shown` is the item as its row has it. `entry` is the agenda's, if one round was pressed. */
export async function edit(place, shown, entry) {
  const mine = (opening = {});
  try {
    const [read, people] = await Promise.all([
      call("planner.get", { item: shown.id }),
      readPeople(),
    ]).catch((error) => {
      if (error.passing && "revision" in shown) return [{ item: shown }, state.people];
      throw error;
    });
    if (opening !== mine) return;
    update({ people });
    const isRound = entry?.round !== undefined && read.item.repeat;
    const editor = { place, entry: isRound ? entry : null, names: { lists: [], tags: [] } };
    editor.draft = draftName(shown.id, editor.entry?.round);
    rebase(editor, read, readDraft(editor.draft) ?? {});
    update({ editor });
    // Only suggestions, so the editor neither waits for them nor fails without them.
    call("planner.lists").then((names) => (editor.names = names), () => {}).then(() => update());
  } catch (error) {
    complain(error);
  }
}

export function setValue(editor, name, value) {
  editor.values[name] = value;
  keepDraft(editor);
}

/** Settle a clash with `value`. */
export function choose(editor, name, value) {
  delete editor.clashes[name];
  setValue(editor, name, value);
}

/** What was typed stays as a draft. */
export async function close() {
  const place = state.editor?.place;
  update({ editor: null });
  await Promise.resolve(); // The page is drawn in a microtask.
  document.getElementById(place)?.focus();
}

export function cancel(editor) {
  const { place, item, entry, draft } = editor;
  const edits = readDraft(draft);
  writeDraft(draft, null);
  if (edits) {
    say("Your changes were not saved.", () => (writeDraft(draft, edits), edit(place, item, entry)));
  }
  close();
}

/** Which rounds an act is for: "one", "later" or "all". Null if the person thinks again. */
export function askRounds(verb, mayBeOne = true) {
  const choices = { ...(mayBeOne && { one: "This one" }), later: "This and later", all: "All" };
  return ask(`${verb} which rounds?`, choices);
}

/** The part of the input that says which rounds change. Null if the person thinks again. */
async function scopeOf({ item, entry }, names) {
  if (entry) {
    if (names.includes("paused")) return {};
    const rounds = await askRounds("Change", names.every((name) => OF_ONE_ROUND.includes(name)));
    return rounds &&
      {
        one: { round: entry.round },
        later: { round: entry.round, following: true },
        all: {},
      }[rounds];
  }
  if (!item.repeat || item.repeat.from || names.join() !== "at") return {};
  const rounds = await ask("Move which rounds?", { one: "The next one", all: "All" });
  return rounds && { one: { once: true }, all: {} }[rounds];
}

export function addSubtask(editor) {
  const { item, values } = editor;
  const typed = values.subtask?.trim();
  if (!typed) return;
  setValue(editor, "subtask", "");
  return add({ typed, kind: "todo", parent: item.id, list: item.list ?? undefined });
}

function noteUnanswered(editor, edits) {
  for (const [name, { to, tried = [] }] of Object.entries(edits)) {
    editor.tried[name] = [...new Set([...tried, to])];
  }
  keepDraft(editor);
}

/** Gives the saved item, or null if a clash needs the person first. */
async function send(editor, scope) {
  for (let conflicts = 0;; conflicts++) {
    const sent = { ...editor.values };
    const { subtask: _, ...edits } = editsOf(editor);
    if (!Object.keys(edits).length) return editor.item;
    const isSeries = editor.item.repeat && scope.round === undefined && !scope.once;
    const fields = inputOf(editor.item, edits);
    const input = { item: editor.item.id, revision: editor.item.revision, ...scope };
    try {
      const saved = await call("planner.update", {
        ...input,
        ...(isSeries ? wallOnly(fields, edits, sent) : fields),
      });
      for (const name of Object.keys(edits)) editor.base[name] = sent[name];
      Object.assign(editor, { clashes: {}, tried: {} });
      return saved;
    } catch (error) {
      if (error.unsure) noteUnanswered(editor, edits);
      if (error.code !== "version_conflict" || conflicts === MAX_CONFLICTS) throw error;
    }
    const read = await call("planner.get", { item: editor.item.id });
    rebase(editor, read, editsOf(editor));
    if (Object.keys(editor.clashes).length) return null;
  }
}

export async function save(editor) {
  forgetUndo();
  editor.problem = null;
  await addSubtask(editor);
  const names = Object.keys(editsOf(editor)).filter((name) => name !== "subtask");
  try {
    if (names.length) {
      const scope = await scopeOf(editor, names);
      const saved = scope && (await send(editor, scope));
      if (!saved) return;
      say(
        scope.round === undefined || scope.following
          ? savedText("Saved", saved)
          : `Saved this round: ${editor.values.title}`,
      );
      editor.item = saved;
      keepDraft(editor);
      await refreshView();
    }
  } catch (error) {
    const outcome = error.unsure ? "This may not be saved, so it is kept here." : "Not saved.";
    editor.problem = `${outcome} ${plainly(error.message)}`;
    if (state.editor !== editor) complain(error);
    return update();
  }
  // Words typed during a slow save are still to be saved.
  if (state.editor === editor && !Object.keys(editsOf(editor)).length) await close();
}
