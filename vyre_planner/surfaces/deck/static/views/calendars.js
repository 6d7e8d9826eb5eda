// Calendars that the planner reads, and passwords for the apps that sync with it over CalDAV.

import { act, attempt } from "../app/actions.js";
import { writeDraft } from "../app/drafts.js";
import { reachable } from "../app/invitation.js";
import { ask } from "../app/question.js";
import { say } from "../app/toast.js";
import { outside } from "../box/address.js";
import { call } from "../box/api.js";
import { plainly } from "../text/names.js";
import { momentText } from "../text/times.js";
import { counted } from "../text/words.js";
import { button, field, form, keptInput, quiet, section } from "./controls.js";
import { h } from "./dom.js";

const APPS = {
  iPhone:
    "Settings, Apps, Calendar, Calendar Accounts, Add Account, Other, Add CalDAV Account. The server is the address above.",
  Android:
    "In DAVx5, “Login with URL and user name”, with Tasks.org for todos. Or in Tasks.org: Settings, Add account, CalDAV.",
  Thunderbird: "New Calendar, On the Network. The location is the address above.",
};

// The password that was just made. The planner gives it only once.
let made = null;

function connect({ elements }) {
  const given = Object.fromEntries(
    ["name", "url", "username"].map((name) => [name, elements[name].value.trim() || undefined]),
  );
  return attempt(async () => {
    await call("ical.connect", { ...given, password: elements.password.value || undefined });
    for (const name of Object.keys(given)) writeDraft(`calendar ${name}`, null);
    elements.password.value = "";
    say(`Connected: ${given.name}`);
  });
}

function account({ name, events, synced_at, errors }) {
  const disconnect = async () => {
    const detail = "Its events leave the planner. The calendar itself is not changed.";
    if (await ask(`Disconnect “${name}”?`, { yes: "Disconnect" }, detail)) {
      await act("ical.disconnect", { name }, `Disconnected: ${name}`);
    }
  };
  return h(
    "li.row",
    { key: name },
    h(
      "div.words",
      name,
      h(
        "div.details",
        h("span", counted(events, "event")),
        h("span", synced_at ? `read ${momentText(synced_at)}` : "not read yet"),
      ),
      errors?.map((error) =>
        h("small.problem", plainly(error.message ?? error.error ?? String(error)))
      ),
    ),
    button("Disconnect", disconnect, ".plain.danger"),
  );
}

export function calendars({ accounts }) {
  if (!accounts) return null;
  const input = (name, props) => keptInput(`calendar ${name}`, { name, ...props });
  const fields = h(
    "div.fields",
    field("Calendar name", input("name", { required: true, placeholder: "Work" })),
    field(
      "Calendar address",
      input("url", { required: true, inputmode: "url" }),
      "An iCal link, or a CalDAV server",
    ),
    field("User name", input("username"), "Only if it asks for one"),
    field(
      "Password",
      h("input", { name: "password", type: "password", autocomplete: "new-password" }),
    ),
  );
  const connecting = form("", {}, connect, fields, h("div.buttons", h("button", "Connect")));
  return section(
    "Calendars",
    h(
      "div.card",
      h("ul", accounts.accounts.map(account)),
      h("details", h("summary", "Connect a calendar"), connecting),
    ),
  );
}

function makePassword({ elements }) {
  return attempt(async () => {
    made = await call("dav.password.create", { name: elements.name.value.trim() });
    writeDraft("app name", null);
  });
}

function whatToType({ url, username, password }) {
  const here = new URL(outside("/dav/"), location.origin).href;
  const found = reachable(url ?? here);
  const address = found?.href === url ? url : here;
  const lines = { Address: address, "User name": username, Password: password };
  return h(
    "div.shown-once",
    h(
      "dl",
      Object.entries(lines).map(([name, value]) => [h("dt", name), h("dd", h("code", value))]),
    ),
    quiet(
      "The password is shown only this once.",
      !address.startsWith("https:") && " Another device needs the planner behind HTTPS.",
    ),
    h("dl", Object.entries(APPS).map(([name, steps]) => [h("dt", name), h("dd", steps)])),
  );
}

function appPassword({ id, name, last_used }) {
  const revoke = async () => {
    if (await ask(`Stop “${name}” from syncing?`, { yes: "Stop it" })) {
      await act("dav.password.revoke", { id }, `Stopped: ${name}`);
    }
  };
  return h(
    "li",
    { key: id },
    h(
      "div.row",
      h(
        "div.words",
        name,
        h(
          "div.details",
          h("span", last_used ? `last synced ${momentText(last_used)}` : "has not synced yet"),
        ),
      ),
      button("Revoke", revoke, ".plain.danger"),
    ),
    made?.id === id && whatToType(made),
  );
}

export function phoneApps({ passwords }) {
  if (!passwords) return null;
  const name = keptInput("app name", {
    name: "name",
    required: true,
    placeholder: "Such as iPhone",
    "aria-label": "The app or phone",
  });
  return section(
    "Sync with apps",
    h(
      "div.card",
      quiet(
        "Reminders and Calendar on an iPhone, DAVx5, Tasks.org and Thunderbird sync over CalDAV, each with its own password.",
      ),
      h("ul", passwords.passwords.map(appPassword)),
      form(".buttons", {}, makePassword, name, h("button", "Make a password")),
    ),
  );
}
