// Todos by list, each with its subtasks under it.

import { state } from "../app/state.js";
import { section, showMore } from "./controls.js";
import { h } from "./dom.js";
import { sharing } from "./people.js";
import { row } from "./row.js";
import { welcome } from "./welcome.js";

const EXAMPLES = [
  ["todo", "file taxes by friday !high"],
  ["todo", "add milk to the shopping list"],
  ["todo", "water the plants every 3 days"],
];

const foldedName = (list) => (list ?? "").toLocaleLowerCase();

// Two people may each have a list of one name.
const keyOf = (list, owner) => [foldedName(list), owner].join("\n");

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
  const unlisted = (todo) => (foldedName(todo.list) === foldedName(list) ? { ...todo, list: null } : todo);
  return h("ul.rows", todos.map((todo) => row(unlisted(todo), under(todo))));
}

export function todoTree(todos) {
  const { roots, children } = family(todos);
  return branch(roots, children);
}

export function todosView({ todos: { items, more }, names }) {
  if (!items.length) return welcome("No todos", "Add one above, with a date or a list.", EXAMPLES);
  const { roots, children } = family(items);
  const lists = [...Map.groupBy(roots, (todo) => keyOf(todo.list, todo.list_owner))];
  lists.sort(([a], [b]) => a.localeCompare(b));
  const list = ([key, todos]) => {
    const [{ list: name, list_owner }] = todos;
    const me = state.session.person ?? "owner";
    const known = names.lists.find((one) => keyOf(one.name, one.owner === me ? null : one.owner) === key) ?? { name };
    const title = list_owner ? `${known.name} (${list_owner})` : known.name;
    return section(title || "Todos", branch(todos, children, name), name && sharing(known));
  };
  return [h("div.cards.lists", lists.map(list)), more && showMore()];
}
