// Building elements. A string only ever becomes a text node or an attribute, so users' text stays text.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function button(label, action) {
  const element = html("button", { type: "button" }, label);
  element.addEventListener("click", action);
  return element;
}

export const count = (number) => number.toLocaleString("en-GB");

export const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

export const formState = (form) => [...new FormData(form)];

// The reverse of `formState`. A control that the state does not name is emptied.
export function fillForm(form, state) {
  const given = new URLSearchParams(state ?? formState(form));
  for (const control of form.querySelectorAll("input[name], select[name], textarea[name]")) {
    if (["checkbox", "radio"].includes(control.type)) control.checked = given.getAll(control.name).includes(control.value);
    else control.value = given.get(control.name) ?? "";
  }
}

// Runs `work`, and shows in `place` why it failed. The reason is brought into view, unless nobody asked for the work.
export async function attempt(place, work, { isAsked = true } = {}) {
  const message = place.querySelector(".error");
  message.textContent = "";
  try {
    await work();
  } catch (error) {
    if (error.name === "AbortError") return;
    message.textContent = error.message;
    if (isAsked) message.scrollIntoView({ block: "nearest" });
  }
}

// `work` gets a signal, which fires when the form is submitted again: an old answer never replaces a newer one.
export function onSubmit(form, work) {
  let latest;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    latest?.abort();
    const mine = (latest = new AbortController());
    form.classList.add("busy");
    await attempt(form, () => work(mine.signal));
    if (mine === latest) form.classList.remove("busy");
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  return () => latest?.abort();
}
