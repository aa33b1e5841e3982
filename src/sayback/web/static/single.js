// The two panels for one item: a record to texts, and a text to its facts and problems.

import { allowBoxes } from "./allow.js";
import { directionOf } from "./direction.js";
import { button, fillForm, formState, html, onSubmit } from "./dom.js";
import { recordForm } from "./record.js";
import { factList, markedText, problemList, verdict } from "./results.js";
import { ask } from "./service.js";
import { recall, remember } from "./store.js";

const card = (result, beside, ...rest) =>
  html(
    "article",
    { class: "card" },
    html("div", { class: "bar" }, verdict(result), beside),
    markedText(result),
    problemList(result),
    rest,
  );

function deliver(panel, ...cards) {
  panel.querySelector(".output").replaceChildren(...cards);
  cards[0].scrollIntoView({ block: "nearest" }); // on a narrow screen, it lies below the form
}

// What is typed outlives a reload. A verdict on what stood there before goes at once, and so does one on its way.
function watch(panel, record, abort) {
  const form = panel.querySelector("form");
  const stored = recall(panel.id);
  if (stored) {
    fillForm(form, stored.state);
    record.set(stored.record);
  }
  const keep = () => remember(panel.id, { state: formState(form), record: record.get() });
  form.addEventListener("submit", keep);
  form.addEventListener("input", () => {
    keep();
    abort();
    for (const stale of panel.querySelectorAll(".output > .card")) {
      stale.querySelector(".verdict").replaceWith(html("span", { class: "verdict" }, "Out of date"));
      const text = stale.querySelector(".text");
      text.replaceChildren(text.textContent);
      stale.querySelector(".output")?.remove();
      stale.classList.add("stale");
    }
  });
}

export function generatePanel(panel, model, edit) {
  const form = panel.querySelector("form");
  const record = recordForm(form.querySelector(".fields"), model);
  const abort = onSubmit(form, async (signal) => {
    const given = record.get();
    const first = await ask("generate", { record: given, variants: form.elements.variants.value }, signal);
    const pairs = (first.variants ?? []).map((text) => ({ record: given, text }));
    const { results } = pairs.length ? await ask("check", { pairs }, signal) : { results: [] }; // for their evidence
    const editor = ({ text }) => text && button("Edit and check", () => edit(given, text));
    deliver(panel, ...[first, ...results].map((one) => card(one, editor(one))));
  });
  watch(panel, record, abort);
}

// Returns a function that puts a pair in the panel.
export function readPanel(panel, model) {
  const form = panel.querySelector("form");
  const { text, against } = form.elements;
  const container = form.querySelector(".fields");
  const record = recordForm(container, model);
  form.querySelector(".allow").append(...allowBoxes(model));
  const turn = () => (text.dir = directionOf(text.value));
  text.addEventListener("input", turn);
  const arrange = () => {
    turn();
    against.checked ||= !model.model;
    against.parentElement.hidden = !model.model;
    container.hidden = form.querySelector(".allow").hidden = !against.checked;
    form.querySelector(".primary").textContent = against.checked ? "Check" : "Parse";
  };
  against.addEventListener("change", arrange);
  const abort = onSubmit(form, async (signal) => {
    const allow = new FormData(form).getAll("allow");
    const [parsed, checked] = await Promise.all([
      model.model && ask("parse", { text: text.value }, signal),
      against.checked && ask("check", { record: record.get(), text: text.value, allow }, signal),
    ]);
    const facts = parsed ? [html("h3", {}, "Facts read in the text"), factList(parsed.record)] : [];
    deliver(panel, card(checked || parsed, null, ...facts));
  });
  watch(panel, record, abort);
  arrange();
  return (given, wording) => {
    record.set(given);
    text.value = wording;
    against.checked = true;
    arrange();
    form.requestSubmit();
    text.focus();
  };
}
