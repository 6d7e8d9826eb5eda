// One banner for each ring, until any device answers it.

import { answer, ringing } from "../app/rings.js";
import { state } from "../app/state.js";
import { SNOOZE_MIN } from "../box/outbox.js";
import { dayOf, fromNowText, momentText, timeText, today } from "../text/times.js";
import { counted, KINDS } from "../text/words.js";
import { button, quiet, select } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

const SHOWN = 50;
const LONGER = { "": "Snooze for…", m5: "5 minutes", m30: "30 minutes", m60: "1 hour", m180: "3 hours", m1440: "A day" };

const isOpened = (ring) => ring.firing === state.firing;

function banner(ring) {
  const { key, kind, title, start, role, missed, own } = ring;
  const due = ring.due * 1000;
  const onchange = ({ target }) => answer(ring, "snooze", Number(target.value.slice(1)));
  return h(
    "div.banner",
    { key, role: "alert", class: { opened: isOpened(ring) } },
    h("span.bell", icon(kind)),
    h(
      "div.words",
      h("strong", title),
      h(
        "div.details",
        KINDS[kind] !== title && KINDS[kind] && h("span", KINDS[kind]),
        start && h("span", `starts ${fromNowText(start)}`),
        !start && h("span", dayOf(due) === today() ? timeText(due) : momentText(due)),
        missed && h("span", "missed"),
        role && h("span", `passed to ${role}`),
        own && h("span", "rung by this device"),
      ),
    ),
    h(
      "div.buttons",
      button("Done", () => answer(ring, "done"), ".primary.done"),
      h(
        "span.split",
        button(`Snooze ${SNOOZE_MIN} min`, () => answer(ring, "snooze", SNOOZE_MIN), ".snooze"),
        select({ "aria-label": "Snooze for", onchange }, LONGER, ""),
      ),
    ),
  );
}

export function banners() {
  const rings = ringing().sort((a, b) => isOpened(b) - isOpened(a));
  const hidden = rings.length - SHOWN;
  const rest = hidden > 0 && quiet(`And ${counted(hidden, "more ring")}, shown as you answer these.`);
  return h("div.banners", rings.slice(0, SHOWN).map(banner), rest);
}
