// Starting the page: the key if one is needed, then the panels and their tabs.

import { trainingPanel } from "./curves.js";
import { deskPanel } from "./desk.js";
import { onSubmit } from "./dom.js";
import { reportCards } from "./report.js";
import { ask, health, onMissingKey, useKey } from "./service.js";
import { generatePanel, readPanel } from "./single.js";
import { recall, remember } from "./store.js";

const byId = (id) => document.getElementById(id);
let tabs;

function select(chosen) {
  remember("tab", chosen.id);
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

function startTabs() {
  tabs = [...document.querySelectorAll("[role=tab]")];
  tabs.forEach((tab, index) => {
    tab.addEventListener("click", () => select(tab));
    tab.addEventListener("keydown", (event) => {
      const next = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[event.key];
      if (next === undefined || event.altKey) return;
      event.preventDefault();
      select(tabs.at(next));
      tabs.at(next).focus();
    });
  });
  byId("tabs").hidden = false;
  select(byId(recall("tab")) ?? tabs[0]);
}

// A file may be dropped anywhere, since a browser's own answer to a miss is to leave the page.
function acceptDrops(takeFiles) {
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    select(byId("desk-tab"));
  });
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    select(byId("desk-tab"));
    takeFiles(event.dataTransfer.files);
  });
}

async function start(model) {
  const takePair = readPanel(byId("read"), model);
  if (model.model) {
    generatePanel(byId("generate"), model, (record, text) => {
      select(byId("read-tab"));
      takePair(record, text);
    });
    byId("training").append(...reportCards(model));
    trainingPanel(byId("training"), model.log);
  } else {
    for (const id of ["generate-tab", "training-tab"]) byId(id).remove();
    byId("read-tab").textContent = "Check a text";
  }
  byId("witnesses").textContent = `Checked by ${model.checked_by}${model.threshold ? `, with the threshold ${model.threshold}` : ""}`;
  acceptDrops(await deskPanel(byId("desk"), model));
  startTabs();
}

// The form stands above the work, which stays as it is.
let gotKey;
onSubmit(byId("key-form"), () => {
  useKey(byId("key").value.trim());
  byId("key-form").hidden = true;
  gotKey();
});

function askForKey(wasWrong) {
  const form = byId("key-form");
  form.reset();
  form.hidden = false;
  form.querySelector(".error").textContent = wasWrong ? "The API key is wrong. Give the one that the service was started with." : "";
  byId("key").focus();
  return new Promise((resolve) => (gotKey = resolve));
}

try {
  onMissingKey(askForKey);
  if ((await health()).needs_key) await askForKey(false);
  await start(await ask("model"));
} catch (error) {
  byId("unreachable").textContent = error.message;
}
