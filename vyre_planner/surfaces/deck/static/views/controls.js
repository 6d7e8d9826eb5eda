// Buttons, links and fields, as every view draws them.

import { readDraft, writeDraft } from "../app/drafts.js";
import { unlessBusy } from "../app/presses.js";
import { go, reread } from "../app/route.js";
import { state } from "../app/state.js";
import { outside } from "../box/address.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

const pressed = (work) => (event) => unlessBusy(event.currentTarget, () => work());

export function button(label, onclick, look = "", props = {}) {
  return h(`button${look}`, { type: "button", onclick: pressed(onclick), ...props }, label);
}

export function iconButton(name, label, onclick, props) {
  return button(icon(name), onclick, ".round", { "aria-label": label, title: label, ...props });
}

export function viewLink(view, { anchor, ...props }, ...label) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(`/#${view}`, anchor);
  };
  const href = outside(`/#${view}`);
  return h("a", { href, onclick, "aria-current": state.view === view && "page", ...props }, label);
}

export function field(label, control, hint) {
  return h("label.field", { key: label }, h("span", label), control, hint && h("small", hint));
}

/** `options` maps each value to its label. As a list of pairs, it keeps its order. */
export function select(props, options, chosen) {
  const pairs = Array.isArray(options) ? options : Object.entries(options);
  return h("select", { ...props, holds: chosen }, pairs.map(([value, label]) => h("option", { value }, label)));
}

/** A select that acts as soon as a choice is made. A key opens it, and so cannot choose unseen. */
export function menu(label, options, choose) {
  const onkeydown = (event) => {
    if (!/^(Arrow|Page|Home|End|\S$)/.test(event.key) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.target.showPicker?.();
  };
  const onchange = ({ target }) => {
    const { value } = target;
    target.value = "";
    if (value) choose(value);
  };
  return select({ "aria-label": label, onkeydown, onchange }, [["", `${label}…`], ...options]);
}

export function toggle(label, checked, change, props) {
  const onchange = change && ((event) => change(event.target.checked));
  return h("label.toggle", h("input", { type: "checkbox", checked, onchange, ...props }), label);
}

/** A form that hands its own element to `submit`, and never leaves the page. */
export function form(look, props, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    unlessBusy(event.target, () => submit(event.target));
  };
  return h(`form${look}`, { autocomplete: "off", ...props, onsubmit }, children);
}

/** A field whose words are kept as the draft `name`, until `writeDraft` ends that. */
export function keptInput(name, props) {
  const oninput = ({ target }) => writeDraft(name, target.value);
  return h("input", { ...props, holds: readDraft(name) ?? "", oninput });
}

export function section(title, ...children) {
  return h("section", { key: title, "aria-label": title }, h("h2", title), h("div", children));
}

export function datalist(id, values) {
  return h("datalist", { id }, values.map((value) => h("option", { value })));
}

/** `rows` are strings of 0 and 1. */
export function qrCode(rows, label) {
  const squares = rows.flatMap((row, y) => [...row].map((dark, x) => (dark === "1" ? `M${x} ${y}h1v1h-1z` : "")));
  const viewBox = `-3 -3 ${rows.length + 6} ${rows.length + 6}`;
  return h("svg.qr", { viewBox, role: "img", "aria-label": label }, h("path", { d: squares.join("") }));
}

export const quiet = (...text) => h("p.quiet", text);

export const showMore = (label = "Show more") => button(label, () => reread({ pages: state.pages + 1 }), ".more");
