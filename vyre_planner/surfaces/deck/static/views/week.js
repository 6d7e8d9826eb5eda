// The week and the month. A narrow screen has the week as a list of days, and a wide one as a grid.

import { anchor, wide } from "../app/calendar.js";
import { go } from "../app/route.js";
import { state } from "../app/state.js";
import { addDays, addMonths, dateText, momentText, monthText, today } from "../text/times.js";
import { button, iconButton, quiet, section, showMore, viewLink } from "./controls.js";
import { h } from "./dom.js";
import { hourGrid } from "./hours.js";
import { monthGrid } from "./month.js";
import { row } from "./row.js";
import { daySection, todoEntries } from "./timeline.js";

const SHORT = { month: "short" };

function pager(title, unit, step, isNow) {
  const turn = (day) => () => go(`/#${unit}`, day);
  const repeats = { "data-repeats": true };
  return h(
    "div.buttons.pager",
    h("strong", title),
    h("span.gap"),
    !isNow && button(`This ${unit}`, turn(undefined), ".plain"),
    iconButton("back", `The ${unit} before`, turn(step(-1)), repeats),
    iconButton("on", `The ${unit} after`, turn(step(1)), repeats),
    unit === "week"
      ? viewLink("month", { class: { switch: true }, anchor: state.anchor }, "Month")
      : viewLink("week", { class: { switch: true }, anchor: state.anchor }, "Week"),
  );
}

function overdue({ days, late }) {
  if (!late.items.length || !days.includes(today())) return null;
  const rest = late.more > 0 && viewLink("review", { class: { more: true } }, `${late.more} more`);
  return section("Overdue", h("ul.rows", late.items.map((todo) => row(todo))), rest);
}

const unread = ({ unread_from }) => unread_from && quiet(`There is too much to show after ${momentText(unread_from)}.`);

function dayList({ days, entries, todos, more }) {
  const timed = [...entries, ...todoEntries(todos.items)];
  const due = (day) => {
    const dated = todos.items.filter((todo) => !todo.at && todo.due === day);
    return dated.length > 0 && h("ul.rows.due", dated.map((todo) => row({ ...todo, due: null, date: null })));
  };
  const rest = (day) => more[day] && showMore(`Show ${more[day]} more`);
  return days.map((day) => daySection(day, timed, { whenEmpty: "Nothing set.", above: due(day), below: rest(day) }));
}

export function weekView(data) {
  const { days } = data;
  const title = `${dateText(days[0], SHORT)} – ${dateText(days.at(-1), SHORT)}`;
  return h(
    "div.ruled",
    pager(title, "week", (count) => addDays(anchor(), 7 * count), days.includes(today())),
    wide.matches ? [hourGrid(data), overdue(data)] : [overdue(data), dayList(data)],
    unread(data),
  );
}

export function monthView(data) {
  const month = addMonths(data.days[7], 0);
  return h(
    "div",
    pager(monthText(month), "month", (count) => addMonths(anchor(), count), month === addMonths(today(), 0)),
    monthGrid(data, month),
    unread(data),
  );
}
