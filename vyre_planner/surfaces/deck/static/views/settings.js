// The planner's settings. Each is saved as it is changed, and the planner says what it refuses.

import { act } from "../app/actions.js";
import { KEYS } from "../app/keys.js";
import { state } from "../app/state.js";
import { failures, gate } from "./attention.js";
import { button, field, section } from "./controls.js";
import { devices, thisDevice } from "./devices.js";
import { h } from "./dom.js";

const SETTINGS = {
  timezone: ["Time zone", { list: "zones" }],
  quiet: ["Quiet hours", { placeholder: "None" }, "Such as 22:00-07:00. Alarms still ring."],
  escalate_after: ["Ring again after", { type: "number" }, "Minutes, if no one answers"],
  escalate_max: ["Ring again at most", { type: "number" }, "Times"],
  event_lead: ["Ring before an event", { type: "number" }, "Minutes"],
  stale_after: ["Count a ring as missed after", { type: "number" }, "Minutes"],
  todo_wall: ["Ring todos with no time at", { placeholder: "Never" }, "Such as 09:00"],
};

const save = (change) => act("planner.settings", change, "Saved.");

function setting([name, [label, props, hint]]) {
  const stored = state.settings[name] ?? "";
  const onchange = ({ target: { type, value } }) =>
    save({ [name]: value.trim() ? (type === "number" ? Number(value) : value) : null });
  // Keyed by the stored value, so that it shows what the planner made of what was typed.
  return field(label, h("input", { key: `=${stored}`, value: stored, onchange, ...props }), hint);
}

function ringingSettings() {
  const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
  const planners = Intl.DateTimeFormat("en", { timeZone: state.settings.timezone });
  const away = planners.resolvedOptions().timeZone !== timezone;
  const zones = Intl.supportedValuesOf("timeZone").map((value) => h("option", { value }));
  return h(
    "div.card",
    h("div.fields", Object.entries(SETTINGS).map(setting)),
    h("datalist", { id: "zones" }, zones),
    away && h("div.buttons", button(`Use this device's zone, ${timezone}`, () => save({ timezone }))),
  );
}

function shortcuts() {
  const line = ([key, [does]]) => [h("dt", h("kbd", key)), h("dd", does)];
  return h("dl.card", Object.entries(KEYS).map(line));
}

export function settingsView(data) {
  return h(
    "div.ruled",
    gate(),
    data.failed && failures(data.failed),
    thisDevice(data),
    section("Ringing", ringingSettings()),
    devices(data),
    h("div.with-keyboard", section("Keys", shortcuts())),
  );
}
