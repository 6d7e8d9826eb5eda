// The one input box. As you type, it shows what the planner's parser understood.

import { add, discard } from "../app/changes.js";
import { readDraft, writeDraft } from "../app/drafts.js";
import { state, update } from "../app/state.js";
import { understand } from "../box/reading.js";
import { laterText, whenText } from "../text/items.js";
import { plainly } from "../text/names.js";
import { KINDS } from "../text/words.js";
import { button, form } from "./controls.js";
import { built, h } from "./dom.js";
import { icon } from "./icons.js";
import { traits } from "./row.js";

const PROMPTS = { todos: "Add a todo", notes: "Write a note" };

const byTouch = matchMedia("(pointer: coarse)");

// `chosen` is the kind that a press asked for, and `view` the one in which the words were read.
let draft = { text: readDraft("words") ?? "" };
let lastAdded = null;

// Made once, so that half-typed words survive a visit to another view.
const box = built(
  h("textarea", {
    id: "words",
    rows: 1,
    holds: draft.text,
    "aria-label": "Add anything, in your own words",
    "aria-describedby": "preview",
    oninput: () => revise(box.value, box.value ? draft.chosen : undefined),
    onkeydown,
  }),
);

export function type(text, chosen) {
  box.value = text;
  box.focus();
  revise(text, chosen);
}

function wordsOf({ text, chosen }) {
  if (state.view === "notes" && chosen !== "todo") return { typed: text, kind: "note" };
  return { typed: text, hint: chosen ?? (state.view === "todos" ? "todo" : undefined) };
}

async function revise(text, chosen) {
  // The last preview stays until the next is here, so that it does not flicker.
  const mine = (draft = { text, chosen, view: state.view, meaning: text.trim() ? draft.meaning : null });
  writeDraft("words", text);
  update();
  if (!text.trim()) return;
  try {
    Object.assign(mine, { meaning: await understand(wordsOf(mine)), isRead: true });
  } catch (error) {
    Object.assign(mine, { meaning: null, error });
  }
  update();
}

async function submit() {
  const mine = draft;
  if (!mine.text.trim() || (mine.isRead && mine.meaning.ambiguous)) return;
  // Emptied at once, so that the next words are not typed onto the end of these.
  box.value = "";
  draft = { text: "" };
  try {
    lastAdded = await add(wordsOf(mine));
    writeDraft("words", box.value);
  } catch (error) {
    type(mine.text + box.value, mine.chosen);
    throw error;
  }
}

function takeBack(change) {
  discard(change);
  type([change.add.typed, box.value].filter(Boolean).join("\n"));
}

function preview({ meaning, error, text }) {
  if (error?.passing) return h("span", "This will be added when the planner is back, as of now.");
  if (error || meaning?.ambiguous) return h("span.problem", plainly(error?.message ?? meaning.reason));
  if (!meaning) return null;
  const kind = meaning.kind === "reminder" && !meaning.at ? "todo" : meaning.kind;
  const later = laterText(meaning);
  const other = { note: "todo", todo: "note" }[meaning.hint];
  const hasText = text.includes("\n");
  return [
    h(`span.kind.${kind}`, icon(kind), KINDS[kind]),
    meaning.title !== KINDS[kind] && h("strong", meaning.title),
    whenText(meaning).map((part) => h("span", part)),
    traits(meaning),
    later && h("span", `then ${later}`),
    other && button(`Make it a ${other}`, () => type(text, other), ".link"),
    kind === "note" && !hasText && button("Add text", () => type(`${text}\n`, draft.chosen), ".link"),
  ];
}

// A phone has no Shift+Enter, so there a note's lines end with Enter and the button adds it.
const entersLines = () => byTouch.matches && (state.view === "notes" || box.value.includes("\n"));

function onkeydown(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || entersLines()) return;
  event.preventDefault();
  submit();
}

/** Adds that the planner does not have, and anything that it refused. */
function outbox() {
  const line = (change) => {
    const { key, title, refusal, tried } = change;
    const waits = tried ? "sent, and waits for the planner's answer" : "waits to be sent";
    const status = refusal ? h("span.problem", `Not saved. ${plainly(refusal)}`) : h("span", waits);
    // One that the planner may have cannot be taken back: its edit would be a second item.
    const canTakeBack = refusal || !(state.online || tried);
    const canEdit = change.add && !change.add.parent && !box.value && canTakeBack;
    return h(
      "li.row",
      { key },
      h("div.words", title, h("div.details", status)),
      canEdit && button("Edit", () => takeBack(change), ".plain"),
      canTakeBack && button("Discard", () => discard(change), ".plain"),
    );
  };
  const shown = state.changes.filter((change) => change.refusal || change.add);
  return shown.length > 0 && h("ul.outbox", { "aria-label": "Not saved yet" }, shown.map(line));
}

export function composer() {
  const refused = state.changes.find(({ key, refusal }) => key === lastAdded && refusal);
  if (refused && !box.value && refused.add && state.online) {
    lastAdded = null;
    draft = { text: (box.value = refused.add.typed), view: state.view, error: { message: refused.refusal } };
    writeDraft("words", draft.text);
    discard(refused);
  }
  if (draft.text && (draft.view !== state.view || (draft.error?.passing && state.online && !draft.wasOnline))) {
    revise(draft.text, draft.chosen);
  }
  draft.wasOnline = state.online;
  box.placeholder = PROMPTS[state.view] ?? "Remind me to…";
  box.enterKeyHint = entersLines() ? "enter" : "done";
  return [
    form(
      ".composer",
      {},
      submit,
      box,
      h("button.round.primary", { "aria-label": "Add", disabled: !draft.text.trim() }, icon("add")),
      h("div.preview", { id: "preview", "aria-live": "polite" }, preview(draft)),
    ),
    outbox(),
  ];
}
