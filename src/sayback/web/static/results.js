// Showing a result: its text with the facts and problems marked, its record, and its verdict.

import { html } from "./dom.js";

const ACT = "@act"; // its evidence is the whole text, so marking it would hide the rest

const fact = ({ subject, field }, value) => `${subject ? `${subject}, ` : ""}${field}${value ? ` “${value}”` : ""}`;

// Spans may overlap, so the text is cut at every edge, and each piece is marked by the spans that cover it.
export function markedText({ text, evidence = [], problems = [] }) {
  const characters = Array.from(text); // offsets count code points, where a string's own count UTF-16 units
  const spans = [...evidence.filter((found) => found.field !== ACT), ...problems].filter((s) => s.start < s.end);
  const edges = [...new Set([0, characters.length, ...spans.flatMap((s) => [s.start, s.end])])].sort((a, b) => a - b);
  const pieces = edges.slice(1).map((end, index) => {
    const piece = characters.slice(edges[index], end).join("");
    const covering = spans.filter((span) => span.start < end && end <= span.end);
    if (!covering.length) return piece;
    const ending = covering.filter((span) => span.end === end);
    const faulty = new Set(ending.filter((span) => span.kind).map((span) => span.field));
    const labels = ending.filter((span) => span.kind || !faulty.has(span.field)).map(labelOf);
    const mark = html("mark", { class: covering.some((span) => span.kind) ? "problem" : "fact" }, piece);
    mark.title = [...new Set(covering.map(labelOf))].join(", ");
    if (labels.length) mark.dataset.label = [...new Set(labels)].join(", ");
    return mark;
  });
  return html("p", { class: "text", dir: "auto" }, pieces);
}

const labelOf = ({ kind, field }) => [kind, field].filter(Boolean).join(" ");

export function verdict({ verified, problems, writer }) {
  if (verified) return html("span", { class: "verdict good" }, writer?.includes("plain") ? "Verified, plain" : "Verified");
  if (problems.length && problems.every((problem) => problem.kind === "unchecked")) {
    return html("span", { class: "verdict" }, "Unchecked");
  }
  if (verified === false) return html("span", { class: "verdict bad" }, "Not verified");
  return html("span", { class: `verdict${problems.length ? " bad" : ""}` }, problems.length ? "Has problems" : "Parsed");
}

export function problemList({ problems }) {
  const items = problems.map((p) => html("li", {}, html("b", {}, p.kind), " ", p.message));
  return items.length ? html("ul", { class: "problems", "aria-label": "Problems" }, items) : null;
}

export function factList(record) {
  const facts = Array.isArray(record)
    ? record.map(([subject, field, value]) => [fact({ subject, field }), value])
    : Object.entries(record).map(([field, values]) => [field, [values].flat().join(" · ")]);
  const entries = facts.map(([field, value]) => html("div", {}, html("dt", {}, field), html("dd", {}, value)));
  return entries.length ? html("dl", { class: "facts" }, entries) : html("p", { class: "hint" }, "No facts.");
}
