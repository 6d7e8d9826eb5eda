// The settings. Each is saved as it is changed. One that is not saved goes back to what the planner
// has, and says why.

import { attempt } from "../app/actions.js";
import { KEYS } from "../app/keys.js";
import { state, update } from "../app/state.js";
import { say } from "../app/toast.js";
import { call } from "../box/api.js";
import { plainly, SETTING_NAMES } from "../text/names.js";
import { failures, gate } from "./attention.js";
import { calendars, phoneApps } from "./calendars.js";
import { button, datalist, field, section, select } from "./controls.js";
import { devices, thisDevice } from "./devices.js";
import { h } from "./dom.js";
import { files } from "./files.js";
import { people } from "./people.js";
import { phones } from "./phones.js";

const NUMBER = { inputmode: "numeric" };
const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

// Each has a field's props or a select's `options`, and a hint.
const RINGING = {
  timezone: [{ list: "zones" }],
  quiet: [{ placeholder: "None" }, "Such as 22:00-07:00. Alarms still ring."],
  escalate_after: [NUMBER, "Minutes, if no one answers"],
  escalate_max: [NUMBER, "Times"],
  event_lead: [NUMBER, "Minutes"],
  stale_after: [NUMBER, "Minutes"],
  todo_wall: [{ placeholder: "Never" }, "Such as 09:00"],
};
const DATES = {
  clock: [{ options: [["", "As this device has it"], ["12", "12 hours"], ["24", "24 hours"]] }],
  week_start: [{ options: WEEKDAYS.map((day) => [day.toLowerCase(), day]) }],
  date_order: [{ options: [["", "Ask me to spell it out"], ["dmy", "3 April"], ["mdy", "March 4"]] }, "What 3/4 means"],
};
const AGENTS = {
  trusted_agents: [{ placeholder: "None" }, "Names, with commas; the assistant is mcp. They may change and finish your items."],
};

// By setting: what is in its field and not yet saved, and why its last change was not.
const typed = new Map();
const refusals = new Map();

function valueOf(name, text) {
  if (name === "trusted_agents") return text.split(",").map((agent) => agent.trim()).filter(Boolean);
  return /^\s*-?\d+\s*$/.test(text) && name !== "todo_wall" ? Number(text) : text.trim() || null;
}

function save(name, text) {
  typed.set(name, text);
  refusals.delete(name);
  return attempt(async () => {
    try {
      update({ settings: await call("planner.settings", { [name]: valueOf(name, text) }) });
      say(`Saved: ${SETTING_NAMES[name]}`);
    } catch (error) {
      refusals.set(name, `“${text}” was not saved. ${plainly(error.message)}`);
      throw error;
    } finally {
      if (typed.get(name) === text) typed.delete(name);
    }
  });
}

function setting([name, [{ options, ...props }, hint]]) {
  const holds = typed.get(name) ?? [state.settings[name] ?? ""].flat().join(", ");
  const oninput = ({ target }) => typed.set(name, target.value);
  const onchange = ({ target }) => save(name, target.value);
  const events = { oninput, onchange, "aria-invalid": refusals.has(name) && "true" };
  const control = options ? select(events, options, holds) : h("input", { ...props, ...events, holds });
  return h("div", { key: name }, field(SETTING_NAMES[name], control, hint), h("small.problem", refusals.get(name)));
}

/** A member is answered with only the settings that are theirs to change. */
function card(title, settings, ...children) {
  const own = Object.entries(settings).filter(([name]) => name in state.settings);
  return own.length > 0 && section(title, h("div.card", h("div.fields", own.map(setting)), children));
}

function zones() {
  const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
  const planners = Intl.DateTimeFormat("en", { timeZone: state.settings.timezone });
  const away = planners.resolvedOptions().timeZone !== timezone;
  return [
    datalist("zones", Intl.supportedValuesOf("timeZone")),
    away && h("div.buttons", button(`Use this device's zone, ${timezone}`, () => save("timezone", timezone))),
  ];
}

function shortcuts() {
  const line = ([key, [does]]) => [h("dt", h("kbd", key)), h("dd", does)];
  return h("dl.card", Object.entries(KEYS).map(line));
}

export function settingsView(data) {
  return h(
    "div.ruled",
    gate(),
    data.failed && failures(data.failed, data.channels),
    thisDevice(data),
    card("Ringing", RINGING, zones()),
    card("Dates", DATES),
    phones(data),
    devices(data),
    people(),
    calendars(data),
    phoneApps(data),
    files(),
    !state.session.person && card("Agents", AGENTS),
    h("div.with-keyboard", section("Keys", shortcuts())),
  );
}
