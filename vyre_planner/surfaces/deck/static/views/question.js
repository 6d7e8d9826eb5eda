// The open question, as a modal dialog.

import { state } from "../app/state.js";
import { button, quiet } from "./controls.js";
import { h } from "./dom.js";

export function question() {
  if (!state.question) return null;
  const { text, detail, choices, answer } = state.question;
  const reply = (choice) => {
    // Closing it, unlike removing it, gives the focus back to what had it.
    document.querySelector("dialog").close();
    answer(choice);
  };
  return h(
    "dialog",
    {
      key: text,
      "aria-label": text,
      drawn: (dialog) => dialog.showModal(),
      oncancel: () => reply(null),
    },
    h("h2", text),
    detail && quiet(detail),
    h(
      "div.buttons",
      Object.entries(choices).map(([choice, label], index) =>
        button(label, () => reply(choice), index ? "" : ".primary")
      ),
      button("Cancel", () => reply(null), ".plain"),
    ),
  );
}
