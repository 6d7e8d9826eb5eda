// This device's sound and push, and the other devices that are signed in.

import { act, attempt } from "../app/actions.js";
import { now } from "../app/clock.js";
import { turnPushOff, turnPushOn } from "../app/push.js";
import { signOut } from "../app/session.js";
import { chime, sound } from "../app/sound.js";
import { state } from "../app/state.js";
import { post } from "../box/api.js";
import { momentText, timeText } from "../text/times.js";
import { button, quiet, section, toggle } from "./controls.js";
import { h } from "./dom.js";

const NO_PUSH = {
  insecure: "Push needs HTTPS. Serve the planner behind HTTPS, and give it that address with --url.",
  unsupported: "This browser has no push. On an iPhone, add the page to the Home Screen first.",
  blocked: "Notifications are blocked. Allow them in the browser's settings for this site.",
};

let grant = null;

function pushControls({ push, notify }) {
  if (!push) return quiet("Push is not available: the planner's delivery module is not running.");
  if (state.push in NO_PUSH) return quiet(NO_PUSH[state.push]);
  const on = state.push === "on";
  const label = (planner_label) => act("push.settings", { planner_label });
  const enable = () => act("notify.settings", { enabled: true });
  return [
    toggle("Push rings to this device, with the page closed too", on, (wanted) =>
      attempt(wanted ? turnPushOn : turnPushOff),
    ),
    toggle("Show titles in pushes, on every device", push.planner_label, label),
    on && !notify.enabled && quiet("Delivery is off. ", button("Turn it on", enable, ".link")),
  ];
}

export function thisDevice(data) {
  const setSound = (on) => ((sound.wanted = on), chime());
  const sounding = toggle("Play a sound when something rings", sound.wanted, setSound);
  return section("This device", h("div.card", sounding, pushControls(data)));
}

function device({ id, created }) {
  const mine = id === state.session.id;
  const leave = () => attempt(() => turnPushOff().then(signOut));
  const revoke = () => act("tokens.revoke", { id }, "That device is signed out.");
  return h(
    "li.row",
    { key: id },
    h(
      "div.words",
      mine ? "This device" : "Another device",
      h("div.details", h("span", "signed in"), h("span", momentText(created))),
    ),
    button("Sign out", mine ? leave : revoke),
  );
}

function invitation() {
  const ask = () => attempt(async () => (grant = await post("/deck/sign-in-codes")));
  const live = grant?.expires_at > now();
  return [
    live && h("p", `Open ${new URL(grant.url).origin} on it, and type `, h("code.code", grant.code)),
    live && quiet(`It works once, until ${timeText(grant.expires_at)}.`),
    h("div.buttons", button("Sign in another device", ask)),
  ];
}

export function devices({ tokens }) {
  const decks = tokens.tokens.filter((token) => token.caller === "deck");
  return section("Signed in", h("div.card", h("ul", decks.map(device)), invitation()));
}
