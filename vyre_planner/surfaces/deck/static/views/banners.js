// One banner for each ring, until any device answers it.

import { answer, othersOf, ringing } from "../app/rings.js";
import { state } from "../app/state.js";
import { SNOOZE_MIN } from "../box/outbox.js";
import { callerName } from "../text/names.js";
import { dayOf, dayText, fromNowText, nearText } from "../text/times.js";
import { counted, KINDS } from "../text/words.js";
import { button, menu, quiet } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

const SHOWN = 50;
const LONGER = [[5, "5 minutes"], [30, "30 minutes"], [60, "1 hour"], [180, "3 hours"], [1440, "A day"]];

const isOpened = (ring) => ring.firing === state.firing;

function banner(ring) {
  const { key, kind, title, start, role, missed, own, early, all_day } = ring;
  const due = ring.due * 1000;
  return h(
    "div.banner",
    { key, role: "alert", class: { opened: isOpened(ring) } },
    h("span.bell", icon(kind)),
    h(
      "div.words",
      h("strong", { title }, title),
      h(
        "div.details",
        KINDS[kind] !== title && KINDS[kind] && h("span", KINDS[kind]),
        start && h("span", all_day ? dayText(dayOf(start)) : `${nearText(start)}, ${fromNowText(start)}`),
        !start && h("span", nearText(due)),
        !own && ring.ring > 1 && h("span", `rung ${ring.ring} times`),
        othersOf(ring) && h("span", `for ${othersOf(ring).map(callerName).join(", ")}`),
        missed && h("span", "missed"),
        role && h("span", `passed to ${role}`),
        own && h("span", "rung by this device"),
      ),
    ),
    h(
      "div.buttons",
      button(early ? "Got it" : "Done", () => answer(ring, "done"), ".primary.done"),
      h(
        "span.split",
        button(`Snooze ${SNOOZE_MIN} min`, () => answer(ring, "snooze", SNOOZE_MIN), ".snooze"),
        menu("Snooze for", LONGER, (minutes) => answer(ring, "snooze", Number(minutes))),
      ),
    ),
  );
}

export function banners() {
  const rings = ringing().sort((a, b) => isOpened(b) - isOpened(a));
  const hidden = rings.length - SHOWN;
  const rest = hidden > 0 && quiet(`And ${counted(hidden, "more ring")}, shown as you answer these.`);
  const count = rings.length > 1 && h("p.count", `${rings.length} rings`);
  return h("div.banners", count, rings.slice(0, SHOWN).map(banner), rest);
}
