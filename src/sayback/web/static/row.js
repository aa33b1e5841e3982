// One row on the desk: its text and problems beside its record, with the controls that change them.

import { button, html } from "./dom.js";
import { factEditor } from "./facts.js";
import { markedText, problemList, textDirection, verdict } from "./results.js";
import { isEdited } from "./work.js";

const badge = (words, tone = "") => html("span", { class: `verdict ${tone}` }, words);

// `write`, if there is a model, gives rows a new text, and shows a failure in the element that it is given.
// `show(result)` brings the card up to date.
export function rowCard(work, row, write) {
  const box = html("textarea", { rows: 4, "aria-label": "Text", hidden: "" });
  box.addEventListener("input", () => work.change([[row, { text: box.value, writer: undefined }]]));
  const edit = button("Edit the text", () => {
    box.hidden = !box.hidden;
    edit.ariaExpanded = !box.hidden;
    box.focus();
  });
  const accept = button("Accept", () => work.change([[row, { accepted: !row.edit.accepted }]]));
  const undo = button("Undo my edits", () => {
    work.undo(row);
    edit.focus();
  });
  const back = button("", () => {
    work.stepBack(row);
    edit.focus();
  });
  const values = factEditor((steps, value) => work.setValue(row, steps, value));
  const kept = Object.entries(row.kept).map(([column, cell]) => ` · ${column} ${row.edit.values[column] ?? cell}`);
  const [badges, text, problems] = [html("div", { class: "group", "aria-live": "polite" }), html("div"), html("div")];
  const rewrite = write && button("Write a new text", () => write([row], buttons));
  const buttons = html("div", { class: "group" }, accept, edit, rewrite, back, undo, html("p", { class: "error", role: "alert" }));
  const element = html(
    "li",
    { class: "card row", "aria-label": row.place },
    html("div", { class: "bar" }, badges, html("span", { class: "hint place" }, row.place, kept)),
    html("div", { class: "output" }, text, box, problems),
    values.element,
    buttons,
  );
  let shown = [];

  function show(result) {
    if (shown[0] === row.edit && shown[1] === result) return;
    shown = [row.edit, result];
    const { accepted } = row.edit;
    const states = [result ? verdict(result) : badge("Not checked yet"), accepted && badge("Accepted", "good")];
    badges.replaceChildren(...states.filter(Boolean), isEdited(row) ? html("span", { class: "hint" }, "Edited") : "");
    text.replaceChildren(row.pair.text ? markedText({ ...result, ...row.pair }) : html("p", { class: "hint" }, "No text."));
    problems.replaceChildren((result && problemList(result)) ?? "");
    if (box.value !== row.pair.text) box.value = row.pair.text;
    box.dir = textDirection(row.pair);
    values.show(row.pair.record, result);
    accept.ariaPressed = accepted;
    const step = row.edit.steps?.at(-1);
    Object.assign(back, { hidden: !step, textContent: step?.label ?? "" });
    undo.hidden = !isEdited(row);
  }
  return { element, show };
}
