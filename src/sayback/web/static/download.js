// Downloading the work: the user's own file with the edits in it, a shop's import file, or the results as the command
// writes them.

import { count, html } from "./dom.js";
import { send } from "./service.js";

const NO_VERDICT = { verified: null, score: null, problems: [], allowed: [], evidence: [], checked_by: "none" };
const WRITERS = ["template", "instruction"]; // the kinds that a service can be given
const UNCHECKED = "Some rows have no verdict yet. Go on checking, and then download again.";

const stem = (name) => name.replace(/(\.\w+)?(\.gz)?$/i, "");

async function keep(response, start) {
  const [, ending] = response.headers.get("Content-Disposition").match(/(\.\w+)?"$/);
  const link = html("a", { href: URL.createObjectURL(await response.blob()), download: start + (ending ?? "") });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Sends the file with a line of JSON above it, which has an object for each row.
function sendFile(route, file, rows, more = []) {
  const query = new URLSearchParams([...file.layout, ["name", file.name], ...more]);
  if (file.text_column && !file.shop) query.set("text_column", file.text_column);
  return send(`${route}?${query}`, new Blob([JSON.stringify(rows), "\n", file.content]));
}

const notesOf = ({ file, allow }, row, result) => ({
  "sayback verdict": result ? (result.verified ? "verified" : "not verified") : "not checked",
  "sayback problems": result?.problems.map(({ message }) => message).join(" ") ?? "",
  "sayback accepted": row.edit.accepted ? "yes" : "",
  ...((allow.length || file.allow) && { "sayback allowed": allow.join(" ") }),
});

export async function downloadFile(work, verdictOf, withNotes) {
  const { file, rows } = work;
  const changes = rows.map((row) => ({
    text: row.edit.text,
    ...(row.edit.triples ? { record: row.pair.record } : { values: row.edit.values }),
    notes: withNotes ? notesOf(work, row, verdictOf(row)) : {},
    verdict: file.has_verdicts ? { ...(verdictOf(row) ?? NO_VERDICT), writer: row.edit.writer } : {},
  }));
  await keep(await sendFile("revise", file, changes), `${stem(file.name)}-reviewed`);
}

// Only a text that was changed here goes into the file, and only if it is verified or accepted. What was written
// because the service's writer failed has to be accepted. `part` is "import", or "changes" for the sheet beside it.
// Resolves to words that say what the file holds, and what it does not.
export async function downloadImport({ file, rows }, verdictOf, hasWriter, part) {
  const changed = rows.filter(({ edit }) => "text" in edit);
  if (changed.some((row) => !row.result && !row.edit.accepted)) throw new Error(UNCHECKED);
  const isFallback = ({ edit }) => hasWriter && edit.writer && !WRITERS.includes(edit.writer);
  const sound = changed.filter((row) => row.pair.text.trim() && (row.edit.accepted || verdictOf(row).verified));
  const fallbacks = sound.filter((row) => isFallback(row) && !row.edit.accepted);
  const [isSound, passed] = [new Set(sound), new Set(sound.filter((row) => row.edit.accepted || !isFallback(row)))];
  const some = (these) => `${count(these.length)} (${these.slice(0, 3).map(({ place }) => place).join(", ")}${these[3] ? " and others" : ""})`;
  const [failed, revalued] = [changed.filter((row) => !isSound.has(row)), rows.filter(({ edit }) => Object.keys(edit.values).length)];
  const remarks = [
    failed.length && `Left out, as the text is empty, or neither verified nor accepted: ${some(failed)}.`,
    fallbacks.length && `Left out until you accept it, as the writer's own text failed: ${some(fallbacks)}.`,
    revalued.length && `The file holds only descriptions, so make your changes to the values in the shop itself: ${some(revalued)}.`,
  ].filter(Boolean);
  if (!passed.size) throw new Error(["There is no changed description to import.", ...remarks].join(" "));
  const changes = rows.map((row) => (passed.has(row) ? { text: row.pair.text, verdict: { writer: row.edit.writer } } : {}));
  const response = await sendFile("import", file, changes, [["part", part]]);
  await keep(response, `${stem(file.name)}-${part}`);
  return [...JSON.parse(response.headers.get("Sayback-Summary")), ...remarks].join(" ");
}

export async function downloadResults({ file, rows }, verdictOf, format) {
  if (rows.some((row) => !row.result)) throw new Error(UNCHECKED);
  const keptOf = ({ kept }) => (Object.keys(kept).length ? kept : undefined);
  const lines = rows.map((row) => JSON.stringify({ ...verdictOf(row), ...row.pair, kept: keptOf(row), isRefusal: undefined }));
  await keep(await send(`download?format=${format}`, new Blob([lines.join("\n")])), `${stem(file.name)}-results`);
}
