// A question that must be answered before an act goes on.

import { state, update } from "./state.js";

/** `choices` maps each answer to its button's label. Gives the answer, or null for Cancel. */
export function ask(text, choices, detail) {
  state.question?.answer(null);
  return new Promise((resolve) => {
    const answer = (choice) => {
      update({ question: null });
      resolve(choice);
    };
    update({ question: { text, detail, choices, answer } });
  });
}
