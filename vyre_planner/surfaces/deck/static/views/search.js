// Search, which is also the way to everything else: the far off, the paused, done and deleted.

import { reread } from "../app/route.js";
import { state } from "../app/state.js";
import { KINDS } from "../text/words.js";
import { form, quiet, select, showMore } from "./controls.js";
import { h } from "./dom.js";
import { row } from "./row.js";

const SHOWN = { open: "Open", done: "Done", all: "Open and done", deleted: "Deleted" };

export function searchBox() {
  const { text, show, kind } = state.search;
  const oninput = ({ target }) =>
    reread({ search: { ...state.search, [target.name]: target.value }, pages: 1 });
  const words = { id: "search", name: "text", type: "search", value: text, placeholder: "Search" };
  return form(
    ".search",
    { role: "search", oninput },
    () => {},
    h("input", { ...words, "aria-label": "Search" }),
    select({ name: "kind", "aria-label": "Kind" }, { "": "Every kind", ...KINDS }, kind),
    select({ name: "show", "aria-label": "Show" }, SHOWN, show),
  );
}

export function searchView({ found: { items, more } }) {
  if (!items.length) return quiet("Nothing matches.");
  return [h("ul.rows.found", items.map((item) => row(item))), more && showMore()];
}
