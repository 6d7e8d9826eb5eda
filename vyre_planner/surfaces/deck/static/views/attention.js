// What waits for the person: acts that the Gate holds, and deliveries that failed.

import { act, attempt } from "../app/actions.js";
import { state } from "../app/state.js";
import { call } from "../box/api.js";
import { momentText } from "../text/times.js";
import { counted } from "../text/words.js";
import { button, form, quiet, section, showMore, viewLink } from "./controls.js";
import { h } from "./dom.js";

const INSTANTS = ["start", "end", "at"];
const audits = new Map();

export function attentionNotice() {
  const { held, failed, stalled } = state.attention;
  const news = [
    held.length && `${counted(held.length, "act waits", "acts wait")} for your approval.`,
    failed && `${counted(failed, "delivery", "deliveries")} failed.`,
    stalled && "Delivery has stalled.",
  ].filter(Boolean);
  if (!news.length || state.view === "settings") return null;
  return h("div.notice", h("span", news.join(" ")), viewLink("settings", {}, "Review"));
}

function valueText(value, name) {
  if (INSTANTS.includes(name) && typeof value === "number") return momentText(value);
  if (Array.isArray(value)) return value.map(valueText).join(", ");
  return value && typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

function heldAct({ id, tool, input, caller, why }) {
  // All of the input is shown, since all of it is what gets approved.
  const given = Object.entries(input).filter(([, value]) => value != null);
  return h(
    "article.card",
    { key: id },
    h("h3", why || tool),
    h("div.details", h("span", tool), h("span", `asked by ${caller}`)),
    h("dl", given.map(([name, value]) => [h("dt", name), h("dd", valueText(value, name))])),
    h(
      "div.buttons",
      button("Approve", () => act("gate.approve", { id }, "Approved."), ".primary"),
      button("Reject", () => act("gate.reject", { id }, "Rejected.")),
    ),
  );
}

export function gate() {
  const { held } = state.attention;
  return held.length > 0 && section("Held at the Gate", held.map(heldAct));
}

async function readAudit({ id, item, key }) {
  const rows = [];
  for (let after, page; (page = (await call("notify.audit", { item, after })).rows).length; ) {
    rows.push(...page.filter((row) => row.key === key));
    after = page.at(-1).id;
  }
  audits.set(id, rows);
}

function audit(rows) {
  const line = ({ at, event, actor, detail }) =>
    h(
      "li",
      h("div.details", h("strong", event), h("span", momentText(at)), h("span", actor)),
      valueText(detail),
    );
  return h("ol.audit", rows.map(line));
}

function failure(delivery) {
  const { id, title, channel, error, attempts } = delivery;
  const ontoggle = ({ target }) => target.open && attempt(() => readAudit(delivery));
  const redrive = ({ elements }) =>
    act("notify.redrive", { delivery: id, note: elements.note.value }, "Queued again.");
  const note = { name: "note", required: true, placeholder: "What was fixed?", "aria-label": "Note" };
  return h(
    "article.card",
    { key: id },
    h("h3", title ?? "An item that is gone"),
    h("div.details", h("span", `to ${channel}`), h("span", counted(attempts, "attempt"))),
    h("p.problem", error),
    h("details", { ontoggle }, h("summary", "Audit"), audits.has(id) && audit(audits.get(id))),
    form(".buttons", {}, redrive, h("input", note), h("button", "Send again")),
  );
}

export function failures({ deliveries, truncated }) {
  const { stalled } = state.attention;
  if (!deliveries.length && !stalled) return null;
  return section(
    "Failed deliveries",
    stalled && quiet("Delivery has stalled. “planner status” says what is waiting."),
    deliveries.toReversed().map(failure),
    truncated && showMore(),
  );
}
