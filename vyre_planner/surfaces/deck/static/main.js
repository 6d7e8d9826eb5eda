// Starts the Deck.

import { ringBell } from "./app/bell.js";
import { wide } from "./app/calendar.js";
import { MINUTE, now, SECOND } from "./app/clock.js";
import { onKey } from "./app/keys.js";
import { guardPresses } from "./app/presses.js";
import { checkPush } from "./app/push.js";
import { go, readAddress, reread } from "./app/route.js";
import { signIn } from "./app/session.js";
import { onUpdate, state, update } from "./app/state.js";
import { stayCurrent } from "./app/sync.js";
import { ROOT } from "./box/address.js";
import { device } from "./box/storage.js";
import { draw, keepingFocus } from "./views/dom.js";
import { frame } from "./views/frame.js";
import { signInPage } from "./views/sign-in.js";

const root = document.getElementById("deck");
const PAGES = { starting: () => null, "signed-out": () => signInPage(enter), "signed-in": frame };
let tick;

function redraw() {
  keepingFocus(() => draw(root, PAGES[state.phase]()));
  const step = !document.hidden && root.querySelector("[role=timer]") ? SECOND : MINUTE;
  clearTimeout(tick);
  tick = setTimeout(update, step - (now() % step));
}

/** Sign in with `offer`, if there is one, and open the Deck if this device then has a token. */
async function enter(offer) {
  const why = offer && (await signIn(offer).catch((error) => error.message));
  const session = await device.get("session");
  if (!session) return update({ phase: "signed-out", why });
  if (session.id === state.session?.id) return;
  update({ phase: "signed-in", session, isNewMember: Boolean(offer && session.person) });
  await stayCurrent();
}

function arrive() {
  const secret = new URLSearchParams(location.hash.slice(1)).get("sign-in");
  if (secret) history.replaceState(null, "", ROOT);
  readAddress();
  if (secret || state.phase === "starting") enter(secret && { secret });
}

onUpdate(ringBell);
onUpdate(redraw);
guardPresses();
wide.addEventListener("change", () => state.view === "week" && state.settings && reread());
addEventListener("keydown", onKey);
addEventListener("popstate", arrive);
addEventListener("visibilitychange", () => update());
navigator.serviceWorker?.addEventListener("message", ({ data }) => go(data.open));
arrive();
checkPush();
