// The page that a device sees before it has a token.

import { state } from "../app/state.js";
import { outside } from "../box/address.js";
import { field, form, quiet } from "./controls.js";
import { h } from "./dom.js";

export function signInPage(enter) {
  const code = { name: "code", placeholder: "XXXX-XXXX", required: true, autofocus: true };
  const typing = { autocomplete: "one-time-code", autocapitalize: "characters", spellcheck: "false" };
  return h(
    "main.door",
    h("img", { src: outside("/deck/icons/icon.svg"), alt: "", width: 56, height: 56 }),
    h("h1", "Sign in to your planner"),
    quiet("Run ", h("code", "planner token"), " where it is served. Open the link, or type the code."),
    form(
      "",
      {},
      ({ elements }) => enter({ code: elements.code.value }),
      field("Code", h("input.code", { ...code, ...typing })),
      h("p.problem", { role: "alert" }, state.why),
      h("button.primary", "Sign in"),
    ),
  );
}
