// Markdown to elements. Text only ever becomes text nodes, so there is nothing to sanitize:
// HTML shows as typed, an image is a link, and a link goes only to the web or to mail.

import { h } from "../views/dom.js";

const MAX_DEPTH = 4;
const FENCE = /^\s*```/;
const HEADING = /^(#{1,6})\s+(.*)/;
const RULE = /^(?:-{3,}|\*{3,}|_{3,})\s*$/;
const QUOTE = /^> ?/;
const ITEM = /^(\s*)(?:[-*+]|(\d{1,9})[.)])\s+(?:\[([ xX])\]\s+)?/;

// No span may hold its own opening mark, which keeps the time linear in the text.
const SPAN = new RegExp(
  [
    /\\(?<escaped>[\\`*_~[\]#>-])/,
    /`(?<code>[^`]+)`/,
    /!?\[(?<label>[^[\]]+)\]\((?<target>(?:[^()\s]|\([^()\s]*\))+)\)/,
    /(?<bare>https?:\/\/[^\s<>]*[^\s<>.,;:!?)])/,
    /\*\*(?<strong>[^*]+)\*\*/,
    /~~(?<del>[^~]+)~~/,
    /\*(?<em>[^*\s][^*]*)\*/,
    /\b_(?<under>[^_]+)_\b/,
  ].map((part) => part.source).join("|"),
  "g",
);

/** A link, or null if the address is of any other scheme. */
export function safeLink(target, ...label) {
  if (!/^(https?:\/\/|mailto:)/i.test(target ?? "")) return null;
  return h("a", { href: target, target: "_blank", rel: "noopener noreferrer" }, label);
}

function span({ 0: typed, groups }) {
  const { escaped, code, label, target, bare, strong, del, em, under } = groups;
  if (code) return h("code", code);
  if (label || bare) return safeLink(target ?? bare, label ?? bare) ?? typed;
  return escaped ?? h(strong ? "strong" : del ? "del" : "em", spans(strong ?? del ?? em ?? under));
}

function spans(text) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(SPAN)) {
    parts.push(text.slice(end, match.index), span(match));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

function listItem(line) {
  const [mark, indent, number, box] = line.match(ITEM);
  const tick = box && h("input", { type: "checkbox", disabled: true, checked: box !== " ", "aria-label": "Done" });
  const look = { nested: indent.length > 1, numbered: number, ticked: box };
  return h("li", { class: look, value: number }, tick, spans(line.slice(mark.length)));
}

function blocks(lines, depth) {
  const made = [];
  let at = 0;
  const takeWhile = (fits) => {
    const first = at;
    while (at < lines.length && fits(lines[at])) at++;
    return lines.slice(first, at);
  };
  const quoted = (line) => depth < MAX_DEPTH && QUOTE.test(line);
  const plain = (line) =>
    line.trim() && !quoted(line) && ![FENCE, HEADING, RULE, ITEM].some((mark) => mark.test(line));

  while (at < lines.length) {
    const line = lines[at];
    if (plain(line)) made.push(h("p", spans(takeWhile(plain).join("\n"))));
    else if (ITEM.test(line)) made.push(h("ul", takeWhile((l) => ITEM.test(l)).map(listItem)));
    else if (quoted(line)) {
      const inner = takeWhile(quoted).map((l) => l.replace(QUOTE, ""));
      made.push(h("blockquote", blocks(inner, depth + 1)));
    } else {
      at++;
      if (HEADING.test(line)) made.push(h("h4", spans(line.match(HEADING)[2])));
      else if (RULE.test(line)) made.push(h("hr"));
      else if (FENCE.test(line)) {
        made.push(h("pre", takeWhile((l) => !FENCE.test(l)).join("\n")));
        at++;
      }
    }
  }
  return made;
}

export function markdown(text) {
  return h("div.markdown", blocks(text.replace(/^\ufeff/, "").split(/\r\n?|\n/), 0));
}
