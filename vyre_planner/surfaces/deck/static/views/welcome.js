// What an empty view shows: words to try, each of which a press puts in the input box.

import { type } from "./composer.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

/** `examples` are pairs of a kind and the words that make one. */
export function welcome(heading, advice, examples) {
  const example = ([kind, words]) =>
    h("li", button([h(`span.kind.${kind}`, icon(kind)), words], () => type(words)));
  return h("section.welcome", h("h2", heading), h("p", advice), h("ul", examples.map(example)));
}
