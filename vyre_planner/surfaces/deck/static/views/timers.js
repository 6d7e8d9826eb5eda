// Timers as dials, running or paused.

import { act, remove } from "../app/actions.js";
import { MINUTE, now } from "../app/clock.js";
import { countdownText, timeText } from "../text/times.js";
import { button, iconButton, showMore } from "./controls.js";
import { h } from "./dom.js";

const leftOf = (timer) => timer.remaining_ms ?? (timer.snooze_until ?? timer.at) - now();

function timerCard(timer) {
  const { id, title, paused, snooze_until } = timer;
  const left = leftOf(timer);
  const share = Math.min(left / (timer.duration_ms ?? left), 1);
  const ring = { cx: 20, cy: 20, r: 17, pathLength: 1 };
  const change = (fields) => () => act("planner.update", { item: id, ...fields });
  return h(
    "li.countdown",
    { key: id, class: { paused } },
    h(
      "svg.dial",
      { viewBox: "0 0 40 40", "aria-hidden": "true" },
      h("circle", ring),
      h("circle.left", { ...ring, "stroke-dasharray": `${share.toFixed(3)} 1` }),
    ),
    h(
      "div.words",
      h("strong", { role: "timer", "aria-label": title }, countdownText(left)),
      h(
        "div.details",
        h("span", title),
        h("span", paused ? "paused" : `ends ${timeText(snooze_until ?? timer.at)}`),
      ),
    ),
    !snooze_until && [
      button("+1 min", change({ extend_ms: MINUTE }), ".plain"),
      iconButton(
        paused ? "play" : "pause",
        `${paused ? "Resume" : "Pause"} ${title}`,
        change({ paused: !paused }),
      ),
    ],
    iconButton("close", `Cancel ${title}`, () => remove(timer)),
  );
}

export function countdowns({ items, more }) {
  const running = items.filter((timer) => leftOf(timer) > 0);
  return [
    running.length > 0 && h("ul.countdowns", running.map(timerCard)),
    more && showMore("More timers"),
  ];
}
