// The two sounds, made on the spot: one chime, and an alarm that repeats.

import { ownName } from "../box/address.js";
import { update } from "./state.js";

const CHIME = [[784, 0], [1175, 0.18]];
const ALARM = [[880, 0], [880, 0.2], [880, 0.4], [1175, 0.6]];
const BAR_S = 1.6;

const audio = new AudioContext();
let alarm = null;
let alarmEndsAt = 0;
let chimedAt = -Infinity;

audio.onstatechange = () => update();
// A browser keeps a page silent until it has been touched.
for (const type of ["click", "keydown"]) addEventListener(type, () => audio.resume());

export const sound = {
  get wanted() {
    return localStorage.getItem(ownName("sound")) !== "off";
  },
  set wanted(on) {
    localStorage.setItem(ownName("sound"), on ? "on" : "off");
    update();
  },
  get blocked() {
    return this.wanted && audio.state !== "running";
  },
};

function bar(notes) {
  const buffer = audio.createBuffer(1, BAR_S * audio.sampleRate, audio.sampleRate);
  const samples = buffer.getChannelData(0);
  for (const [hertz, startS] of notes) {
    const first = Math.round(startS * audio.sampleRate);
    for (let index = first; index < samples.length; index++) {
      const s = (index - first) / audio.sampleRate;
      const level = 0.6 * Math.min(s / 0.005, 1) * Math.exp(-8 * s);
      samples[index] += level * Math.sin(2 * Math.PI * hertz * s);
    }
  }
  return buffer;
}

function play(notes, loop) {
  const source = new AudioBufferSourceNode(audio, { buffer: bar(notes), loop });
  source.connect(audio.destination);
  source.start();
  return source;
}

export function chime() {
  if (!sound.wanted || sound.blocked || audio.currentTime - chimedAt < BAR_S) return;
  chimedAt = audio.currentTime;
  play(CHIME, false);
}

/** Sound the alarm for `ms` from now, or stop it. The audio thread loops it, in a hidden tab too. */
export function soundAlarm(ms) {
  if (ms > 0 && sound.wanted && !sound.blocked) {
    // One that has run its time cannot be started again.
    if (!alarm || audio.currentTime >= alarmEndsAt) alarm = play(ALARM, true);
    alarmEndsAt = audio.currentTime + ms / 1000;
    alarm.stop(alarmEndsAt);
  } else {
    alarm?.stop();
    alarm = null;
  }
}
