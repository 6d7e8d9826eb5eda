// What typed words mean. The preview and the add both ask here, so that they agree.

import { call } from "./api.js";

/** The first line is the words to read. Any further lines are the item's body, as typed. */
export function partsOf(typed) {
  const [text, ...lines] = typed.trim().split("\n");
  return { text, body: lines.join("\n").trim() || undefined };
}

/**
 * `kind` is what the words must become, and `hint` what they become if they name no kind.
 * The answer is the parser's, and its `hint` is the kind to give `planner.add`.
 */
export async function understand({ typed, kind, hint }, now) {
  const { text } = partsOf(typed);
  const parse = (kind) => call("planner.parse", { text, kind, now });
  const named = !kind && (await parse());
  if (named) return named;
  const wanted = kind ?? hint;
  const read = await parse(wanted ?? "reminder");
  if (wanted === "note" && read?.kind !== "note") {
    return { kind: "note", title: text, hint: "note", asTyped: true };
  }
  if (read && (wanted || read.at || read.ambiguous)) return { ...read, hint: wanted };
  return { kind: wanted ?? "note", title: text, hint: wanted ?? "note" };
}
