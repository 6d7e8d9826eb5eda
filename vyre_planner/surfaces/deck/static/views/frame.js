// What surrounds every view: the way around, the banners, the input box and the toast.

import { undo } from "../app/actions.js";
import { unsent } from "../app/changes.js";
import { sound } from "../app/sound.js";
import { state, update } from "../app/state.js";
import { outside } from "../box/address.js";
import { nearText } from "../text/times.js";
import { counted } from "../text/words.js";
import { attentionNotice } from "./attention.js";
import { banners } from "./banners.js";
import { composer } from "./composer.js";
import { button, iconButton, quiet, viewLink } from "./controls.js";
import { h } from "./dom.js";
import { keepingEditor } from "./editor.js";
import { icon } from "./icons.js";
import { notesView } from "./notes.js";
import { OWNER_CAN_READ } from "./people.js";
import { question } from "./question.js";
import { reviewView } from "./review.js";
import { searchBox, searchView } from "./search.js";
import { settingsView } from "./settings.js";
import { todayView } from "./today.js";
import { todosView } from "./todos.js";
import { monthView, weekView } from "./week.js";

const VIEWS = {
  today: { name: "Today", icon: "today", top: composer, body: todayView },
  week: { name: "Week", icon: "event", top: composer, body: weekView },
  month: { name: "Month", top: composer, body: monthView },
  review: { name: "Upcoming", icon: "review", top: composer, body: reviewView },
  todos: { name: "Todos", icon: "todo", top: composer, body: todosView },
  notes: { name: "Notes", icon: "note", top: composer, body: notesView },
  search: { name: "Search", icon: "search", top: searchBox, body: searchView },
  settings: { name: "Settings", icon: "settings", body: settingsView },
};

function header() {
  const current = (view) => view === "week" && state.view === "month" && { "aria-current": "page" };
  const tab = (view) => viewLink(view, { ...current(view) }, icon(VIEWS[view].icon), VIEWS[view].name);
  const tool = (view) => {
    const { name } = VIEWS[view];
    return viewLink(view, { class: { round: true }, "aria-label": name, title: name }, icon(view));
  };
  return h(
    "header",
    h("h1", h("img", { src: outside("/deck/icons/icon.svg"), alt: "", width: 26, height: 26 }), h("span", "Planner")),
    h("nav", { "aria-label": "Views" }, ["today", "week", "todos", "notes", "review"].map(tab)),
    h("span.gap"),
    // Any click lets the page make sound, so this button needs to do nothing more.
    sound.blocked && button([icon("muted"), "Allow sound"], () => {}, ".plain.muted"),
    ["search", "settings"].map(tool),
  );
}

function offlineNotice() {
  const [answers, changes] = [state.waiting.length, unsent().length];
  const waiting = [
    answers > 0 && ` ${counted(answers, "answer waits", "answers wait")} to be sent.`,
    changes > 0 && ` ${counted(changes, "change waits", "changes wait")} to be sent.`,
  ];
  const { wholeUntil } = state.schedule;
  const text = wholeUntil && ` This page still rings what it knew was coming, up to ${nearText(wholeUntil)}.`;
  return h("div.notice", { role: "status" }, h("span", h("strong", "Out of reach."), text, waiting));
}

function memberNotice() {
  const close = iconButton("close", "Close", () => update({ isNewMember: false }));
  return state.isNewMember && h("div.notice", h("span", `Welcome, ${state.session.person}. ${OWNER_CAN_READ}`), close);
}

function toast() {
  const { text, bad, undo: undoable } = state.toast ?? {};
  const line = text && h("div.toast", { class: { bad } }, h("span", text), undoable && button("Undo", undo));
  return h("div.toasts", { role: "status" }, line);
}

export function frame() {
  const { top, body } = VIEWS[state.view];
  const data = state.data[state.view];
  const unread = !state.online && quiet("This view needs the planner.");
  return [
    header(),
    h(
      "main",
      banners(),
      state.online ? attentionNotice() : offlineNotice(),
      memberNotice(),
      top?.(),
      h("div.view", { key: state.view }, data ? keepingEditor(() => body(data)) : unread),
    ),
    toast(),
    question(),
  ];
}
