// All that the page shows, in one object. Changing it through `update` draws the page again.

export const state = {
  phase: "starting", // then "signed-out" or "signed-in"
  session: null,
  online: true,
  view: "today",
  firing: null, // the one named by /planner/<firing>
  anchor: null, // a day of the week or month that is open, if not today
  pages: 1,
  search: { text: "", show: "open", kind: "" },
  review: { list: "", tag: "", priority: "" },
  selected: null, // a set of ids, while several are being chosen
  data: {}, // by view, as last read
  people: [],
  settings: null,
  attention: { held: [], failed: 0, stalled: false },
  ringing: { rings: [], lastEvent: 0 },
  schedule: { rings: [], lastEvent: 0 },
  ringEvents: [],
  waiting: [], // answers that the box does not have yet
  changes: [], // adds and ticks that it does not have yet
  answered: new Set(),
  editor: null,
  question: null,
  invitation: null,
  toast: null,
};

const listeners = [];
let queued = false;

export function onUpdate(listener) {
  listeners.push(listener);
}

export function update(change) {
  Object.assign(state, change);
  if (queued) return;
  queued = true;
  // Not an animation frame: a hidden tab gets none, and must still ring.
  queueMicrotask(() => {
    queued = false;
    for (const listener of listeners) listener();
  });
}
