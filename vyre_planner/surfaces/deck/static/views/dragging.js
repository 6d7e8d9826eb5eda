// Dragging an entry with a mouse or a pen onto an element that has `data-day`. A finger scrolls,
// and the editor is its way to move things, as it is the keyboard's.

import { canMove, move } from "../app/moving.js";
import { update } from "../app/state.js";
import { minutesOf } from "../text/times.js";

const SLACK_PX = 5;
const STEP_MIN = 15;
const DAY_MIN = 24 * 60;

/** While something is dragged: `{entry, day, minutes}`. There are minutes only over the hours. */
export let drag = null;

function placeAt({ clientX, clientY }, timed) {
  const isTarget = ({ dataset }) => dataset.day && "hours" in dataset === timed;
  const target = document.elementsFromPoint(clientX, clientY).find(isTarget);
  if (!target) return null;
  const { top, height } = target.getBoundingClientRect();
  return { day: target.dataset.day, minutes: ((clientY - top) / height) * DAY_MIN };
}

function begin(down, entry, timed) {
  const grabbed = placeAt(down, timed);
  const over = new AbortController();
  const listen = (type, work, options) =>
    addEventListener(type, work, { signal: over.signal, ...options });
  const end = () => {
    drag = null;
    update();
  };
  listen("pointermove", (event) => {
    const place = placeAt(event, timed);
    const hasMoved =
      Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLACK_PX;
    if (!place || !(drag || hasMoved)) return;
    const shifted =
      Math.round((minutesOf(entry.start) + place.minutes - grabbed.minutes) / STEP_MIN) * STEP_MIN;
    drag = {
      entry,
      day: place.day,
      minutes: timed ? Math.min(Math.max(shifted, 0), DAY_MIN - STEP_MIN) : undefined,
    };
    update();
  });
  listen("keydown", ({ key }) => key === "Escape" && (over.abort(), end()));
  listen("pointercancel", () => (over.abort(), end()));
  listen("pointerup", () => {
    over.abort();
    if (!drag) return;
    // The click that follows is the end of the drag, and no press of the title.
    addEventListener("click", (event) => event.stopPropagation(), {
      capture: true,
      signal: AbortSignal.timeout(0),
    });
    move(entry, drag.day, drag.minutes).finally(end);
  });
}

/** The props of an element that stands for `entry` on its first day. */
export function draggable(entry, timed) {
  const onpointerdown = (event) => {
    if (event.pointerType !== "touch" && event.button === 0 && !drag) begin(event, entry, timed);
  };
  return canMove(entry) ? { onpointerdown, "data-movable": true } : {};
}
