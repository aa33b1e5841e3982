// Starting the page: the key if one is needed, then the panels and their tabs.

import { trainingPanel } from "./curves.js";
import { onSubmit } from "./dom.js";
import { filePanel } from "./file.js";
import { ask, useKey } from "./service.js";
import { generatePanel, readPanel } from "./single.js";

const byId = (id) => document.getElementById(id);
const tabs = [...document.querySelectorAll("[role=tab]")];

function select(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

function startTabs() {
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
  select(tabs[0]);
}

// A file may be dropped anywhere, since a browser's own answer to a miss is to leave the page.
function acceptDrops(takeFiles) {
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    select(byId("file-tab"));
  });
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    select(byId("file-tab"));
    takeFiles(event.dataTransfer.files);
  });
}

function start(model) {
  const takePair = readPanel(byId("read"), model);
  generatePanel(byId("generate"), model, (record, text) => {
    select(byId("read-tab"));
    takePair(record, text);
  });
  acceptDrops(filePanel(byId("file"), model));
  trainingPanel(byId("training"), model.log);
  startTabs();
}

function askForKey() {
  const form = byId("key-form");
  onSubmit(form, async (signal) => {
    useKey(byId("key").value.trim());
    start(await ask("model", undefined, signal));
    form.remove();
    tabs[0].focus();
  });
  form.hidden = false;
  byId("key").focus();
}

try {
  if ((await ask("health")).needs_key) askForKey();
  else start(await ask("model"));
} catch (error) {
  byId("unreachable").textContent = error.message;
}
