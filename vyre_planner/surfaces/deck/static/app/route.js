// The address says which view is open: /#todos, or /planner/<firing> for one ring.

import { inside, outside } from "../box/address.js";
import { READS } from "./reads.js";
import { state, update } from "./state.js";
import { refreshView } from "./sync.js";

export function readAddress() {
  const name = location.hash.slice(1);
  const view = Object.hasOwn(READS, name) ? name : "today";
  const firing = inside(location.pathname).match(/^\/planner\/([^/]+)$/)?.[1] ?? null;
  update({ view, firing, pages: 1, anchor: history.state?.anchor, selected: null, editor: null });
  if (state.settings) refreshView();
}

/** `anchor` is the day at which to open the week or the month. */
export function go(path, anchor) {
  const isHere = outside(path) === location.pathname + location.hash;
  history[isHere ? "replaceState" : "pushState"]({ anchor }, "", outside(path));
  readAddress();
  scrollTo(0, 0);
}

/** Change what the open view reads, such as its week or how many pages. */
export function reread(change) {
  update(change);
  refreshView();
}
