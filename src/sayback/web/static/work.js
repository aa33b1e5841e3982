// A file's rows, and the work on them. A row keeps its `record` and `text` as they were read. Its `edit` has what
// differs, its `pair` is the two together, and its `result` is the verdict on just that pair, or null.
// An edit's `steps` hold what a button has replaced, each with the label of the button that brings it back.

import { load, remove, save, warnUnstored } from "./store.js";

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const otherTabs = new BroadcastChannel("sayback edits");

export const isEdited = ({ edit }) => Boolean("text" in edit || edit.triples || Object.keys(edit.values).length);

export const storedFiles = () => load(["name"]);

export function forget(id) {
  otherTabs.postMessage({ id, edits: null });
  return remove(["name", "file", "edit", "verdict", "allow"].map((part) => [part, id]));
}

export async function restore(id) {
  const [file] = await load(["file", id]);
  const [allow] = await load(["allow", id]);
  return file && new Work(file, await load(["edit", id]), await load(["verdict", id]), allow);
}

// The stored work on a file with just these bytes, if there is any.
export async function workOn(content) {
  const bytes = new Uint8Array(content);
  const found = [];
  for (const { id, size = bytes.length } of await storedFiles()) {
    const work = size === bytes.length && (await restore(id));
    const stored = work && new Uint8Array(work.file.content);
    if (stored?.length === bytes.length && stored.every((byte, at) => byte === bytes[at])) found.push(work);
  }
  return found.findLast((work) => work.hasWork) ?? found.at(-1);
}

// The parts of an edit, with a step that leads back to what they replace.
export function undoable({ edit, text }, parts, label) {
  const before = Object.fromEntries(Object.keys(parts).map((key) => [key, { text, ...edit }[key]]));
  return { ...parts, steps: [...(edit.steps ?? []), { label, before }] };
}

function pairOf({ record, text, kept, edit }) {
  const base = edit.triples ?? record;
  const facts = Object.entries(edit.values).filter(([key]) => !Object.hasOwn(kept, key));
  const changed = Array.isArray(base) ? Object.assign([...base], edit.values) : { ...base, ...Object.fromEntries(facts) };
  return { record: changed, text: edit.text ?? text };
}

export class Work {
  fingerprint = null; // of the service whose verdicts count
  onChange = () => {};

  // `file` has an `id`, a `name`, its `content`, its `layout`, and what /rows gave for it.
  // `allow` has the ticks under "Allow", once the file has any of its own.
  constructor(file, edits = [], verdicts = [], allow = file.allow) {
    this.file = file;
    this.allow = allow;
    this.rows = file.rows.map((row, at) => ({ ...row, at, edit: { at, values: {}, accepted: row.accepted } }));
    for (const edit of edits) this.rows[edit.at].edit = edit;
    for (const verdict of verdicts) this.rows[verdict.at].verdict = verdict;
  }

  store() {
    const { id, name, opened, content } = this.file;
    return save([[["name", id], { id, name, opened, size: content.byteLength }], [["file", id], this.file]]);
  }

  setAllow(allow) {
    if (same(allow, this.allow)) return;
    this.allow = allow;
    save([[["allow", this.file.id], allow]]);
  }

  start(fingerprint, onChange) {
    this.onChange = onChange;
    this.trust(fingerprint);
    otherTabs.onmessage = ({ data: { id, edits } }) => {
      if (id !== this.file.id) return;
      if (edits) this.#apply(edits);
      else warnUnstored(); // the other tab has removed the file
    };
  }

  // Verdicts that another model or judge gave no longer count.
  trust(fingerprint) {
    if (fingerprint === this.fingerprint) return;
    this.fingerprint = fingerprint;
    this.rows.forEach((row) => this.#refresh(row));
    this.onChange();
  }

  get hasWork() {
    return this.rows.some((row) => isEdited(row) || row.edit.steps?.length || row.edit.accepted !== row.accepted);
  }

  // Each change is a row and the parts of its edit to replace. A row that changes is no longer accepted.
  change(changes) {
    const edits = changes.map(([row, parts]) => {
      const edit = { ...row.edit, accepted: false, ...parts };
      if (edit.text === row.text) delete edit.text;
      return edit;
    });
    save(edits.map((edit) => [["edit", this.file.id, edit.at], edit]));
    otherTabs.postMessage({ id: this.file.id, edits });
    this.#apply(edits);
  }

  // `steps` are the keys that lead to the value.
  setValue(row, steps, value) {
    const record = structuredClone(row.pair.record);
    steps.slice(0, -1).reduce((part, step) => part[step], record)[steps.at(-1)] = value;
    const [key] = steps;
    const values = { ...row.edit.values, [key]: record[key] };
    if (same(record[key], (row.edit.triples ?? row.record)[key])) delete values[key];
    this.change([[row, { values }]]);
  }

  undo(row) {
    this.change([[row, undoable(row, { text: row.text, writer: undefined, values: {}, triples: null }, "Bring my edits back")]]);
  }

  stepBack(row) {
    const { steps } = row.edit;
    this.change([[row, { ...steps.at(-1).before, steps: steps.slice(0, -1) }]]);
  }

  // A row may have been edited since its pair was sent, and then the verdict is not its own.
  takeVerdicts(rows, pairs, results) {
    const verdicts = rows.map(({ at }, index) => ({ at, stamp: this.#stamp(pairs[index]), result: results[index] }));
    for (const verdict of verdicts) this.#refresh(Object.assign(this.rows[verdict.at], { verdict }));
    const lasting = verdicts.filter(({ result }) => !result.isRefusal); // a refusal is tried again after a reload
    save(lasting.map((verdict) => [["verdict", this.file.id, verdict.at], verdict]));
    this.onChange();
  }

  #stamp(pair) {
    return JSON.stringify([this.fingerprint, pair]);
  }

  #refresh(row) {
    row.pair = pairOf(row);
    row.result = row.verdict?.stamp === this.#stamp(row.pair) ? row.verdict.result : null;
  }

  #apply(edits) {
    for (const edit of edits) this.#refresh(Object.assign(this.rows[edit.at], { edit }));
    this.onChange(edits.map(({ at }) => this.rows[at]));
  }
}
