// The planner's inner names, as a person is shown them.

import { state } from "../app/state.js";

export const SETTING_NAMES = {
  timezone: "Time zone",
  quiet: "Quiet hours",
  escalate_after: "Ring again after",
  escalate_max: "Ring again at most",
  event_lead: "Ring before an event",
  stale_after: "Count a ring as missed after",
  todo_wall: "Ring todos with no time at",
  clock: "Clock",
  week_start: "Weeks start on",
  date_order: "Date order",
  trusted_agents: "Trusted agents",
};

const FIELD_NAMES = {
  ...SETTING_NAMES,
  at: "When",
  end: "Ends",
  body: "Notes",
  wall: "The time",
  duration_ms: "The length",
  extend_ms: "The extra time",
  in_ms: "When",
  hidden_until: "Hide until",
  escalate_to: "Pass on to",
  url: "Link",
};

const CALLERS = {
  cli: "the command line",
  deck: "the Deck",
  "person:owner": "the owner",
  local: "this machine",
  mcp: "the assistant",
  "module:notify": "delivery",
  "module:planner": "the planner",
  "module:ical": "a calendar",
  "module:dav": "a synced app",
};

// A tool such as planner.list, outside quotes. A sentence that names one is advice for a program.
const TOOL = /\b(?:planner|notify|ical|push|dav|people|tokens|gate|records)\.[a-z]+/;
const QUOTED = /("[^"]*")/;

/** "max_attempts" as "Max attempts". */
export function fieldName(name) {
  return FIELD_NAMES[name] ?? name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/** A caller or a person. Whoever is signed in here is "you". */
export function callerName(caller) {
  const [, person] = caller?.match(/^(?:person:)?([^:]+)$/) ?? [];
  if (person?.toLowerCase() === (state.session?.person ?? "owner").toLowerCase()) return "you";
  return CALLERS[caller] ?? CALLERS[`person:${person}`] ?? caller?.replace(/^(\w+:)+/, "");
}

/** A refusal from the box, with our labels for its field names. What it quotes stays as it is. */
export function plainly(message) {
  const sentences = message.match(/(?:"[^"]*"|[^."]|\.(?! |$)|")+\.? ?/g) ?? [message];
  const forPeople = sentences.filter((sentence, index) =>
    !index || !TOOL.test(sentence.replace(/"[^"]*"/g, ""))
  );
  const label = (name) => FIELD_NAMES[name] ?? name;
  const worded = (
    part,
    index,
  ) => (index % 2 ? part : part.replace(/\b[a-z]+(?:_[a-z]+)+\b/g, label));
  const text = forPeople.join("").trim().split(QUOTED).map(worded).join("");
  return text.replace(/^[a-z]+\b(?![.:])/, fieldName);
}
