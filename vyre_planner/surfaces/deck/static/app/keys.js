// One-key shortcuts, live whenever the cursor is not in a field.

import { undo } from "./actions.js";
import { isKeyEcho } from "./presses.js";
import { go } from "./route.js";
import { state } from "./state.js";

const first = (selector) => document.querySelector(selector);

async function focusIn(view, selector) {
  if (!first(selector)) go(`/#${view}`);
  await Promise.resolve(); // The page is drawn in a microtask.
  first(selector)?.focus();
}

export const KEYS = {
  n: ["Add something", () => focusIn("today", "#words")],
  "/": ["Search", () => focusIn("search", "#search")],
  d: ["Answer the top ring with Done", () => first(".banner .done")?.click()],
  s: ["Snooze the top ring", () => first(".banner .snooze")?.click()],
  u: ["Undo", undo],
  1: ["Today", () => go("/#today")],
  2: ["Week", () => go("/#week")],
  3: ["Todos", () => go("/#todos")],
  4: ["Notes", () => go("/#notes")],
  5: ["Upcoming", () => go("/#review")],
  m: ["Month", () => go("/#month")],
  ",": ["Settings", () => go("/#settings")],
};

export function onKey(event) {
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  const chord = event.ctrlKey || event.metaKey || event.altKey;
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || chord || state.question || !state.session || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  // A key that is held or bounces must not answer one ring after another.
  if ("dsu".includes(event.key) && isKeyEcho(event)) return;
  KEYS[event.key][1]();
}
