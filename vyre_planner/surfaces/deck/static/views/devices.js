// This device's sound and push, and the other devices that are signed in.

import { act, attempt } from "../app/actions.js";
import { now } from "../app/clock.js";
import { invite } from "../app/invitation.js";
import { turnPushOff, turnPushOn } from "../app/push.js";
import { ask } from "../app/question.js";
import { signOut } from "../app/session.js";
import { chime, sound } from "../app/sound.js";
import { state } from "../app/state.js";
import { momentText, timeText } from "../text/times.js";
import { button, qrCode, quiet, section, toggle } from "./controls.js";
import { h } from "./dom.js";

const NO_PUSH = {
  insecure: "Push needs HTTPS. Serve the planner behind HTTPS, and give it that address with --url.",
  unsupported: "This browser has no push. On an iPhone, add the page to the Home Screen first.",
  blocked: "Notifications are blocked. Allow them in the browser's settings for this site.",
};

function pushControls({ push, notify, channels }) {
  if (!push) return quiet("Push is not available: the planner's delivery module is not running.");
  if (state.push in NO_PUSH) return quiet(NO_PUSH[state.push]);
  // The browser keeps its subscription when the planner's channel for it is removed.
  const on = state.push === "on" && Boolean(channels?.channels.some(({ name }) => name === state.pushChannel));
  const label = (planner_label) => act("push.settings", { planner_label });
  const enable = () => act("notify.settings", { enabled: true });
  return [
    toggle("Push rings to this device, with the page closed too", on, (wanted) =>
      attempt(wanted ? turnPushOn : turnPushOff),
    ),
    toggle("Show titles in pushes, on every device", push.planner_label, label),
    on && notify?.enabled === false && quiet("Delivery is off. ", button("Turn it on", enable, ".link")),
  ];
}

export function thisDevice(data) {
  const setSound = (on) => ((sound.wanted = on), chime());
  const sounding = toggle("Play a sound when something rings", sound.wanted, setSound);
  return section("This device", h("div.card", sounding, pushControls(data)));
}

function device({ id, created, name }) {
  const mine = id === state.session.id;
  const leave = () => attempt(() => turnPushOff().then(signOut));
  const revoke = () => act("tokens.revoke", { id }, "That device is signed out.");
  const confirm = async () => {
    const unsent = mine && state.waiting.length + state.changes.length > 0 ? " What it has not sent is lost." : "";
    const detail = `It stops ringing, and needs a new code to sign in again.${unsent}`;
    if (await ask(`Sign ${mine ? "this device" : (name ?? "that device")} out?`, { yes: "Sign out" }, detail)) await (mine ? leave : revoke)();
  };
  return h(
    "li.row",
    { key: id },
    h(
      "div.words",
      mine ? "This device" : "Another device",
      h("div.details", name && h("span", name), h("span", `signed in ${momentText(created)}`)),
    ),
    button("Sign out", confirm),
  );
}

/** The code that was asked for `person`, or for one's own next device, while it works. */
export function invitation(person) {
  const grant = state.invitation;
  if (!grant || grant.person !== person) return null;
  if (grant.over || grant.expires_at <= now()) return quiet("That code has been used, or is out of date. A restart of the planner also ends it.");
  const code = h("code.code", grant.code);
  const works = quiet(`It works once, until ${timeText(grant.expires_at)}.`);
  if (!grant.address) {
    const only = "Only this machine can reach the planner. For other devices, serve it with --host or --url.";
    return h("div", h("p", "In another browser here, type ", code), works, quiet(only));
  }
  const how = h("p", "Scan this, or open ", h("code", grant.address), " and type ", code);
  return h("div.scan", qrCode(grant.qr, "The sign-in link, as a QR code"), h("div", how, works));
}

export function devices({ tokens }) {
  const { person } = state.session;
  const decks = tokens.tokens.filter((token) => token.caller === (person ? `person:${person}` : "deck"));
  const another = h("div.buttons", button("Sign in another device", () => attempt(() => invite())));
  return section("Signed in", h("div.card", h("ul", decks.map(device)), invitation(), another));
}
