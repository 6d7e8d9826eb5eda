// Seven days, a week at a time.

import { reread } from "../app/route.js";
import { state } from "../app/state.js";
import { addDays, dateText } from "../text/times.js";
import { button, iconButton, showMore } from "./controls.js";
import { h } from "./dom.js";
import { row } from "./row.js";
import { daySection, todoEntries } from "./timeline.js";

const ROWS = 300;

export function weekView({ first, entries, todos }) {
  const turn = (week) => () => reread({ week, pages: 1 });
  const days = Array.from({ length: 7 }, (_, count) => addDays(first, count));
  const limit = ROWS * state.pages;
  const timed = [...entries, ...todoEntries(todos)].sort((a, b) => a.start - b.start);
  const shown = timed.slice(0, limit);
  const cut = timed.length > limit;
  const due = (day) => {
    const dated = todos.filter((todo) => !todo.at && todo.due === day).slice(0, limit);
    return dated.length > 0 && h("ul.rows.due", dated.map((todo) => row({ ...todo, due: null, date: null })));
  };
  return h(
    "div.ruled",
    h(
      "div.buttons.pager",
      h("strong", `${dateText(first)} – ${dateText(days.at(-1))}`),
      h("span.gap"),
      state.week !== 0 && button("This week", turn(0), ".plain"),
      iconButton("back", "The week before", turn(state.week - 1)),
      iconButton("on", "The week after", turn(state.week + 1)),
    ),
    days.map((day) => daySection(day, shown, cut ? "…" : "Nothing set.", due(day))),
    cut && showMore(),
  );
}
