// One line at the foot of the page: what just happened, and the way to take it back.

import { state, update } from "./state.js";

const SHOWN_MS = 10_000;

function show(toast) {
  update({ toast });
  setTimeout(() => state.toast === toast && update({ toast: null }), SHOWN_MS);
}

export function say(text, undo) {
  show({ text, undo });
}

export function complain(error) {
  show({ text: error.message, bad: true });
}
