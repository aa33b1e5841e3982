// The desk's files: reading one with its layout, going back to an earlier one, and removing one.

import { attempt, button, count, fillForm, formState, html, lines, onSubmit } from "./dom.js";
import { review } from "./review.js";
import { readRows } from "./service.js";
import { recall, remember } from "./store.js";
import { forget, restore, storedFiles, Work, workOn } from "./work.js";

const LISTS = ["keep", "empty", "list_columns", "columns"]; // options that repeat, and stand one a line in their controls
const NO_COLUMN = "text"; // naming this column, where a file has none, keeps any other from being guessed

const asQuery = (state) =>
  state.flatMap(([name, value]) => (LISTS.includes(name) ? lines(value) : value ? [value] : []).map((each) => [name, each]));

// Edits carry over to another reading of a file only if each still belongs to the same cell.
const cellsOf = ({ rows, text_column: column, layout }) =>
  JSON.stringify([rows.map(({ place }) => place), column, layout.filter(([name]) => ["sheet", "numbered"].includes(name))]);

// Resolves to a function that takes the files of a drop.
export async function deskPanel(panel, model) {
  const find = (selector) => panel.querySelector(selector);
  const form = find("#layout");
  const [chooser, files, column, dismiss] = ["[type=file]", "#files", "#column", "[name=dismiss]"].map(find);
  const show = review(find("#review"), model);
  let work;
  let dropped; // a file that is not on the desk yet, as it is still being read or could not be

  // Reads the open file again, with another value for one layout option.
  function readWith(name, value) {
    settle();
    const control = form.elements[name];
    control.value = LISTS.includes(name) ? [...lines(control.value), value].join("\n") : value;
    form.requestSubmit();
  }

  const warning = ({ message, keep, layout }) =>
    html(
      "li",
      {},
      message,
      " ",
      keep && button(`Keep “${keep}” out of the facts`, () => readWith("keep", keep)),
      layout && button("Read it as that shop's export", () => readWith("layout", layout)),
    );

  const remark = (words) => find(".warnings").prepend(html("li", {}, words));

  function showColumns() {
    const { columns = [], text_column: chosen } = work?.file ?? {};
    const names = columns.includes(NO_COLUMN) || work?.file.shop ? [] : [html("option", { value: NO_COLUMN }, "no column")];
    column.replaceChildren(...names, ...columns.map((value) => html("option", { value }, value)));
    column.value = chosen ?? NO_COLUMN;
    column.parentElement.hidden = !columns.length;
  }

  // The form is about the open file again.
  function settle() {
    dropped = null;
    dismiss.hidden = true;
    form.querySelector(".error").textContent = "";
    fillForm(form, work?.file.form ?? []);
    showColumns();
  }

  async function open(given, isNew) {
    const stored = await storedFiles();
    work = given;
    remember("file", work?.file.id);
    settle();
    const known = work && !stored.some(({ id }) => id === work.file.id) ? [...stored, work.file] : stored;
    const when = (opened) => new Date(opened).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    const title = ({ name, opened }) => (known.filter((file) => file.name === name).length > 1 ? `${name}, ${when(opened)}` : name);
    files.replaceChildren(...known.map((file) => html("option", { value: file.id }, title(file))));
    files.value = work?.file.id;
    form.classList.toggle("open", Boolean(work));
    find(".drop strong").textContent = work ? "Open another file" : "Drop a file here, or choose one";
    find(".current").hidden = !work;
    find(".warnings").replaceChildren(...(work?.file.warnings.map(warning) ?? []));
    if (isNew && work?.file.why_no_writing) find("details").open = true; // where the columns are chosen
    show(work, { isNew });
  }

  async function reopen(id, isNew) {
    const given = (id && (await restore(id))) || (await restore((await storedFiles()).at(-1)?.id ?? ""));
    await open(given ?? null, isNew || given?.file.id !== id);
  }

  onSubmit(form, async (signal) => {
    const earlier = dropped ? null : work;
    const { name, content } = dropped ?? work?.file ?? {};
    if (!name) throw new Error("There is no file. Drop one above, or choose one.");
    dismiss.hidden = false;
    const state = formState(form);
    const layout = asQuery(state);
    const read = await readRows({ name, content, layout }, signal).catch((error) => {
      showColumns();
      if (error.message.includes("under “")) find("details").open = true; // the remedy names a control in there
      throw error;
    });
    const file = { ...read, name, content, layout, form: state, id: `${Date.now()} ${Math.random()}`, opened: Date.now() };
    const isSame = earlier && cellsOf(earlier.file) === cellsOf(file);
    if (isSame) Object.assign(file, { id: earlier.file.id, opened: earlier.file.opened });
    else if (earlier && !earlier.hasWork) await forget(earlier.file.id);
    const namesake = !earlier && (await storedFiles()).some((stored) => stored.name === name);
    const edits = isSame ? earlier.rows.map(({ edit }) => edit) : [];
    const made = new Work(file, edits, isSame ? earlier.rows.flatMap(({ verdict }) => verdict ?? []) : []);
    await made.store();
    if (earlier?.file.why_no_writing) find("details").open = false; // it opens again if there is more to choose
    await open(made, true);
    if (earlier?.hasWork && !isSame) remark("These are other rows or texts than before. Your edits are in the earlier entry under “File”.");
    else if (namesake) remark("This file differs from the earlier one of its name. Any work on that one is under “File”.");
  });

  const take = (chosen) =>
    attempt(form, async () => {
      const [file, ...others] = chosen;
      chooser.value = ""; // or choosing the same file again, once mended, would be no change
      find(".drop").classList.remove("over");
      if (!file) return;
      if (others.length) throw new Error("Drop one file at a time.");
      if (file.size > model.upload_limit) throw new Error(`The file is over ${count(model.upload_limit)} bytes. Split it, or use the command.`);
      const content = await file.arrayBuffer().catch(() => {
        throw new Error("The file cannot be read. Choose it again.");
      });
      const known = await workOn(content);
      if (known?.hasWork || known?.file.name === file.name) {
        await open(known, true);
        return remark("You have opened this file before, and here is your work so far. To start afresh, remove it first.");
      }
      if (work && (dropped ?? work.file).name !== file.name) fillForm(form, []); // the open file's layout is not this one's
      dropped = { name: file.name, content };
      form.requestSubmit();
    });

  chooser.addEventListener("change", () => take(chooser.files));
  files.addEventListener("change", () => reopen(files.value, true));
  column.addEventListener("change", () => readWith("text_column", column.value));
  dismiss.addEventListener("click", settle);
  find("[name=remove]").addEventListener("click", async () => {
    if (work.hasWork && !confirm(`Remove ${work.file.name} and your work on it from this browser?`)) return;
    show(null);
    await forget(work.file.id);
    await reopen(null, true);
  });
  for (const name of ["dragover", "dragleave"]) {
    document.addEventListener(name, () => find(".drop").classList.toggle("over", name === "dragover"));
  }
  await reopen(recall("file"), false);
  return take;
}
