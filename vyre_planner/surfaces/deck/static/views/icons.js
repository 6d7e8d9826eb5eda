// Line icons on a 24 by 24 grid.

import { h } from "./dom.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const CALENDAR = "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4";

const PATHS = {
  alarm: `${circle(12, 13, 7.5)}M12 9v4l2.5 2M3.5 6l3-2.5M20.5 6l-3-2.5`,
  timer: `${circle(12, 14, 7)}M12 14l3-3M9.5 3h5M12 3v4`,
  reminder: "M6 17v-6a6 6 0 0 1 12 0v6M4 17h16M10 20.5h4",
  todo: `${circle(12, 12, 8.5)}M8.5 12.5l2.5 2.5l4.5-5.5`,
  note: "M5 4h14v11l-5 5H5zM14 20v-5h5M9 9h6M9 12.5h3",
  event: CALENDAR,
  task: "M13 3L5 13.5h6L10 21l9-11h-6z",
  today: `${circle(12, 12, 4)}M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M19 19l-1.4-1.4M5 19l1.4-1.4M19 5l-1.4 1.4`,
  search: `${circle(11, 11, 6.5)}M16 16l4.5 4.5`,
  settings: `M4 7h8M17 7h3M4 17h3M12 17h8${circle(14.5, 7, 2.5)}${circle(9.5, 17, 2.5)}`,
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  back: "M14.5 6l-6 6l6 6",
  on: "M9.5 6l6 6l-6 6",
  review: "M4 6h10M4 12h10M4 18h6M14 17l2.5 2.5L21 14",
  clock: `${circle(12, 12, 8.5)}M12 7.5V12l3 2`,
  pause: "M9 6v12M15 6v12",
  play: "M8 5.5v13l10.5-6.5z",
  muted: "M4 9.5v5h3.5L12 19V5L7.5 9.5zM16 9.5l5 5M21 9.5l-5 5",
};

export function icon(name) {
  const props = { viewBox: "0 0 24 24", "aria-hidden": "true" };
  return h("svg.icon", props, h("path", { d: PATHS[name] ?? PATHS.reminder }));
}
