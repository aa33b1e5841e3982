// Downloading the work: the user's own file with the edits in it, or the results as the command writes them.

import { html } from "./dom.js";
import { send } from "./service.js";

const stem = (name) => name.replace(/(\.\w+)?(\.gz)?$/i, "");

async function keep(response, start) {
  const [, ending] = response.headers.get("Content-Disposition").match(/(\.\w+)?"$/);
  const link = html("a", { href: URL.createObjectURL(await response.blob()), download: start + (ending ?? "") });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const notesOf = (row, result) => ({
  "sayback verdict": result ? (result.verified ? "verified" : "not verified") : "not checked",
  "sayback problems": result?.problems.map(({ message }) => message).join(" ") ?? "",
  "sayback accepted": row.edit.accepted ? "yes" : "",
});

export async function downloadFile({ file, rows }, verdictOf, withNotes) {
  const changes = rows.map((row) => ({
    text: row.edit.text,
    ...(row.edit.triples ? { record: row.pair.record } : { values: row.edit.values }),
    notes: withNotes ? notesOf(row, verdictOf(row)) : {},
  }));
  const query = new URLSearchParams([...file.layout, ["name", file.name]]);
  if (file.text_column) query.set("text_column", file.text_column);
  const body = new Blob([JSON.stringify(changes), "\n", file.content]);
  await keep(await send(`revise?${query}`, body), `${stem(file.name)}-reviewed`);
}

export async function downloadResults({ file, rows }, verdictOf, format) {
  if (rows.some((row) => !row.result)) throw new Error("Some rows have no verdict yet. Wait until all are checked.");
  const lines = rows.map((row) => JSON.stringify({ ...verdictOf(row), ...row.pair, kept: row.kept, isRefusal: undefined }));
  await keep(await send(`download?format=${format}`, new Blob([lines.join("\n")])), `${stem(file.name)}-results`);
}
