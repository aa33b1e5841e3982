// A rater's way through a study. The browser keeps their token and their unsent answers.
// The key, if any, is in the link after the #.

import { directionOf } from "./direction.js";
import { attempt, fillForm, formState, html, onSubmit } from "./dom.js";
import { ask, useKey } from "./service.js";

const [welcome, page, thanks] = document.forms;
const progress = document.querySelector("#progress");
const SCALE = [1, 2, 3, 4, 5];
let study, rater, item;

const draft = () => `${study.id} answers`;

function reveal(form) {
  for (const each of document.forms) each.hidden = each !== form;
}

function facts(record) {
  const rows = Array.isArray(record)
    ? record.map(([subject, field, value]) => [subject ? `${subject}: ${field}` : field, value])
    : Object.entries(record).flatMap(([field, values]) => [values].flat().map((value) => [field, value]));
  return rows.map(([field, value]) => html("div", {}, html("dt", { dir: "auto" }, field), html("dd", { dir: "auto" }, value)));
}

function question(at, [name, [title, wording]]) {
  const choices = SCALE.map((value) =>
    html("label", { class: "inline" }, html("input", { type: "radio", name: `${at} ${name}`, value, required: "" }), `${value}`),
  );
  return html("fieldset", {}, html("legend", {}, title), html("p", { class: "hint" }, wording), html("div", { class: "choices" }, choices));
}

function text(content, at) {
  const title = `Text ${String.fromCharCode(65 + at)}`;
  return html(
    "section",
    { class: "card", "aria-label": title },
    html("h2", {}, title),
    content.trim() ? html("p", { class: "text", dir: directionOf(content) }, content) : html("p", { class: "hint" }, "This text is empty."),
    html("p", { class: "hint" }, "1 is very poor, and 5 is very good."),
    html("div", { class: "questions" }, Object.entries(study.questions).map((entry) => question(at, entry))),
  );
}

function show(next) {
  item = next.item;
  document.querySelector("#discarded").hidden = !next.discarded;
  progress.textContent = item ? `Record ${next.done + 1} of ${study.pages}` : "";
  reveal(item ? page : thanks);
  if (!item) return;
  page.querySelector(".facts").replaceChildren(...facts(next.record));
  page.querySelector("#texts").replaceChildren(...next.texts.map(text));
  const kept = JSON.parse(localStorage.getItem(draft()));
  if (kept?.rater === rater && kept.item === item) fillForm(page, kept.answers);
  progress.focus();
  scrollTo(0, 0);
}

async function introduce() {
  try {
    if (location.hash) useKey(decodeURIComponent(location.hash.slice(1)));
    study = await ask("study");
  } catch (error) {
    if (error.status !== 401 && error.name !== "URIError") throw error;
    throw new Error("This study needs its key. Open the whole link that you were sent, with the part after the #.");
  }
  document.querySelector("#task").textContent =
    `There are ${study.pages} pages to rate. Each has a record, and ${study.texts} texts about it in a random order. ` +
    "Read the record, then answer four questions about each text.";
}

// A study that was restored from a copy may not know the token.
async function resume() {
  rater = localStorage.getItem(study.id);
  try {
    if (rater) show(await ask("page", { rater }));
  } catch (error) {
    if (error.status !== 404) throw error;
    rater = null;
  }
}

onSubmit(welcome, async (signal) => {
  await introduce();
  await resume();
  if (rater) return;
  ({ rater } = await ask("join", {}, signal));
  localStorage.setItem(study.id, rater);
  show(await ask("page", { rater }, signal));
});

page.addEventListener("change", ({ target }) => {
  localStorage.setItem(draft(), JSON.stringify({ rater, item, answers: formState(page) }));
  target.closest("fieldset").querySelector(".skipped")?.remove();
});

// The browser's own reminder would point at a button, with its question out of view or under the record.
function pointOut(skipped) {
  if (!skipped.querySelector(".skipped")) skipped.append(html("p", { class: "skipped", role: "alert" }, "Please answer this question."));
  skipped.querySelector("input").focus({ preventScroll: true });
  skipped.scrollIntoView({ block: "center" });
}

onSubmit(page, async (signal) => {
  const skipped = page.querySelector("fieldset:invalid");
  if (skipped) return pointOut(skipped);
  const chosen = new FormData(page);
  const answers = Array.from({ length: study.texts }, (_, at) =>
    Object.fromEntries(Object.keys(study.questions).map((name) => [name, Number(chosen.get(`${at} ${name}`))])),
  );
  show(await ask("page", { rater, item, answers }, signal));
});

onSubmit(thanks, () => {
  for (const key of [study.id, draft()]) localStorage.removeItem(key);
  document.querySelector("#discarded").hidden = true;
  reveal(welcome);
});

attempt(welcome, () => introduce().then(resume));
