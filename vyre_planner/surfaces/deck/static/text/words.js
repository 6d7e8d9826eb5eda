// Names for kinds, priorities and repeat rules.

export const KINDS = {
  alarm: "Alarm",
  timer: "Timer",
  reminder: "Reminder",
  todo: "Todo",
  note: "Note",
  event: "Event",
  task: "Job",
};
export const PRIORITIES = ["None", "Low", "Medium", "High"];

const DAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const NTH = { 1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", "-1": "last" };
const ENDINGS = { one: "st", two: "nd", few: "rd", other: "th" };
const ordinals = new Intl.PluralRules("en", { type: "ordinal" });

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

const dayNames = (days) => days?.map((index) => DAYS[index]).join(", ");

function onText({ days, day, nth }) {
  const names = dayNames(days);
  if (names) return nth ? `on the ${NTH[nth]} ${names}` : `on ${names}`;
  if (day) return day === -1 ? "on the last day" : `on the ${day}${ENDINGS[ordinals.select(day)]}`;
  return "";
}

export function repeatText(rule) {
  if (rule.rrule) return rule.rrule;
  const { every, interval = 1, until, count } = rule;
  const weekly = every === "week" && interval === 1 && rule.days?.length;
  const period = interval > 1 ? `every ${interval} ${every}s` : `every ${every}`;
  const pattern = weekly ? `every ${dayNames(rule.days)}` : `${period} ${onText(rule)}`.trim();
  return [
    rule.from === "done" ? `${counted(interval, every)} after done` : pattern,
    until && `until ${until}`,
    count && counted(count, "time"),
  ].filter(Boolean).join(" ");
}
