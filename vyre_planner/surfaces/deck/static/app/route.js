// The address says which view is open: /#todos, or /planner/<firing> for one ring.

import { READS } from "./reads.js";
import { state, update } from "./state.js";
import { refreshView } from "./sync.js";

export function readAddress() {
  const name = location.hash.slice(1);
  const view = Object.hasOwn(READS, name) ? name : "today";
  const firing = location.pathname.match(/^\/planner\/([^/]+)$/)?.[1] ?? null;
  update({ view, firing, pages: 1, week: 0, editor: null });
  if (state.settings) refreshView();
}

export function go(path) {
  if (path !== location.pathname + location.hash) history.pushState(null, "", path);
  readAddress();
  scrollTo(0, 0);
}

/** Change what the open view reads, such as its week or how many pages. */
export function reread(change) {
  update(change);
  refreshView();
}
