// Ringing a phone through the ntfy app: a topic, its QR code, and a test ring.

import { act, attempt } from "../app/actions.js";
import { qrOf } from "../app/invitation.js";
import { ask } from "../app/question.js";
import { state, update } from "../app/state.js";
import { say } from "../app/toast.js";
import { call } from "../box/api.js";
import { button, field, form, keptInput, qrCode, quiet, section } from "./controls.js";
import { h } from "./dom.js";

const PUBLIC_SERVER = "https://ntfy.sh";

// The phone whose steps are open: `{name, qr}`.
let open = null;

/** Whoever knows a topic can read it, so it must be beyond guessing. */
function newTopic() {
  const digits = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) =>
    byte.toString(16).padStart(2, "0")
  );
  return `planner-${digits.join("")}`;
}

function freeName(channels) {
  const { person } = state.session;
  const names = Array.from(
    { length: channels.length + 1 },
    (_, count) => `${person ? `${person}-` : ""}phone${count ? ` ${count + 1}` : ""}`,
  );
  return names.find((name) =>
    !channels.some((channel) => channel.name.toLowerCase() === name.toLowerCase())
  );
}

async function showSteps({ name, subscribe }) {
  open = { name, qr: await qrOf(subscribe) };
  update();
}

function setUp({ elements }, channels) {
  return attempt(async () => {
    const server = elements.server &&
      (elements.server.value.trim() || PUBLIC_SERVER).replace(/\/+$/, "");
    const own = server &&
      { url: `${server}/${newTopic()}`, token: elements.token.value.trim() || undefined };
    const channel = await call("notify.channel.set", {
      name: freeName(channels),
      type: "ntfy",
      ...own,
    });
    if (!state.session.person) await call("notify.settings", { enabled: true });
    await showSteps(channel);
  });
}

function test({ name }) {
  return attempt(async () => {
    const { ok, detail } = await call("notify.channel.test", { name });
    if (!ok) throw new Error(`The test was not sent: ${detail}`);
    say("The server took the test ring. It should be on the phone now.");
  });
}

async function remove({ name }) {
  if (await ask(`Stop ringing “${name}”?`, { yes: "Stop ringing it" })) {
    await act("notify.channel.remove", { name }, `Removed: ${name}`);
  }
}

function steps({ url, subscribe }) {
  const [, server, topic] = url.match(/^(.*)\/([^/]+)\/?$/);
  return h(
    "div.scan",
    qrCode(open.qr, "The topic, as a QR code"),
    h(
      "ol.steps",
      h("li", "Install the ntfy app."),
      h(
        "li",
        "On Android, scan this or ",
        h("a", { href: subscribe }, "open the topic"),
        ". On an iPhone, add the topic ",
        h("code", topic),
        " on ",
        h("code", server),
        ".",
      ),
      h("li", "On Android, turn on “Instant delivery” and “Keep alerting for highest priority”."),
      h("li", "Send a test ring."),
    ),
  );
}

function phone(channel) {
  const { name, person } = channel;
  const isOpen = open?.name === name;
  return h(
    "li",
    { key: name },
    h(
      "div.row",
      h(
        "div.words",
        name,
        h("div.details", person && person !== "owner" && h("span", `for ${person}`)),
      ),
      !isOpen && button("Steps", () => attempt(() => showSteps(channel)), ".plain"),
      button("Send a test ring", () => test(channel)),
      button("Remove", () => remove(channel), ".plain.danger"),
    ),
    isOpen && steps(channel),
  );
}

export function phones({ channels: listed }) {
  if (!listed) return null;
  const { channels } = listed;
  const topics = channels.filter(({ type }) => type === "ntfy");
  const choosesServer = !state.session.person && !topics.length;
  const server = [
    field(
      "ntfy server",
      keptInput("ntfy server", { name: "server", type: "url", placeholder: PUBLIC_SERVER }),
      "Leave it empty for the public one",
    ),
    field(
      "Access token",
      h("input", { name: "token", type: "password" }),
      "Only if the server asks for one",
    ),
  ];
  return section(
    "Phone",
    h(
      "div.card",
      topics.length
        ? h("ul", topics.map(phone))
        : quiet("The ntfy app rings a phone with its screen off, and needs no HTTPS here."),
      form(
        "",
        {},
        (element) => setUp(element, channels),
        choosesServer && h("div.fields", server),
        h("div.buttons", h("button", "Set up a phone")),
      ),
    ),
  );
}
