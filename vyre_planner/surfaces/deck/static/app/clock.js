// The box's time, so that a device whose own clock is wrong still counts down and rings right.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const clock = { aheadMs: 0 };

export function now() {
  return Date.now() + clock.aheadMs;
}

/** The box read `boxMs` at some moment between `askedMs`, by this device's clock, and now. */
export function setClock(boxMs, askedMs) {
  const [least, most] = [boxMs - Date.now(), boxMs - askedMs];
  clock.aheadMs = Math.min(Math.max(clock.aheadMs, least), most);
}
