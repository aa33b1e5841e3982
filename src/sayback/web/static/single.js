// The two panels for one item: a record to texts, and a text to its facts and problems.

import { button, html, onSubmit } from "./dom.js";
import { recordForm } from "./record.js";
import { factList, markedText, problemList, verdict } from "./results.js";
import { ask } from "./service.js";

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

export function generatePanel(panel, model, edit) {
  const form = panel.querySelector("form");
  const record = recordForm(form.querySelector(".fields"), model);
  onSubmit(form, async (signal) => {
    const given = record.get();
    const first = await ask("generate", { record: given, variants: form.elements.variants.value }, signal);
    const pairs = (first.variants ?? []).map((text) => ({ record: given, text }));
    const { results } = pairs.length ? await ask("check", { pairs }, signal) : { results: [] }; // for their evidence
    const editor = ({ text }) => text && button("Edit and check", () => edit(given, text));
    deliver(panel, ...[first, ...results].map((one) => card(one, editor(one))));
  });
}

// Returns a function that puts a pair in the panel.
export function readPanel(panel, model) {
  const form = panel.querySelector("form");
  const { text, against } = form.elements;
  const container = form.querySelector(".fields");
  const record = recordForm(container, model);
  const arrange = () => {
    container.hidden = !against.checked;
    form.querySelector(".primary").textContent = against.checked ? "Check" : "Parse";
  };
  against.addEventListener("change", arrange);
  arrange();
  onSubmit(form, async (signal) => {
    const [parsed, checked] = await Promise.all([
      ask("parse", { text: text.value }, signal),
      against.checked ? ask("check", { record: record.get(), text: text.value }, signal) : {},
    ]);
    const facts = [html("h3", {}, "Facts read in the text"), factList(parsed.record)];
    deliver(panel, card({ ...parsed, ...checked }, null, ...facts));
  });
  return (given, wording) => {
    record.set(given);
    text.value = wording;
    against.checked = true;
    arrange();
    form.requestSubmit();
    text.focus();
  };
}
