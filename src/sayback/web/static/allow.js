// Which kinds of problem are forgiven.

import { html } from "./dom.js";

const LABELS = { missing: "Missing facts", opinion: "Opinions", repeated: "Repeats", unsupported: "Unsupported claims" };

// The service's own defaults start out ticked.
export const allowBoxes = ({ allowable, allow }) =>
  Object.keys(allowable).map((value) => {
    const box = html("input", { type: "checkbox", name: "allow", value });
    box.checked = Boolean(allow?.includes(value));
    return html("label", { class: "inline" }, box, LABELS[value] ?? value);
  });

// The score of a text with these problems, as `Verdict.score` has it.
function scoreOf(problems) {
  const [worst, ...others] = problems.map(({ score }) => score).sort((one, other) => other - one);
  return (1 - worst) * others.reduce((product, score) => product * (1 - score / 4), 1);
}

// The desk asks with everything allowed and takes back what its user does not allow, so that a tick needs no new check.
export function allowing(kinds, result) {
  const strict = result.allowed.filter(({ kind }) => !kinds.has(kind));
  const problems = [...result.problems, ...strict];
  const score = strict.length ? scoreOf(problems) : result.score;
  const allowed = result.allowed.filter(({ kind }) => kinds.has(kind));
  return { ...result, verified: !problems.length, problems, allowed, score: Number(score.toFixed(3)) };
}
