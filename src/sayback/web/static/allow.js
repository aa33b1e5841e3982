// Which kinds of problem are forgiven.

import { html } from "./dom.js";

const LABELS = { missing: "Missing facts", opinion: "Opinions", repeated: "Repeats", unsupported: "Unsupported claims" };

export const allowBoxes = ({ allowable }) =>
  Object.keys(allowable).map((value) =>
    html("label", { class: "inline" }, html("input", { type: "checkbox", name: "allow", value }), LABELS[value] ?? value),
  );

// The desk asks with everything allowed and takes back what its user does not allow, so that a tick needs no new check.
export function allowing(kinds, result) {
  const strict = result.allowed.filter(({ kind }) => !kinds.has(kind));
  const problems = [...result.problems, ...strict];
  const score = strict.reduce((product, problem) => product * (1 - problem.score), result.score);
  const allowed = result.allowed.filter(({ kind }) => kinds.has(kind));
  return { ...result, verified: !problems.length, problems, allowed, score: Number(score.toFixed(3)) };
}
