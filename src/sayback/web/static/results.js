// Showing a result: its text with the facts and problems marked, its record, and its verdict.

import { directionOf } from "./direction.js";
import { html } from "./dom.js";
import { factsOf } from "./facts.js";

const ACT = "@act"; // its evidence is the whole text, so marking it would hide the rest

// Spans may overlap, so the text is cut at every edge, and each piece is marked by the spans that cover it.
export function markedText({ text, record = {}, evidence = [], problems = [] }) {
  const characters = Array.from(text); // offsets count code points, where a string's own count UTF-16 units
  const spans = [...evidence.filter((found) => found.field !== ACT), ...problems].filter((s) => s.start < s.end);
  const edges = [...new Set([0, characters.length, ...spans.flatMap((s) => [s.start, s.end])])].sort((a, b) => a - b);
  const pieces = edges.slice(1).map((end, index) => {
    const piece = characters.slice(edges[index], end).join("");
    const covering = spans.filter((span) => span.start < end && end <= span.end);
    if (!covering.length) return piece;
    const ending = covering.filter((span) => span.end === end);
    const faults = ending.filter((span) => span.kind);
    const [label, ...more] = new Set((faults.length ? faults : ending).map(labelOf)); // the title has them all
    const mark = html("mark", { class: covering.some((span) => span.kind) ? "problem" : "fact" }, piece);
    mark.title = [...new Set(covering.map(labelOf))].join(", ");
    if (label) mark.dataset.label = more.length ? `${label} +${more.length}` : label;
    return mark;
  });
  return html("p", { class: "text", dir: textDirection({ text, record }) }, pieces);
}

export const textDirection = ({ text, record }) => directionOf(text, factsOf(record).map(({ value }) => value));

const labelOf = ({ kind, field }) => [kind, field].filter(Boolean).join(" ");

export function verdict({ verified, problems, writer }) {
  if (verified) return html("span", { class: "verdict good" }, writer?.includes("plain") ? "Verified, plain" : "Verified");
  if (verified === false) return html("span", { class: "verdict bad" }, "Not verified");
  return html("span", { class: `verdict${problems.length ? " bad" : ""}` }, problems.length ? "Has problems" : "Parsed");
}

export function problemList({ problems, allowed = [] }) {
  const items = (found) => found.map((p) => html("li", {}, html("b", {}, p.kind), " ", p.message));
  const parts = [
    problems.length && html("ul", { class: "problems", "aria-label": "Problems" }, items(problems)),
    allowed.length && html("details", { class: "hint" }, html("summary", {}, `${allowed.length} allowed`), html("ul", {}, items(allowed))),
  ];
  return parts.some(Boolean) ? html("div", { class: "output" }, parts) : null;
}

export function factList(record) {
  const entries = factsOf(record).map(({ label, value }) => html("div", {}, html("dt", {}, label), html("dd", {}, value)));
  return entries.length ? html("dl", { class: "facts" }, entries) : html("p", { class: "hint" }, "No facts.");
}
