// Notes as cards: the pinned first, then the newest.

import { markdown } from "../text/markdown.js";
import { showMore } from "./controls.js";
import { h } from "./dom.js";
import { editButton, editorAt } from "./editor.js";
import { traits } from "./row.js";
import { welcome } from "./welcome.js";

const ADVICE = "Write one above. After its title, Shift+Enter starts the text, in markdown.";
const EXAMPLES = [["note", "the door code is 4711"]];

// The page is drawn each second while a timer runs, and a note may be long.
const bodies = new WeakMap();

function bodyOf(note) {
  if (!bodies.has(note)) bodies.set(note, note.body && markdown(note.body));
  return bodies.get(note);
}

export function noteCard(note) {
  const place = `note ${note.id}`;
  const card = h(
    "article.card",
    h("h3", editButton(place, note)),
    bodyOf(note),
    h("div.details", traits(note)),
  );
  return h("div", { key: note.id }, editorAt(place) ?? card);
}

export function notesView({ items, more }) {
  if (!items.length) return welcome("No notes", ADVICE, EXAMPLES);
  const notes = items.toSorted((a, b) => b.pinned - a.pinned || b.created - a.created);
  return [h("div.cards", notes.map(noteCard)), more && showMore()];
}
