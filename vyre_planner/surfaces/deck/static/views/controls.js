// Buttons, links and fields, as every view draws them.

import { go, reread } from "../app/route.js";
import { state } from "../app/state.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

export function button(label, onclick, look = "") {
  return h(`button${look}`, { type: "button", onclick: () => onclick() }, label);
}

export function iconButton(name, label, onclick) {
  const props = { type: "button", "aria-label": label, title: label, onclick: () => onclick() };
  return h("button.round", props, icon(name));
}

export function viewLink(view, props, ...label) {
  const href = `/#${view}`;
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(href);
  };
  return h("a", { href, onclick, "aria-current": state.view === view && "page", ...props }, label);
}

export function field(label, control, hint) {
  return h("label.field", { key: label }, h("span", label), control, hint && h("small", hint));
}

export function select(props, options, chosen) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  return h("select", props, Object.entries(options).map(option));
}

export function toggle(label, checked, change, props) {
  const onchange = change && ((event) => change(event.target.checked));
  return h("label.toggle", h("input", { type: "checkbox", checked, onchange, ...props }), label);
}

/** A form that hands its own element to `submit`, and never leaves the page. */
export function form(look, props, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(event.target);
  };
  return h(`form${look}`, { autocomplete: "off", ...props, onsubmit }, children);
}

export function section(title, ...children) {
  return h("section", { key: title, "aria-label": title }, h("h2", title), h("div", children));
}

export const quiet = (...text) => h("p.quiet", text);

export const showMore = () => button("Show more", () => reread({ pages: state.pages + 1 }), ".more");
