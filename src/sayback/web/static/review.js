// An open file: keeping its verdicts up to date, filling what its rows lack, and its downloads.

import { inBatches } from "./batches.js";
import { attempt, button, count } from "./dom.js";
import { downloadFile, downloadImport, downloadResults } from "./download.js";
import { factsOf } from "./facts.js";
import { rowList } from "./list.js";
import { ask, readRows } from "./service.js";
import { undoable } from "./work.js";

const PAUSE = 300; // milliseconds without typing, after which an edit is checked
const LOOK = 100; // milliseconds between looks at whether a download can start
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
    edit: ({ text, writer }, row) => text && (hasText(row) ? undoable(row, { text, writer }, "Undo the new text") : { text, writer }),
  },
  parse: {
    lacks: (row) => hasText(row) && !hasFacts(row),
    label: (rows) => `Parse ${rowsThat(rows)} no facts`,
    body: (pairs) => ({ texts: pairs.map(({ text }) => text) }),
    edit: ({ record }) => factsOf(record).length && (Array.isArray(record) ? { triples: record, values: {} } : { values: record }),
  },
};

// Refuses to write from columns that nobody chose. Since the file was read, the service may have got another writer.
async function requireChosen(file, signal) {
  if ((await ask("model", undefined, signal)).use !== file.use) {
    const { use, why_no_writing } = await readRows(file, signal);
    Object.assign(file, { use, why_no_writing });
  }
  if (file.why_no_writing) throw new Error(file.why_no_writing);
}

// Returns a function that shows a `Work`, or with null, none.
export function review(panel, model) {
  const find = (selector) => panel.querySelector(selector);
  const list = rowList(panel, model, (model.model || model.writer) && ((rows, place) => fill("generate", rows, place)));
  const [pause, notes, download, sheet] = ["pause", "notes", "download", "changes"].map((name) => find(`[name=${name}]`));
  const [top, foot] = panel.querySelectorAll(".saving"); // where each download says how it goes
  const fills = new Set(); // those that are running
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
    const checkAll = async () => {
      model.fingerprint = (await ask("model", undefined, signal)).fingerprint; // the service may have been started anew
      mine.trust(model.fingerprint);
      await inBatches({ route: "check", body, next: unchecked, signal, take: (...taken) => mine.takeVerdicts(...taken) });
    };
    await attempt(find(".checking"), checkAll, { isAsked: false });
    if (signal.aborted) return;
    checking = null;
    if (unchecked(1).length) {
      setPaused(true); // it failed
      changed();
    }
  }

  // A failure is shown in `place`, beside the button that was pressed.
  function fill(route, rows, place) {
    const [mine, left, failed] = [work, [...rows], []];
    function take(taken, pairs, results) {
      left.splice(0, taken.length);
      const changes = taken.map((row, at) => [row, FILLS[route].edit(results[at], row)]);
      changes.forEach(([row, edit], at) => edit || failed.push(`${row.place}: ${results[at].problems[0]?.message ?? "No fact was found."}`));
      const isAsSent = (row, at) => JSON.stringify(row.pair) === JSON.stringify(pairs[at]);
      mine.change(changes.filter(([row, edit], at) => edit && isAsSent(row, at)));
    }
    async function fillAll() {
      const { signal } = filling;
      if (route === "generate") await requireChosen(mine.file, signal);
      await inBatches({ route, body: FILLS[route].body, next: (size) => left.slice(0, size), take, signal });
      if (failed.length) throw new Error(`Nothing came of ${count(failed.length)} of ${count(rows.length)}. ${failed[0]}`);
    }
    const running = fillAll().finally(() => fills.delete(running));
    fills.add(running);
    return attempt(place, () => running);
  }

  // A download starts once no row is being filled or checked. `save` may resolve to words on what it saved.
  function saveWhenDone(element, place, save) {
    const hint = place.querySelector(".hint");
    const isChecking = () => timer || (checking && !checking.signal.aborted);
    async function waitAndSave(mine) {
      while (mine === work && (fills.size || isChecking())) {
        hint.textContent = `The download starts once the rows are ${fills.size ? "filled" : "checked"}.`;
        await Promise.all([...fills, new Promise((resolve) => setTimeout(resolve, LOOK))]).catch(() => {
          throw new Error("Not every row could be filled, so nothing was downloaded. Ask again to have the rows as they are.");
        });
      }
      if (mine !== work) throw new Error(`${mine.file.name} was closed before it could be downloaded.`);
      return save();
    }
    element.addEventListener("click", async () => {
      if (element.ariaDisabled === "true") return;
      let words;
      element.ariaDisabled = true;
      await attempt(place, async () => (words = await waitAndSave(work)));
      hint.textContent = words ?? "";
      element.ariaDisabled = false;
    });
    return element;
  }

  const fillers = Object.entries(model.model ? FILLS : model.writer ? { generate: FILLS.generate } : {}).map(([route, { lacks, label }]) => {
    const element = button("", async () => {
      element.disabled = true;
      await fill(route, work.rows.filter(lacks), find(".filling"));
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
      timer = null;
      fillers.forEach((show) => show());
      if (unchecked(1).length) check();
    }, PAUSE);
  }

  pause.addEventListener("click", () => {
    setPaused(!isPaused);
    if (!isPaused) check();
  });
  const forShop = (part) => downloadImport(work, list.verdictOf, model.writer, part);
  saveWhenDone(download, top, () => (work.file.shop ? forShop("import") : downloadFile(work, list.verdictOf, notes.checked)));
  saveWhenDone(sheet, top, () => forShop("changes"));
  find(".downloads").append(
    ...model.formats.map((format) => saveWhenDone(button(FORMATS[format]), foot, () => downloadResults(work, list.verdictOf, format))),
  );

  return (given, options) => {
    clearTimeout(timer);
    for (const each of [checking, filling]) each?.abort();
    filling = new AbortController();
    if (work) work.onChange = () => {};
    [work, edited, timer] = [given, new Set(), null];
    panel.hidden = !work;
    if (!work) return;
    const { shop, why_no_download: whyNot, why_no_writing: whyNoWriting } = work.file;
    for (const words of panel.querySelectorAll(".saving p")) words.textContent = "";
    top.querySelector(".error").textContent = whyNot ?? ""; // both are said before any work is done
    find(".filling .error").textContent = whyNoWriting ? `No text can be written yet. ${whyNoWriting}` : "";
    Object.assign(download, { hidden: Boolean(whyNot), textContent: shop ? `Download for ${shop}` : "Download" });
    sheet.hidden = !shop || download.hidden;
    notes.parentElement.hidden = Boolean(shop || whyNot);
    notes.disabled = work.file.has_notes; // or those that it has would go stale
    notes.checked ||= notes.disabled;
    list.take(work, options);
    work.start(model.fingerprint, changed);
    fillers.forEach((show) => show());
    setPaused(false);
    check();
  };
}
