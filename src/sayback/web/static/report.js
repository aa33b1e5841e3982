// The report with which training ended. An indented line belongs to the one above, and may be about a field.

import { html } from "./dom.js";

const KINDS = { open: "Any words", closed: "One of a few values", flag: "Yes or no", number: "A number" };

// The report was written for whoever ran the training. It opens lines with commands, and advises on options.
const TASKS = { generate: "Writing texts", parse: "Parsing texts", check: "Checking texts", "parse and check": "Parsing and checking texts" };
const OPTION = /\s--[a-z]|\w=\.\.\.|\[fields\.NAME\]/;

function inPageTerms(line) {
  const said = line.split(/(?<=\.) /).filter((sentence) => !OPTION.test(sentence)).join(" ");
  const named = said.replace(/^[a-z ]+(?=: )/, (command) => TASKS[command] ?? command);
  return line.endsWith(":") ? named.replace(/\.$/, ":") : named;
}

const tone = (words) => (/(^|: )not fit/.test(words) ? "bad" : /(^|: )fit to use(\.|$)/.test(words) ? "good" : "");

function sections(report) {
  const found = [];
  for (const line of report) {
    if (line.startsWith(" ") && found.length) found.at(-1).lines.push(line.trim());
    else found.push({ heading: inPageTerms(line), lines: [] });
  }
  return found;
}

// Takes the lines about each field out of their sections.
function fieldCard({ name, kind, is_list: isList }, found) {
  const entries = [["Holds", (KINDS[kind] ?? kind) + (isList ? ", in a list" : "")]];
  for (const section of found) {
    const line = section.lines.find((each) => each.startsWith(`${name}  `));
    if (!line) continue;
    entries.push([section.heading.startsWith(TASKS.parse) ? "Parsing" : "Plain statement", line.slice(name.length).trim()]);
    Object.assign(section, { lines: section.lines.filter((each) => each !== line), isByField: true });
  }
  const entry = ([title, words]) => html("div", {}, html("dt", {}, title), html("dd", { class: tone(words) }, words));
  return html("li", { "aria-label": name }, html("b", { dir: "auto" }, name), html("dl", {}, entries.map(entry)));
}

export function reportCards({ report, fields }) {
  const found = sections(report);
  const cards = fields.map((field) => fieldCard(field, found));
  const paragraph = ({ heading, lines, isByField }) =>
    html(
      "li",
      { class: tone(heading) },
      isByField ? heading.replace(/:$/, ": see each field below.") : heading,
      lines.map((line) => html("p", { class: "hint" }, line)),
    );
  const card = (title, name, items) => items.length && html("section", { class: "card" }, html("h2", {}, title), html("ul", { class: name }, items));
  return [card("Report", "report", found.map(paragraph)), card("Field by field", "by-field", cards)].filter(Boolean);
}
