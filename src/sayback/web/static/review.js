// An open file: keeping its verdicts up to date, filling what its rows lack, and its downloads.

import { inBatches } from "./batches.js";
import { attempt, button, count } from "./dom.js";
import { downloadFile, downloadResults } from "./download.js";
import { factsOf } from "./facts.js";
import { rowList } from "./list.js";
import { ask } from "./service.js";

const PAUSE = 300; // milliseconds without typing, after which an edit is checked
const FORMATS = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines" };

const hasText = ({ pair }) => Boolean(pair.text.trim());
const hasFacts = ({ pair }) => factsOf(pair.record).some(({ value }) => value);
const rowsThat = (rows) => (rows.length === 1 ? "the row that has" : `the ${count(rows.length)} rows that have`);

// What a model can add to a row: the request, and the edit that its result makes, if any.
const FILLS = {
  generate: {
    lacks: (row) => !hasText(row) && hasFacts(row),
    label: (rows) => `Write for ${rowsThat(rows)} no text`,
    body: (pairs) => ({ records: pairs.map(({ record }) => record) }),
    edit: ({ text }) => text && { text },
  },
  parse: {
    lacks: (row) => hasText(row) && !hasFacts(row),
    label: (rows) => `Parse ${rowsThat(rows)} no facts`,
    body: (pairs) => ({ texts: pairs.map(({ text }) => text) }),
    edit: ({ record }) => factsOf(record).length && (Array.isArray(record) ? { triples: record, values: {} } : { values: record }),
  },
};

// Returns a function that shows a `Work`, or with null, none.
export function review(panel, model) {
  const find = (selector) => panel.querySelector(selector);
  const list = rowList(panel, model, (model.model || model.writer) && ((rows) => fill("generate", rows)));
  const [pause, notes] = [find("[name=pause]"), find("[name=notes]")];
  let work, edited, timer, checking;
  let filling = new AbortController();
  let isPaused = false;

  function setPaused(value) {
    isPaused = value;
    if (isPaused) checking?.abort();
    pause.textContent = isPaused ? "Go on checking" : "Pause";
  }

  // Edited rows come first, and get their verdicts even in a pause. Those in view come next.
  function unchecked(size) {
    const rows = [...edited, ...(isPaused ? [] : [...list.inView(), ...work.rows])];
    return [...new Set(rows.filter((row) => !row.result).slice(0, size))];
  }

  async function check() {
    if (checking && !checking.signal.aborted) return;
    const [mine, { signal }] = [work, (checking = new AbortController())];
    const body = (pairs) => ({ pairs, allow: Object.keys(model.allowable) });
    await attempt(panel, async () => {
      model.fingerprint = (await ask("model", undefined, signal)).fingerprint; // the service may have been started anew
      mine.trust(model.fingerprint);
      await inBatches({ route: "check", body, next: unchecked, signal, take: (...taken) => mine.takeVerdicts(...taken) });
    });
    if (signal.aborted) return;
    checking = null;
    if (unchecked(1).length) {
      setPaused(true); // it failed
      changed();
    }
  }

  function fill(route, rows) {
    const [mine, left, failed] = [work, [...rows], []];
    function take(taken, pairs, results) {
      left.splice(0, taken.length);
      const changes = taken.map((row, at) => [row, FILLS[route].edit(results[at])]);
      changes.forEach(([row, edit], at) => edit || failed.push(`${row.place}: ${results[at].problems[0]?.message ?? "No fact was found."}`));
      const isAsSent = (row, at) => JSON.stringify(row.pair) === JSON.stringify(pairs[at]);
      mine.change(changes.filter(([row, edit], at) => edit && isAsSent(row, at)));
    }
    return attempt(find(".filling"), async () => {
      await inBatches({ route, body: FILLS[route].body, next: (size) => left.slice(0, size), take, signal: filling.signal });
      if (failed.length) throw new Error(`Nothing came of ${count(failed.length)} of ${count(rows.length)}. ${failed[0]}`);
    });
  }

  const fillers = Object.entries(model.model ? FILLS : model.writer ? { generate: FILLS.generate } : {}).map(([route, { lacks, label }]) => {
    const element = button("", async () => {
      element.disabled = true;
      await fill(route, work.rows.filter(lacks));
      element.disabled = false;
    });
    find(".filling .error").before(element);
    return () => {
      const rows = work.rows.filter(lacks);
      Object.assign(element, { hidden: !rows.length, textContent: label(rows) });
    };
  });

  function changed(rows) {
    list.show();
    pause.hidden = work.rows.filter((row) => !row.result).length <= (isPaused ? 0 : 1); // not for a lone edit
    if (!rows) return;
    for (const row of rows) edited.add(row);
    clearTimeout(timer);
    timer = setTimeout(() => {
      fillers.forEach((show) => show());
      if (unchecked(1).length) check();
    }, PAUSE);
  }

  pause.addEventListener("click", () => {
    setPaused(!isPaused);
    if (!isPaused) check();
  });
  find("[name=download]").addEventListener("click", () => attempt(panel, () => downloadFile(work, list.verdictOf, notes.checked)));
  find(".downloads").append(
    ...model.formats.map((format) => button(FORMATS[format], () => attempt(panel, () => downloadResults(work, list.verdictOf, format)))),
  );

  return (given, options) => {
    clearTimeout(timer);
    for (const each of [checking, filling]) each?.abort();
    filling = new AbortController();
    if (work) work.onChange = () => {};
    [work, edited] = [given, new Set()];
    panel.hidden = !work;
    if (!work) return;
    notes.disabled = work.file.has_notes; // or those that it has would go stale
    notes.checked ||= notes.disabled;
    list.take(work, options);
    work.start(model.fingerprint, changed);
    fillers.forEach((show) => show());
    setPaused(false);
    check();
  };
}
