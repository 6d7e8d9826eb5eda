// One line at the foot of the page: what just happened, and the way to take it back.

import { plainly } from "../text/names.js";
import { state, update } from "./state.js";

const SHOWN_MS = 10_000;

function show(toast) {
  update({ toast });
  setTimeout(() => state.toast === toast && update({ toast: null }), SHOWN_MS);
}

export function say(text, undo) {
  show({ text, undo });
}

/** Undo belongs to the last act, so each act begins with this. */
export function forgetUndo() {
  if (state.toast?.undo) update({ toast: null });
}

export function complain(error) {
  show({ text: plainly(error.message), bad: true });
}
