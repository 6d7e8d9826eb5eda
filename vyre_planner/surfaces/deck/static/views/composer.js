// The one input box. As you type, it shows what the planner's parser understood.

import { remove } from "../app/actions.js";
import { state, update } from "../app/state.js";
import { refreshView } from "../app/sync.js";
import { say } from "../app/toast.js";
import { call } from "../box/api.js";
import { dayText, fromNowText, lengthText, momentText, timeText } from "../text/times.js";
import { KINDS } from "../text/words.js";
import { button, form } from "./controls.js";
import { built, h } from "./dom.js";
import { icon } from "./icons.js";
import { traits } from "./row.js";

const PROMPTS = { todos: "Add a todo", notes: "Write a note" };
const VIEW_KINDS = { todos: "todo", notes: "note" };

let draft = blank();

function blank() {
  return { text: "", key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
}

// Made once, so that half-typed words survive a visit to another view.
const box = built(
  h("textarea", {
    id: "words",
    rows: 1,
    enterkeyhint: "done",
    "aria-label": "Add anything, in your own words",
    "aria-describedby": "preview",
    oninput: () => revise(box.value, box.value ? draft.kind : undefined),
    onkeydown,
  }),
);

export function type(text, kind) {
  box.value = text;
  box.focus();
  revise(text, kind);
}

async function revise(text, kind) {
  // The last preview stays until the next is here, so that it does not flicker.
  const mine = (draft = { ...blank(), text, kind, meaning: text.trim() ? draft.meaning : null });
  update();
  if (!text.trim()) return;
  try {
    mine.meaning = await understand(text, kind);
  } catch (error) {
    mine.error = error;
  }
  update();
}

/** The first line is the words to read. Any further lines are the item's body, as typed. */
function partsOf(typed) {
  const [text, ...lines] = typed.trim().split("\n");
  return { text, body: lines.join("\n").trim() || undefined };
}

/** `hint` in the answer is the kind to add it as, where the words name none themselves. */
async function understand(typed, chosen) {
  const { text } = partsOf(typed);
  const parse = (kind) => call("planner.parse", { text, kind });
  const named = await parse();
  if (named) return named;
  const hint = chosen ?? VIEW_KINDS[state.view];
  const hinted = await parse(hint ?? "reminder");
  if (hinted && (hint || hinted.at || hinted.ambiguous)) return { ...hinted, hint };
  return { kind: "note", title: text, hint: "note" };
}

async function add() {
  const mine = draft;
  if (!mine.text.trim() || mine.sending) return;
  mine.sending = true;
  try {
    const { hint } = await understand(mine.text, mine.kind);
    // The key makes a second Enter, after a reply that was lost, the same add.
    const input = { ...partsOf(mine.text), kind: hint, idempotency_key: mine.key };
    const item = await call("planner.add", input);
    if (draft === mine) revise((box.value = ""));
    const added = [`Added: ${item.title}`, whenText(item)[0], item.warning];
    say(added.filter(Boolean).join(" · "), () => remove(item));
    refreshView();
  } catch (error) {
    mine.error = error;
  }
  mine.sending = false;
  update();
}

function whenText({ at, end, due, date, duration_ms, kind, all_day }) {
  if (kind === "timer" && at) return [lengthText(duration_ms), `ends ${timeText(at)}`];
  const until = end ? ` – ${timeText(end)}` : "";
  if (at && !all_day) return [momentText(at) + until, fromNowText(at)];
  return due || date ? [dayText(due ?? date)] : [];
}

function preview({ meaning, error, text }) {
  if (error || meaning?.ambiguous) return h("span.problem", error?.message ?? meaning.reason);
  if (!meaning) return null;
  const kind = meaning.kind === "reminder" && !meaning.at ? "todo" : meaning.kind;
  const later = meaning.next?.slice(1).map(momentText).join(", ");
  const other = { note: "todo", todo: "note" }[meaning.hint];
  const change = () => type(text, other);
  return [
    h(`span.kind.${kind}`, icon(kind), KINDS[kind]),
    meaning.title !== KINDS[kind] && h("strong", meaning.title),
    whenText(meaning).map((part) => h("span", part)),
    traits(meaning),
    later && h("span", `then ${later}`),
    other && button(`Make it a ${other}`, change, ".link"),
  ];
}

function onkeydown(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  add();
}

export function composer() {
  box.placeholder = PROMPTS[state.view] ?? "Remind me to…";
  return form(
    ".composer",
    {},
    add,
    box,
    h("button.round.primary", { "aria-label": "Add", disabled: !draft.text.trim() }, icon("add")),
    h("div.preview", { id: "preview", "aria-live": "polite" }, preview(draft)),
  );
}
