// Where the Deck is served: at the root of its host, or under a path behind a proxy.

/** The path of the first screen, such as "/" or "/planner/". */
export const ROOT = new URL("../../", import.meta.url).pathname;

/** A path as the daemon knows it, such as "/v1/tools", as this browser must ask for it. */
export const outside = (path) => ROOT + path.slice(1);

/** The reverse of `outside`. */
export const inside = (pathname) => pathname.slice(ROOT.length - 1);

/** A name in this origin's storage that a Deck under another path does not share. */
export const ownName = (name) => (ROOT === "/" ? name : `${name} ${ROOT}`);
