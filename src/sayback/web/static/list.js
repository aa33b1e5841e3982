// The list of a file's rows: their counts, the filters and the order, and one page of cards.

import { allowBoxes, allowing } from "./allow.js";
import { count, fillForm, formState, html } from "./dom.js";
import { factsOf } from "./facts.js";
import { rowCard } from "./row.js";
import { recall, remember } from "./store.js";
import { isEdited } from "./work.js";

const PAGE = 20; // rows

const isSettled = (row, result) => Boolean(row.edit.accepted || result?.verified);
const SHOWN = {
  all: () => true,
  open: (row, result) => !isSettled(row, result),
  verified: (_, result) => result?.verified,
  accepted: (row) => row.edit.accepted,
  edited: isEdited,
};

const holds = (row, words) =>
  [row.pair.text, ...factsOf(row.pair.record).map(({ value }) => value), ...Object.values(row.kept)].some((part) =>
    part.toLowerCase().includes(words),
  );

// Offers each value that the problems have under `key`, with the number of rows that have it.
function offer(select, key, results, chosen) {
  const counts = new Map(chosen ? [[chosen, 0]] : []);
  for (const { problems } of results) {
    for (const name of new Set(problems.map((problem) => problem[key]))) if (name) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const options = [...counts].sort((one, other) => other[1] - one[1]).map(([value, rows]) => html("option", { value }, `${value} (${count(rows)})`));
  select.replaceChildren(select.options[0], ...options);
  select.value = chosen;
}

export function rowList(panel, model, write) {
  const find = (selector) => panel.querySelector(selector);
  const form = find(".filters");
  form.querySelector(".allow").append(...allowBoxes(model));
  let work, kinds, chosen, judged;
  let [listed, cards, page] = [[], new Map(), 0];
  let isHeld = false; // once somebody works on the rows, none moves until they ask, and others join at the end

  function verdictOf({ result }) {
    if (result && !judged.has(result)) judged.set(result, allowing(kinds, result));
    return result && judged.get(result);
  }

  function readForm(state) {
    remember("filters", state);
    chosen = new URLSearchParams(state);
    kinds = new Set(chosen.getAll("allow").flatMap((name) => model.allowable[name]));
    judged = new WeakMap();
    work?.setAllow(chosen.getAll("allow"));
  }

  function arranged() {
    const [kind, field, words] = ["kind", "field", "words"].map((name) => chosen.get(name) ?? "");
    const fits = (problem) => (!kind || problem.kind === kind) && (!field || problem.field === field);
    const fitting = work.rows.filter((row) => {
      const result = verdictOf(row);
      const hasProblem = !(kind || field) || result?.problems.some(fits);
      return SHOWN[chosen.get("show")](row, result) && hasProblem && (!words || holds(row, words.toLowerCase()));
    });
    if (chosen.get("order") === "file") return fitting;
    // A row's own result has everything allowed, so its score puts contradictions before omissions.
    // Rows without a text, such as a shop's variants, would bury both.
    const group = (row) => (isSettled(row, verdictOf(row)) ? 2 : row.pair.text ? 0 : 1);
    const rank = (row) => [group(row), row.result?.score ?? 2, verdictOf(row)?.score ?? 2];
    const ranked = fitting.map((row) => [rank(row), row]).sort(([a], [b]) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
    return ranked.map(([, row]) => row);
  }

  function showCounts() {
    const results = work.rows.map(verdictOf).filter(Boolean);
    const tally = (name) => work.rows.filter((row) => SHOWN[name](row, verdictOf(row))).length;
    const total = work.rows.length;
    const parts = [`${count(tally("verified"))} of ${count(total)} verified`];
    if (tally("accepted")) parts.push(`${count(tally("accepted"))} accepted`);
    if (results.length < total) parts.push(`${count(total - results.length)} not checked yet`);
    if (find("[role=status]").textContent !== parts.join(", ")) find("[role=status]").textContent = parts.join(", ");
    Object.assign(find("progress"), { max: total, value: results.length, hidden: results.length >= total - 1 });
    for (const key of ["kind", "field"]) {
      if (form.elements[key] !== document.activeElement) offer(form.elements[key], key, results, chosen.get(key) ?? "");
    }
  }

  function showPage() {
    page = Math.max(0, Math.min(page, Math.ceil(listed.length / PAGE) - 1));
    const rows = listed.slice(page * PAGE, (page + 1) * PAGE);
    const before = [...cards.keys()];
    cards = new Map(rows.map((row) => [row, cards.get(row) ?? rowCard(work, row, write)]));
    if (rows.length !== before.length || rows.some((row, at) => row !== before[at])) {
      find(".rows").replaceChildren(...[...cards.values()].map(({ element }) => element));
    }
    for (const [row, card] of cards) card.show(verdictOf(row));
    const end = page * PAGE + rows.length;
    find("nav span").textContent = end ? `${count(page * PAGE + 1)} to ${count(end)} of ${count(listed.length)}` : "No row fits the filters.";
    find("[name=previous]").ariaDisabled = page === 0;
    find("[name=next]").ariaDisabled = end === listed.length;
  }

  function show() {
    listed = isHeld ? [...new Set([...listed, ...arranged()])] : arranged();
    showCounts();
    showPage();
  }

  function showAfresh() {
    [page, isHeld] = [0, false];
    show();
  }

  fillForm(form, recall("filters"));
  readForm(recall("filters") ?? formState(form));
  form.addEventListener("input", () => {
    readForm(formState(form));
    showAfresh();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    showAfresh();
  });
  for (const name of ["pointerdown", "focusin"]) find(".rows").addEventListener(name, () => (isHeld = true));
  for (const [name, step] of [["previous", -1], ["next", 1]]) {
    find(`[name=${name}]`).addEventListener("click", ({ target }) => {
      if (target.ariaDisabled === "true") return; // a button that is really disabled would lose the focus
      page += step;
      showPage();
      form.scrollIntoView();
    });
  }

  return {
    show,
    verdictOf,
    inView: () => [...cards.keys()],
    // Another file starts with every row in view. Unless it has ticks of its own, what is allowed stays, except what
    // the last file brought with it.
    take(given, { isNew }) {
      const usual = work?.file.allow ? (model.allow ?? []) : chosen.getAll("allow");
      work = given;
      const allow = (work.allow ?? usual).map((value) => ["allow", value]);
      const filters = isNew ? [["show", "all"], ["order", chosen.get("order")]] : [...chosen].filter(([name]) => name !== "allow");
      fillForm(form, [...filters, ...allow]);
      readForm([...filters, ...allow]);
      [page, isHeld] = [0, false];
    },
  };
}
