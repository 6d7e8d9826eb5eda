// One press, one act. A second tap in the same place soon after the first is taken as part of it,
// whatever has slid under the finger meanwhile, and a control is deaf while its act is under way.

const SAME_PRESS_MS = 500;
const SAME_PLACE_PX = 32;
// A control that is meant to be pressed again and again says so with `data-repeats`.
const GUARDED = "button:not([data-repeats]), .tick";

let lastClick = null;
let lastKey = null;
let isEcho = false;

function onPointerDown({ timeStamp, clientX, clientY }) {
  const soon = lastClick && timeStamp - lastClick.timeStamp < SAME_PRESS_MS;
  isEcho = soon &&
    Math.hypot(clientX - lastClick.clientX, clientY - lastClick.clientY) < SAME_PLACE_PX;
}

function onClick(event) {
  // A click with no count came from a key or a script, and has no place.
  if (!event.detail || !event.target.closest(GUARDED)) return;
  if (!isEcho) return void (lastClick = event);
  event.preventDefault();
  event.stopPropagation();
}

export function guardPresses() {
  addEventListener("pointerdown", onPointerDown, { capture: true });
  addEventListener("click", onClick, { capture: true });
}

/** Whether this key is held down, or bounced. */
export function isKeyEcho({ key, repeat, timeStamp }) {
  if (repeat || (key === lastKey?.key && timeStamp - lastKey.timeStamp < SAME_PRESS_MS)) {
    return true;
  }
  lastKey = { key, timeStamp };
  return false;
}

/** Do `work` for a button or a form, unless its last work is still under way. */
export async function unlessBusy(element, work) {
  if (element.hasAttribute("aria-busy")) return;
  element.setAttribute("aria-busy", "true");
  try {
    await work();
  } finally {
    element.removeAttribute("aria-busy");
  }
}
