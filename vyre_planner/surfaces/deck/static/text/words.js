// Names for kinds and priorities.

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

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
