// Notes as cards: the pinned first, then the newest.

import { update } from "../app/state.js";
import { markdown } from "../text/markdown.js";
import { button, showMore } from "./controls.js";
import { h } from "./dom.js";
import { editButton, editorAt } from "./editor.js";
import { traits } from "./row.js";
import { welcome } from "./welcome.js";

const ADVICE = "Write one above. The first line is its title, and the rest its text, in markdown.";
const EXAMPLES = [["note", "the door code is 4711"]];

// The page is drawn each second while a timer runs, and a note may be long.
const bodies = new WeakMap();

const unfolded = new Set();

const isLong = ({ body }) => body?.length > 500 || body?.split("\n").length > 10;

function bodyOf(note) {
  if (!bodies.has(note)) bodies.set(note, note.body && markdown(note.body));
  return bodies.get(note);
}

export function noteCard(note) {
  const place = `note ${note.id}`;
  const isOpen = unfolded.has(note.id);
  const turn = () => (unfolded[isOpen ? "delete" : "add"](note.id), update());
  const card = h(
    "article.card",
    { key: "card", class: { folded: isLong(note) && !isOpen } },
    h("h3", editButton(place, note)),
    bodyOf(note),
    isLong(note) && button(isOpen ? "Show less" : "Read all", turn, ".link"),
    h("div.details", traits(note)),
  );
  return h("div", { key: note.id }, editorAt(place) ?? card);
}

export function notesView({ items, more }) {
  if (!items.length) return welcome("No notes", ADVICE, EXAMPLES);
  const notes = items.toSorted((a, b) => b.pinned - a.pinned || b.created - a.created);
  return [h("div.cards", notes.map(noteCard)), more && showMore()];
}
