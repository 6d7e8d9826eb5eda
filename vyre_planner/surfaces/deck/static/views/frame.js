// What surrounds every view: the way around, the banners, the input box and the toast.

import { undo } from "../app/actions.js";
import { sound } from "../app/sound.js";
import { state } from "../app/state.js";
import { counted } from "../text/words.js";
import { attentionNotice } from "./attention.js";
import { banners } from "./banners.js";
import { composer } from "./composer.js";
import { button, quiet, viewLink } from "./controls.js";
import { h } from "./dom.js";
import { keepingEditor } from "./editor.js";
import { icon } from "./icons.js";
import { notesView } from "./notes.js";
import { searchBox, searchView } from "./search.js";
import { settingsView } from "./settings.js";
import { todayView } from "./today.js";
import { todosView } from "./todos.js";
import { weekView } from "./week.js";

const VIEWS = {
  today: { name: "Today", icon: "today", top: composer, body: todayView },
  week: { name: "Week", icon: "event", top: composer, body: weekView },
  todos: { name: "Todos", icon: "todo", top: composer, body: todosView },
  notes: { name: "Notes", icon: "note", top: composer, body: notesView },
  search: { name: "Search", icon: "search", top: searchBox, body: searchView },
  settings: { name: "Settings", icon: "settings", body: settingsView },
};

function header() {
  const tab = (view) => viewLink(view, {}, icon(VIEWS[view].icon), VIEWS[view].name);
  const tool = (view) => {
    const { name } = VIEWS[view];
    return viewLink(view, { class: { round: true }, "aria-label": name, title: name }, icon(view));
  };
  return h(
    "header",
    h("h1", h("img", { src: "/deck/icons/icon.svg", alt: "", width: 26, height: 26 }), h("span", "Planner")),
    h("nav", { "aria-label": "Views" }, ["today", "week", "todos", "notes"].map(tab)),
    h("span.gap"),
    // Any click lets the page make sound, so this button needs to do nothing more.
    sound.blocked && button([icon("muted"), "Allow sound"], () => {}, ".plain.muted"),
    ["search", "settings"].map(tool),
  );
}

function offlineNotice() {
  const count = state.waiting.length;
  const waiting = count > 0 && ` ${counted(count, "answer waits", "answers wait")} to be sent.`;
  const text = " This page still rings what it knew was coming.";
  return h("div.notice", { role: "status" }, h("span", h("strong", "Out of reach."), text, waiting));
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
      top?.(),
      h("div.view", { key: state.view }, data ? keepingEditor(() => body(data)) : unread),
    ),
    toast(),
  ];
}
