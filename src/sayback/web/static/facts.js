// A record's values, each in a box that edits it, and marked with what the verdict says of it.

import { directionOf } from "./direction.js";
import { button, html } from "./dom.js";

const FIRST = 100; // values that are shown unasked

const isBranch = (value) => typeof value === "object" && value !== null;
const isTriples = (record) => Array.isArray(record) && record.every((part) => Array.isArray(part) && !part.some(isBranch));
const pointer = (steps) => steps.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
const factKey = ({ subject, field, value }) => JSON.stringify([subject ?? "", field?.trim().toLowerCase(), value]);

function leaves(value, steps = [], blank = "") {
  if (!isBranch(value)) return [{ steps, blank, value: String(value ?? "") }];
  if (Array.isArray(value)) return value.flatMap((part, at) => leaves(part, [...steps, at], null));
  return Object.entries(value).flatMap(([key, part]) => leaves(part, [...steps, key]));
}

// Each value with its `label`, the `steps` that lead to it, and what stands for it once it is emptied.
export function factsOf(record) {
  if (isTriples(record)) {
    const label = (subject, field) => [subject, field].filter(Boolean).join(", ");
    return record.map(([subject, field, value], at) => ({ subject, field, value, label: label(subject, field), steps: [at, 2], blank: "" }));
  }
  const label = (steps) => steps.map((step) => (typeof step === "number" ? step + 1 : step)).join(" ");
  return leaves(record).map((leaf) => ({ ...leaf, field: String(leaf.steps[0]), label: label(leaf.steps) }));
}

// From a fact to its class and its word. Findings in a nested record have a path, and others a field and a value.
function marksOf(result) {
  const marks = new Map();
  const note = (findings, tone) =>
    findings?.forEach((found) => marks.set(found.path ?? factKey(found), [tone, found.kind ?? "stated"]));
  note(result?.evidence, "good");
  note(result?.allowed, "allowed");
  note(result?.problems, "bad");
  return (fact) => marks.get(pointer(fact.steps)) ?? marks.get(factKey(fact)) ?? ["", ""];
}

// `show(record, result)` brings it up to date. The box that is being typed in stays in place.
export function factEditor(setValue) {
  const element = html("div", { class: "values", role: "group", "aria-label": "Record" });
  let [lines, shape, most, latest] = [[], null, FIRST, []];
  const more = button("Show all the values", () => {
    most = Infinity;
    show(...latest);
  });

  function line({ label, steps, blank }) {
    const box = html("textarea", { rows: 1, "aria-label": label });
    box.addEventListener("input", () => setValue(steps, box.value || blank));
    return html("label", {}, html("span", { dir: "auto" }, label), box, html("small"));
  }

  function show(record, result) {
    const all = factsOf(record);
    const facts = all.slice(0, most);
    const labels = JSON.stringify(facts.map(({ label }) => label));
    if (shape !== labels) {
      [lines, shape] = [facts.map(line), labels];
      element.replaceChildren(...lines);
      if (!all.length) element.append(html("p", { class: "hint" }, "No facts."));
      if (all.length > most) element.append(more);
    }
    latest = [record, result];
    const markOf = marksOf(result);
    facts.forEach((fact, at) => {
      const [, box, word] = lines[at].children;
      if (box.value !== fact.value) box.value = fact.value;
      box.dir = directionOf(fact.value);
      [lines[at].className, word.textContent] = markOf(fact);
    });
    const wrong = lines.find((each) => each.lastChild.textContent === "wrong"); // a long record scrolls in its own box
    if (wrong && !element.contains(document.activeElement)) element.scrollTop = wrong.offsetTop - element.clientHeight / 2;
  }
  return { element, show };
}
