// The household: its members, inviting one, and sharing a list.

import { act, attempt } from "../app/actions.js";
import { writeDraft } from "../app/drafts.js";
import { others } from "../app/fields.js";
import { invite } from "../app/invitation.js";
import { ask } from "../app/question.js";
import { state } from "../app/state.js";
import { say } from "../app/toast.js";
import { call } from "../box/api.js";
import { plainly } from "../text/names.js";
import { button, form, keptInput, quiet, section, toggle } from "./controls.js";
import { invitation } from "./devices.js";
import { h } from "./dom.js";

const SHOWN = 100;

export const OWNER_CAN_READ =
  "Other members see only what you share. The owner of this planner can read all of it.";

function addMember({ elements }) {
  return attempt(async () => {
    const { name } = await call("people.add", { name: elements.name.value.trim() });
    writeDraft("member", null);
    await invite(name);
  });
}

async function removeMember(name) {
  if (
    !(await ask(
      `Remove ${name}?`,
      { yes: "Remove" },
      "Their devices are signed out and stop ringing. Their items are kept.",
    ))
  ) return;
  await attempt(async () => say(plainly((await call("people.remove", { name })).message)));
}

function member({ name, timezone }) {
  return h(
    "li",
    { key: name },
    h(
      "div.row",
      h("div.words", name, h("div.details", timezone && h("span", timezone))),
      button("Invite", () => attempt(() => invite(name))),
      button("Remove", () => removeMember(name), ".plain.danger"),
    ),
    invitation(name),
  );
}

export function people() {
  const { person } = state.session;
  if (person) {
    return section(
      "You",
      h("div.card", h("p", `You are signed in as ${person}.`), quiet(OWNER_CAN_READ)),
    );
  }
  const name = keptInput("member", {
    name: "name",
    required: true,
    placeholder: "Name",
    "aria-label": "A new member's name",
  });
  const invited = (one) => one.name === state.invitation?.person;
  const shown = state.people.filter((one, index) => index < SHOWN || invited(one));
  return section(
    "People",
    h(
      "div.card",
      !shown.length &&
        quiet("A member has their own items and rings, and can share lists with you."),
      h("ul", shown.map(member)),
      state.people.length > SHOWN &&
        quiet(`These are the first ${SHOWN} of ${state.people.length}.`),
      form(".buttons", {}, addMember, name, h("button", "Add a member")),
    ),
  );
}

/** Under a list: whom it is shared with, and for its owner the way to change that. */
export function sharing({ name: list, owner, people: shared = [] }) {
  const { person = "owner" } = state.session;
  if (owner && owner !== person) return h("small.shared", `Shared by ${owner}`);
  const known = [...new Set([...shared, ...others().slice(0, SHOWN)])];
  if (!known.length) return null;
  const share = (people) =>
    act(
      "planner.lists.share",
      { list, people },
      people.length ? `${list} is shared with ${people.join(", ")}.` : `${list} is not shared.`,
    );
  const choice = (name) =>
    toggle(
      name,
      shared.includes(name),
      (on) => share(on ? [...shared, name] : shared.filter((other) => other !== name)),
    );
  // Only the owner is told who all the members are, so a member types a name.
  const other = h("input", {
    name: "name",
    required: true,
    placeholder: "Name",
    "aria-label": `Share ${list} with`,
  });
  const addOther = (element) =>
    share([...shared, element.elements.name.value.trim()]).then(() => element.reset());
  return h(
    "details.shared",
    h("summary", shared.length ? `Shared with ${shared.join(", ")}` : "Share"),
    known.map(choice),
    state.session.person && form(".buttons", {}, addOther, other, h("button", "Share")),
  );
}
