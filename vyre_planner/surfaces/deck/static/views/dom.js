// Describe elements with `h`, then `draw` them. Drawing changes only what differs, so focus, half
// typed words and a finger on a button all outlive it. Text is never read as markup.

const SVG = "http://www.w3.org/2000/svg";

class Sketch {
  constructor(tag, props, children) {
    Object.assign(this, { tag, props, children });
  }
}

const isProps = (value) => value?.constructor === Object;
const isShown = (child) => child || child === 0;
const flat = (children) => children.flat(Infinity).filter(isShown);

/** `h("li.row", {key, class: {done: true}, onclick}, ...children)`; the props may be left out.
 * Besides attributes: `holds` is what a field contains, `vars` are CSS variables, and `drawn` is
 * called with the element once it is first on the page. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const props = isProps(rest[0]) ? rest.shift() : {};
  for (const [name, on] of Object.entries(props.class ?? {})) if (on) classes.push(name);
  return new Sketch(tag, { ...props, class: classes.join(" ") || null }, flat(rest));
}

/** A child may also be a real node, which is put in place and otherwise left alone. */
export function draw(parent, ...children) {
  const spare = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    if (!spare.has(node.identity)) spare.set(node.identity, []);
    spare.get(node.identity).push(node);
  }
  const nodes = flat(children).map((child) => nodeFor(child, spare, parent));
  const wanted = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!wanted.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function nodeFor(child, spare, parent) {
  if (child instanceof Node) return child;
  const isText = !(child instanceof Sketch);
  const identity = isText ? "" : `${child.tag} ${child.props.key ?? child.props.class}`;
  const node = spare.get(identity)?.pop() ?? (isText ? new Text() : create(child.tag, parent));
  node.identity = identity;
  if (!isText) fill(node, child);
  else if (node.data !== String(child)) node.data = child;
  return node;
}

function create(tag, parent) {
  const isSvg = tag === "svg" || parent.namespaceURI === SVG;
  return isSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

function fill(element, sketch) {
  if (element.sketch === sketch) return;
  const [before, after] = [element.sketch?.props ?? {}, sketch.props];
  element.sketch = sketch;
  for (const name of Object.keys({ ...before, ...after })) {
    const value = after[name];
    if (name.startsWith("on") || name === "checked") element[name] = value ?? null;
    else if (name === "vars") setVariables(element, value);
    else if (["key", "holds", "drawn"].includes(name) || value === before[name]) continue;
    else if (value == null || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
  draw(element, sketch.children);
  // Only when it differs, since setting a field's value moves its cursor.
  if (after.holds !== undefined && element.value !== after.holds) element.value = after.holds;
  if (after.drawn && !before.drawn) queueMicrotask(() => after.drawn(element));
}

// The security policy allows no style attribute.
function setVariables(element, values = {}) {
  for (const [name, value] of Object.entries(values)) element.style.setProperty(`--${name}`, value);
}

/** Moving an element takes its focus away. Give that back, or to the one that now has its id. */
export function keepingFocus(work) {
  const focused = document.activeElement;
  work();
  if (document.activeElement !== document.body || focused === document.body) return;
  (focused?.isConnected ? focused : document.getElementById(focused?.id))?.focus({ preventScroll: true });
}

/** A real element, for what must keep its contents wherever it is drawn. */
export function built(sketch) {
  const element = document.createElement(sketch.tag);
  fill(element, sketch);
  return element;
}
