// What waits for the person: acts that the Gate holds, and deliveries that failed.

import { act, attempt } from "../app/actions.js";
import { writeDraft } from "../app/drafts.js";
import { state } from "../app/state.js";
import { say } from "../app/toast.js";
import { call } from "../box/api.js";
import { callerName, fieldName } from "../text/names.js";
import { momentText } from "../text/times.js";
import { counted } from "../text/words.js";
import { button, form, keptInput, quiet, section, showMore, viewLink } from "./controls.js";
import { h } from "./dom.js";

const INSTANTS = ["start", "end", "at"];
const ACTS = { "ical.calendar.create": "Send an invitation", "notify.fallback": "Send a message by the fallback channel" };
// Ids, which say nothing to a person.
const IDS = ["delivery", "item"];
const audits = new Map();

export function attentionNotice() {
  const { held, failed, stalled, unreachable } = state.attention;
  const news = [
    held.length && `${counted(held.length, "act waits", "acts wait")} for your approval.`,
    failed && `${counted(failed, "delivery", "deliveries")} failed.`,
    stalled && "Delivery has stalled.",
    unreachable && "Your rings reach no phone.",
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
  // All of the input but its ids is shown, since all of it is what gets approved.
  const given = Object.entries(input).filter(([name, value]) => value != null && !IDS.includes(name));
  const what = ACTS[tool] ?? fieldName(tool.replaceAll(".", " "));
  return h(
    "article.card",
    { key: id },
    h("h3", why || what),
    h("div.details", why && h("span", what), h("span", `asked by ${callerName(caller)}`)),
    h("dl", given.map(([name, value]) => [h("dt", name === "at" ? "When" : fieldName(name)), h("dd", valueText(value, name))])),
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
      h("div.details", h("strong", event), h("span", momentText(at)), h("span", callerName(actor))),
      valueText(detail),
    );
  return h("ol.audit", rows.map(line));
}

function sendAgain(delivery, note) {
  return attempt(async () => {
    const { warning } = await call("notify.redrive", { delivery, note });
    writeDraft(`fix ${delivery}`, null);
    say(warning ?? "Queued again.");
  });
}

function failure(delivery, channels) {
  const { id, key, title, firings, error, attempts } = delivery;
  const channel = channels?.channels.find(({ name }) => name === delivery.channel);
  const to = delivery.channel?.startsWith("push-") ? (channel?.device ?? "a browser") : (delivery.channel ?? "no one");
  const isOver = !title || firings.some((firing) => firing.key === key && firing.state !== "ringing");
  const dismiss = button("Dismiss", () => act("notify.dismiss", { delivery: id }, "Dismissed."), ".plain");
  const ontoggle = ({ target }) => target.open && attempt(() => readAudit(delivery));
  const redrive = ({ elements }) => sendAgain(id, elements.note.value);
  const note = { name: "note", required: true, placeholder: "What was fixed?", "aria-label": "Note" };
  return h(
    "article.card",
    { key: id },
    h("h3", title ?? "An item that is gone"),
    h("div.details", h("span", `to ${to}`), h("span", counted(attempts, "attempt"))),
    h("p.problem", error),
    h("details", { ontoggle }, h("summary", "Audit"), audits.has(id) && audit(audits.get(id))),
    isOver
      ? h("div.buttons", quiet("This ring is over, so there is nothing to send again."), dismiss)
      : form(".buttons", {}, redrive, keptInput(`fix ${id}`, note), h("button", "Send again"), dismiss),
  );
}

export function failures({ deliveries, truncated }, channels) {
  const { stalled } = state.attention;
  if (!deliveries.length && !stalled) return null;
  return section(
    "Failed deliveries",
    stalled && quiet("Delivery has stalled. “planner status” says what is waiting."),
    deliveries.toReversed().map((delivery) => failure(delivery, channels)),
    truncated && showMore(),
  );
}
