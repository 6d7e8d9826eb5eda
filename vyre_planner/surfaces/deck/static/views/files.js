// Importing a file from another app, and downloading a backup.

import { attempt } from "../app/actions.js";
import { ask } from "../app/question.js";
import { state, update } from "../app/state.js";
import { call, post } from "../box/api.js";
import { plainly } from "../text/names.js";
import { today } from "../text/times.js";
import { counted } from "../text/words.js";
import { button, field, quiet, section } from "./controls.js";
import { h } from "./dom.js";

const PART_BYTES = 512 * 1024;
const PATIENCE_MS = 10 * 60_000;
const SHOWN = 50;

// The import under way, or the last: `{name, done, total}`, then its answer or its `problem`.
let importing = null;

function base64Of(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

async function read(file, options) {
  const step = (input) => call("ical.import.file", input, PATIENCE_MS);
  let answer = {};
  for (let from = 0, more = true; more; from += PART_BYTES) {
    more = from + PART_BYTES < file.size;
    const data = await base64Of(file.slice(from, from + PART_BYTES));
    answer = await step({
      data,
      upload: answer.upload,
      ...(more ? { more } : { name: file.name, ...options }),
    });
  }
  while (answer.upload) {
    importing = { name: file.name, done: answer.done, total: answer.total };
    update();
    answer = await step({ upload: answer.upload });
  }
  return answer;
}

function summary({ added, changed, unchanged, skipped }) {
  const counts = [
    `${added} new`,
    changed && `${changed} changed`,
    unchanged && `${unchanged} already here`,
    skipped?.length && `${skipped.length} left out`,
  ];
  return counts.filter(Boolean).join(", ");
}

function importFile({ target }) {
  const [file] = target.files;
  target.value = "";
  if (!file) return;
  importing = { name: file.name };
  update();
  attempt(async () => {
    try {
      const trial = await read(file, { dry_run: true });
      const agreed = await ask(`Import ${file.name}?`, { yes: "Import" }, `${summary(trial)}.`);
      importing = agreed && { name: file.name, answer: await read(file) };
    } catch (error) {
      importing = { name: file.name, problem: plainly(error.message) };
    }
    update();
  });
}

function progress({ name, done, total, answer, problem }) {
  if (problem) return h("p.problem", `${name}: ${problem}`);
  if (!answer) return h("progress", { value: done, max: total, "aria-label": `Reading ${name}` });
  const remarks = [...(answer.skipped ?? []), ...(answer.warnings ?? [])];
  return [
    h("p", `Imported ${name}: ${summary(answer)}.`),
    h("ul.remarks", remarks.slice(0, SHOWN).map(({ reason }) => h("li", reason))),
    remarks.length > SHOWN && quiet(`And ${counted(remarks.length - SHOWN, "more remark")}.`),
  ];
}

async function downloadBackup() {
  const href = URL.createObjectURL(await post("/deck/backup", {}, PATIENCE_MS));
  Object.assign(document.createElement("a"), { href, download: `planner-${today()}.db` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function files() {
  if (state.session.person) return null;
  const isBusy = Boolean(importing && !importing.answer && !importing.problem);
  const formats =
    "From Todoist, Google Tasks, TickTick, Taskwarrior, todo.txt, a calendar or this planner";
  return section(
    "Import and backup",
    h(
      "div.card",
      field(
        "Import a file",
        h("input", { type: "file", onchange: importFile, disabled: isBusy }),
        formats,
      ),
      h("div", { role: "status" }, importing && progress(importing)),
      h("div.buttons", button("Download a backup", () => attempt(downloadBackup))),
      h("small", "It holds everything, the passwords of calendars and channels too."),
    ),
  );
}
