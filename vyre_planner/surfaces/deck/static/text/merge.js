// Two edits of one text, made at the same time.

/** The run of `base`'s lines that an edit replaced, and what it put there. */
function editOf(base, edited) {
  const most = Math.min(base.length, edited.length);
  let head = 0;
  let tail = 0;
  while (head < most && base[head] === edited[head]) head++;
  while (head + tail < most && base.at(-1 - tail) === edited.at(-1 - tail)) tail++;
  return { from: head, to: base.length - tail, lines: edited.slice(head, edited.length - tail) };
}

/** The text with both edits, or null if they changed the same lines. */
export function merged(baseText, ...editedTexts) {
  const base = baseText ? baseText.split("\n") : [];
  const edits = editedTexts.map((text) => editOf(base, text.split("\n")));
  const [first, second] = edits.sort((a, b) => a.from - b.from || a.to - b.to);
  if (first.to > second.from) return null;
  const between = base.slice(first.to, second.from);
  return [
    ...base.slice(0, first.from),
    ...first.lines,
    ...between,
    ...second.lines,
    ...base.slice(second.to),
  ].join("\n");
}
