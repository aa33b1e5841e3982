// The panel for a file: sending it, paging through its results with the doubtful ones first, and downloading them.

import { attempt, button, count, html, lines, onSubmit } from "./dom.js";
import { factList, markedText, problemList, verdict } from "./results.js";
import { failure, linesOf, send } from "./service.js";

const PAGE = 25; // rows
const FORMATS = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines" };

function query({ elements }, file) {
  const given = new URLSearchParams({ action: elements.task.value, name: file.name });
  for (const name of ["text_column", "encoding", "list_separator", "separator", "skip_rows", "sheet", "locale"]) {
    if (elements[name].value) given.set(name, elements[name].value);
  }
  for (const name of ["all_rows", "hidden", "numbered"]) {
    if (elements[name].checked) given.set(name, "true");
  }
  for (const name of ["keep", "empty", "list_columns"]) {
    for (const line of lines(elements[name].value)) given.append(name, line);
  }
  return given;
}

function row(line, index) {
  const result = JSON.parse(line);
  const kept = Object.entries(result.kept ?? {}).map(([column, cell]) => ` · ${column} ${cell}`);
  const place = html("span", { class: "hint" }, `Item ${count(index + 1)}`, kept);
  const head = html("div", { class: "bar" }, verdict(result), place);
  return html("li", {}, head, markedText(result), problemList(result), factList(result.record));
}

function save(blob, name) {
  const link = html("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Returns a function that takes the files of a drop.
export function filePanel(panel, { formats, upload_limit: limit }) {
  const find = (selector) => panel.querySelector(selector);
  const form = find("form");
  const { file: chooser, stop } = form.elements;
  // Results stay the lines that they came as, in input order. `doubtful` and `sound` hold their indices.
  let run;
  let file;

  function show() {
    const { results, doubtful, sound, total, page } = run;
    const [start, end] = [page * PAGE, Math.min((page + 1) * PAGE, results.length)];
    const indexAt = (place) => doubtful[place] ?? sound[place - doubtful.length];
    const indices = Array.from({ length: end - start }, (_, offset) => indexAt(start + offset));
    if (run.shown !== String(indices)) find(".rows").replaceChildren(...indices.map((i) => row(results[i], i)));
    run.shown = String(indices);
    const outcome = `${count(sound.length)} of ${count(total)} ${run.isParse ? "parsed without a problem" : "verified"}`;
    const stopped = `Stopped after ${count(results.length)} of ${count(total)}`;
    const title = run.isOver ? (results.length < total ? stopped : outcome) : `Working on ${count(total)} rows…`;
    if (find(".report h2").textContent !== title) find(".report h2").textContent = title;
    Object.assign(find("progress"), { max: total || 1, value: results.length, hidden: run.isOver });
    find(".downloads").hidden = !run.isOver || !results.length;
    find("nav").hidden = results.length <= PAGE;
    find("nav span").textContent = `${count(start + 1)} to ${count(end)} of ${count(results.length)}`;
    find("[name=previous]").ariaDisabled = page === 0;
    find("[name=next]").ariaDisabled = end === results.length;
  }

  function take(current, line) {
    const read = JSON.parse(line);
    if ("cause" in read) throw failure(read);
    if ("rows" in read) {
      current.total = read.rows;
      find(".warnings").replaceChildren(...read.warnings.map((warning) => html("li", {}, warning)));
      find(".report").hidden = false;
      find(".blank").hidden = true;
    } else {
      (read.problems.length ? current.doubtful : current.sound).push(current.results.length);
      current.results.push(line);
    }
  }

  const abort = onSubmit(form, async (signal) => {
    if (!file) throw new Error("There is no file. Drop one above, or choose one.");
    if (file.size > limit) throw new Error(`The file is over ${count(limit)} bytes. Split it, or use the command.`);
    const content = await file.arrayBuffer().catch(() => {
      throw new Error("The file has changed or cannot be read. Choose it again.");
    });
    signal.throwIfAborted();
    const isParse = form.elements.task.value === "parse";
    const current = (run = { name: file.name, isParse, results: [], doubtful: [], sound: [], total: 0, page: 0 });
    current.isOver = stop.hidden = find(".blank").hidden = false;
    find(".report").hidden = true;
    try {
      for await (const group of linesOf(await send(`file?${query(form, file)}`, new Blob([content]), signal))) {
        signal.throwIfAborted();
        for (const line of group) take(current, line);
        show();
      }
    } finally {
      current.isOver = true;
      if (current === run) {
        stop.hidden = true;
        show();
      }
    }
  });
  stop.addEventListener("click", () => {
    abort();
    find(".primary").focus();
  });

  for (const [name, step] of [["previous", -1], ["next", 1]]) {
    find(`[name=${name}]`).addEventListener("click", ({ target }) => {
      if (target.ariaDisabled === "true") return; // a button that is really disabled would lose the focus
      run.page += step;
      show();
      find(".report").scrollIntoView();
    });
  }

  const download = (format) => async () => {
    const { name, results, total } = run;
    const answer = await send(`download?format=${format}`, new Blob([results.join("\n")]));
    const stem = name.replace(/(\.\w+)?(\.gz)?$/i, "");
    save(await answer.blob(), `${stem}-${results.length < total ? "partial-" : ""}results.${format}`);
  };
  const buttons = formats.map((format) => button(FORMATS[format], () => attempt(form, download(format))));
  find(".downloads").replaceChildren(html("span", { class: "hint" }, "Download"), ...buttons);

  function choose([chosen]) {
    if (!chosen) return;
    file = chosen;
    chooser.value = ""; // or choosing the same file again, once mended, would be no change
    find(".drop").classList.remove("over");
    find(".drop strong").textContent = file.name;
    form.requestSubmit();
  }
  chooser.addEventListener("change", () => choose(chooser.files));
  for (const name of ["dragover", "dragleave"]) {
    document.addEventListener(name, () => find(".drop").classList.toggle("over", name === "dragover"));
  }
  return choose;
}
