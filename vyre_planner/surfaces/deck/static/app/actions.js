// What the buttons do: call a tool, say what happened, and offer to undo it.

import { call, UNREACHABLE } from "../box/api.js";
import { forgetTick } from "./changes.js";
import { ask } from "./question.js";
import { state, update } from "./state.js";
import { refreshView } from "./sync.js";
import { complain, forgetUndo, say } from "./toast.js";

const UNSURE = "The planner is out of reach, so this may or may not be done. Look when it is back.";

/** Do `work`, show a refusal if there is one, and read the view again. */
export async function attempt(work) {
  forgetUndo();
  try {
    await work();
  } catch (error) {
    complain(error.code === UNREACHABLE ? { message: UNSURE } : error);
  }
  await refreshView();
}

export function act(tool, input, said, undo) {
  return attempt(async () => {
    await call(tool, input);
    if (said) say(said, undo);
  });
}

export function reopen({ id, title }) {
  forgetTick(id);
  return act("planner.update", { item: id, state: "open" }, `Reopened: ${title}`);
}

function takeBack({ item, firing }) {
  forgetTick(item.id);
  return act("planner.undo", firing ? { firing: firing.id } : { item: item.id }, `Undone: ${item.title}`);
}

export function sayDone(answered) {
  const { already, item, firing } = answered;
  if (already) say(`Already answered: ${item.title}`);
  else if (firing?.early) say(`It will ring again when it is time: ${item.title}`);
  else say(`Done: ${item.title}`, () => takeBack(answered));
}

export function finish({ id }) {
  return attempt(async () => sayDone(await call("planner.done", { item: id })));
}

/** The round that is named, or else the next. */
export function skip(item, round) {
  const undo = round === undefined ? undefined : () => reset(item, round);
  return act("planner.done", { item: item.id, round, skip: true }, `Skipped: ${item.title}`, undo);
}

export function reset({ id, title }, round) {
  return act("planner.update", { item: id, round, reset: true }, `Put back: ${title}`);
}

export function restore({ id, title }) {
  return act("planner.delete", { item: id, restore: true }, `Restored: ${title}`);
}

export function remove(item) {
  forgetTick(item.id);
  return act("planner.delete", { item: item.id }, `Deleted: ${item.title}`, () => restore(item));
}

/** It cannot be undone, so it is asked for twice. `agreed` is called before it is done. */
export async function erase(item, agreed) {
  const detail = "Its words, rounds and subtasks go at once, from the log too. This cannot be undone.";
  if (!(await ask(`Erase “${item.title}”?`, { erase: "Erase" }, detail))) return;
  agreed?.();
  forgetTick(item.id);
  return act("planner.delete", { item: item.id, erase: true }, "Erased");
}

export function undo() {
  const work = state.toast?.undo;
  if (!work) return;
  update({ toast: null });
  work();
}
