// Starts the Deck.

import { ringBell } from "./app/bell.js";
import { MINUTE, now, SECOND } from "./app/clock.js";
import { onKey } from "./app/keys.js";
import { checkPush } from "./app/push.js";
import { go, readAddress } from "./app/route.js";
import { signIn } from "./app/session.js";
import { onUpdate, state, update } from "./app/state.js";
import { stayCurrent } from "./app/sync.js";
import { device } from "./box/storage.js";
import { draw } from "./views/dom.js";
import { frame } from "./views/frame.js";
import { signInPage } from "./views/sign-in.js";

const root = document.getElementById("deck");
const PAGES = { starting: () => null, "signed-out": () => signInPage(enter), "signed-in": frame };
let tick;

function redraw() {
  draw(root, PAGES[state.phase]());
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
  update({ phase: "signed-in", session });
  await stayCurrent();
}

function arrive() {
  const secret = new URLSearchParams(location.hash.slice(1)).get("sign-in");
  if (secret) history.replaceState(null, "", "/");
  readAddress();
  if (secret || state.phase === "starting") enter(secret && { secret });
}

onUpdate(ringBell);
onUpdate(redraw);
addEventListener("keydown", onKey);
addEventListener("popstate", arrive);
addEventListener("visibilitychange", () => update());
navigator.serviceWorker?.addEventListener("message", ({ data }) => go(data.open));
arrive();
checkPush();
