// What the buttons do: call a tool, say what happened, and offer to undo it.

import { call } from "../box/api.js";
import { state, update } from "./state.js";
import { refreshView } from "./sync.js";
import { complain, say } from "./toast.js";

/** Do `work`, show a refusal if there is one, and read the view again. */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    complain(error);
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
  return act("planner.update", { item: id, state: "open" }, `Reopened: ${title}`);
}

export function sayDone({ already, item }) {
  if (already) say(`Already answered: ${item.title}`);
  else say(`Done: ${item.title}`, item.state === "done" ? () => reopen(item) : null);
}

export function finish({ id }) {
  return attempt(async () => sayDone(await call("planner.done", { item: id })));
}

export function skip({ id, title }) {
  return act("planner.done", { item: id, skip: true }, `Skipped: ${title}`);
}

export function restore({ id, title }) {
  return act("planner.delete", { item: id, restore: true }, `Restored: ${title}`);
}

export function remove(item) {
  return act("planner.delete", { item: item.id }, `Deleted: ${item.title}`, () => restore(item));
}

export function undo() {
  const work = state.toast?.undo;
  if (!work) return;
  update({ toast: null });
  work();
}
