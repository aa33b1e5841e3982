// A form for a record, made from the model's fields.

import { html, lines } from "./dom.js";

const shown = (value) => value || "(asked about)";

// Each control gets and sets the list of its field's values.
function several({ name, values }) {
  const boxes = values.map(() => html("input", { type: "checkbox" }));
  const labels = boxes.map((box, index) => html("label", { class: "inline" }, box, shown(values[index])));
  return {
    element: html("fieldset", { class: "wide choices" }, html("legend", {}, name), labels),
    get: () => values.filter((_, index) => boxes[index].checked),
    set: (chosen) => boxes.forEach((box, index) => (box.checked = chosen.includes(values[index]))),
  };
}

function choice({ name, values }) {
  const options = values.map((value) => html("option", {}, shown(value)));
  const select = html("select", { "aria-label": name }, html("option"), options);
  return {
    element: html("label", {}, name, select),
    get: () => (select.selectedIndex > 0 ? [values[select.selectedIndex - 1]] : []),
    set: ([chosen]) => (select.selectedIndex = values.indexOf(chosen) + 1),
  };
}

function written({ name, kind, is_list: isList, units, values }) {
  const question = values.includes("") ? "?" : null; // stands for a fact without a value
  const unit = units.filter(Boolean).slice(0, 3).join(" or ");
  const hints = [isList && "One a line", kind === "number" && (unit ? `In ${unit}` : "A number"), question && "? to ask"];
  const placeholder = hints.filter(Boolean).join("; ");
  const input = html(isList ? "textarea" : "input", { dir: "auto", placeholder });
  return {
    element: html("label", isList ? { class: "wide" } : {}, name, input),
    get: () => lines(input.value).map((line) => (line === question ? "" : line)),
    set: (given) => (input.value = given.map((value) => value || question).join("\n")),
  };
}

function tripleForm(container, fields) {
  const list = html("datalist", { id: `properties-${container.closest("section").id}` });
  list.append(...fields.map(({ name }) => html("option", { value: name })));
  const rows = [];
  const add = (triple = ["", "", ""]) => {
    const inputs = ["Subject", "Property", "Value"].map((name) => html("input", { dir: "auto", "aria-label": name, placeholder: name }));
    inputs.forEach((input, index) => (input.value = triple[index]));
    inputs[1].setAttribute("list", list.id);
    const row = html("div", { class: "wide triple" }, inputs);
    row.addEventListener("input", () => rows.at(-1) === inputs && add()); // there is always an empty row
    rows.push(inputs);
    container.append(row);
  };
  const set = (triples) => {
    rows.length = 0;
    container.replaceChildren(list);
    [...(Array.isArray(triples) ? triples : []), undefined].forEach((triple) => add(triple));
  };
  set([]);
  return { get: () => rows.map((inputs) => inputs.map(({ value }) => value.trim())).filter((row) => row.some(Boolean)), set };
}

// Without a model there are no fields to offer. The JSON is sent as it is typed, so that its numbers stay as written.
function jsonForm(container) {
  const box = html("textarea", { rows: 6, spellcheck: "false", placeholder: '{"name": "Heron Way", "length": "8 km"}' });
  container.replaceChildren(html("label", { class: "wide" }, "Record, as any JSON", box));
  return { get: () => box.value, set: (record) => (box.value = typeof record === "string" ? record : "") };
}

export function recordForm(container, { model, fields, triples }) {
  if (!model) return jsonForm(container);
  if (triples) return tripleForm(container, fields);
  const isChosen = ({ kind }) => kind === "closed" || kind === "flag";
  const controls = fields.map((field) => (!isChosen(field) ? written : field.is_list ? several : choice)(field));
  container.replaceChildren(...controls.map((control) => control.element));
  return {
    get: () => Object.fromEntries(fields.map(({ name }, index) => [name, controls[index].get()])),
    set: (record) => fields.forEach(({ name }, index) => controls[index].set(Object.hasOwn(record, name) ? record[name] : [])),
  };
}
