// Which days the week and the month show.

import { addDays, addMonths, today } from "../text/times.js";
import { state } from "./state.js";

const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];

/** Whether there is room for seven days side by side. */
export const wide = matchMedia("(min-width: 60rem)");

/** A day of the week or month that is open. */
export const anchor = () => state.anchor ?? today();

function weekStartOf(day) {
  const first = WEEKDAYS.indexOf(state.settings.week_start ?? "monday");
  return addDays(day, -((new Date(day).getUTCDay() - first + 7) % 7));
}

const daysFrom = (first, length) => Array.from({ length }, (_, count) => addDays(first, count));

/** A grid shows whole weeks. A list starts at its day, since no one scrolls past yesterday. */
export function shownDays() {
  if (state.view !== "month") return daysFrom(wide.matches ? weekStartOf(anchor()) : anchor(), 7);
  const lastWeek = weekStartOf(addDays(addMonths(anchor(), 1), -1));
  return daysFrom(weekStartOf(addMonths(anchor(), 0)), 42).filter((day) =>
    day < addDays(lastWeek, 7)
  );
}
