// Todos by list, each with its subtasks under it.

import { section, showMore } from "./controls.js";
import { h } from "./dom.js";
import { row } from "./row.js";
import { welcome } from "./welcome.js";

const EXAMPLES = [
  ["todo", "file taxes by friday !high"],
  ["todo", "add milk to the shopping list"],
  ["todo", "water the plants every 3 days"],
];

function family(todos) {
  const ids = new Set(todos.map((todo) => todo.id));
  const children = Map.groupBy(todos, (todo) => (ids.has(todo.parent) ? todo.parent : null));
  return { roots: children.get(null) ?? [], children };
}

function branch(todos, children, list) {
  const under = (todo) => {
    // In the order they were written, so that ticking one does not move it.
    const subtasks = children.get(todo.id)?.toSorted((a, b) => a.created - b.created);
    return subtasks && branch(subtasks, children, todo.list);
  };
  const unlisted = (todo) => (todo.list === list ? { ...todo, list: null } : todo);
  return h("ul.rows", todos.map((todo) => row(unlisted(todo), under(todo))));
}

export function todoTree(todos) {
  const { roots, children } = family(todos);
  return branch(roots, children);
}

export function todosView({ items, more }) {
  if (!items.length) return welcome("No todos", "Add one above, with a date or a list.", EXAMPLES);
  const { roots, children } = family(items);
  const lists = [...Map.groupBy(roots, (todo) => todo.list ?? "")];
  lists.sort(([a], [b]) => a.localeCompare(b));
  const list = ([name, todos]) => section(name || "Todos", branch(todos, children, name));
  return [h("div.cards.lists", lists.map(list)), more && showMore()];
}
