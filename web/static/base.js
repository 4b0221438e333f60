// Behavior that any page can ask for with data attributes. All scripts are joined into one module.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// on handles an event for every element that matches, now or later.
function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

// data-open="ID" opens a dialog, and data-close closes the one around it. The dialog's
// data-selection element gets a copy of the rows selected beside the button.
on("click", "[data-open]", (button) => {
  const dialog = document.getElementById(button.dataset.open);
  const hidden = ({ name, value }) => Object.assign(document.createElement("input"), { type: "hidden", name, value });
  dialog.querySelector("[data-selection]")?.replaceChildren(...all(":checked[name]", button.form).map(hidden));
  dialog.showModal();
});
on("click", "[data-close]", (button) => button.closest("dialog").close());

// A menu closes on a click elsewhere, on a choice and on Escape.
document.addEventListener("click", ({ target }) => {
  for (const menu of all(".menu[open]")) menu.open = menu.firstElementChild.contains(target);
});
on("keydown", ".menu[open]", (menu, { key }) => {
  if (key !== "Escape") return;
  menu.open = false;
  menu.firstElementChild.focus();
});

on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(button.dataset.copy);
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1500);
});

// data-confirm="QUESTION" on a button asks before its form is sent.
let confirmed = null;

function confirmThenSend(form, button) {
  const dialog = document.getElementById("confirm");
  const yes = dialog.querySelector("[value=yes]");
  dialog.querySelector("p").textContent = button.dataset.confirm;
  yes.textContent = button.textContent;
  yes.classList.toggle("danger", button.classList.contains("danger"));
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (dialog.returnValue !== "yes") return;
    confirmed = button;
    form.requestSubmit(button);
    confirmed = null;
  };
  dialog.showModal();
}

// A form that is on its way ignores further clicks. A form or a button of class "download" leaves
// the page in place, so it stays usable.
on("submit", "form[method=post]", (form, event) => {
  const button = event.submitter;
  if (form.querySelector("button[aria-busy]")) {
    event.preventDefault();
  } else if (button?.dataset.confirm && button !== confirmed) {
    event.preventDefault();
    confirmThenSend(form, button);
  } else if (!(button?.matches(".download") || form.matches(".download"))) {
    button?.setAttribute("aria-busy", "true");
  }
});
addEventListener("pageshow", () => all("button[aria-busy]").forEach((b) => b.removeAttribute("aria-busy")));

on("change", ".filter select", (select) => select.form.requestSubmit());

// Enter in a pager's box goes to that page, or to the nearest one that there is.
on("keydown", "[data-pages]", (box, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  const wanted = parseInt(box.value.normalize("NFKC"), 10);
  if (Number.isNaN(wanted)) return box.select();
  const address = new URL(box.dataset.list, location);
  address.searchParams.set("offset", (Math.min(Math.max(wanted, 1), box.dataset.pages) - 1) * box.dataset.limit);
  location.assign(address);
});

// Bulk selection: buttons marked data-needs-selection wait for a row. Shift selects a range.
// A whole page selected offers the box "everything", which stands for the rest of the list too.
function showSelection(form) {
  const boxes = all("[name=selected]", form);
  const count = boxes.filter((box) => box.checked).length;
  for (const button of all("[data-needs-selection]", form)) button.disabled = count === 0;
  const head = form.querySelector("[data-select-all]");
  head.checked = count > 0 && count === boxes.length;
  head.indeterminate = count > 0 && count < boxes.length;
  const everything = form.querySelector("[name=everything]");
  if (everything) {
    everything.closest("p").hidden = !head.checked;
    everything.checked &&= head.checked;
  }
  for (const label of all("[data-selected-count]")) label.textContent = everything?.checked ? everything.dataset.total : count;
}
on("click", "[name=everything]", (box) => showSelection(box.form));

function pickRange(boxes, anchor, box) {
  const [from, to] = [boxes.indexOf(anchor), boxes.indexOf(box)].sort((a, b) => a - b);
  if (from >= 0) for (const other of boxes.slice(from, to + 1)) other.checked = box.checked;
}

let lastPicked = null;
on("click", "[name=selected][type=checkbox]", (box, { shiftKey }) => {
  if (shiftKey) pickRange(all("[name=selected]", box.form), lastPicked, box);
  lastPicked = box;
  showSelection(box.form);
});
on("click", "[data-select-all]", (head) => {
  for (const box of all("[name=selected]", head.form)) box.checked = head.checked;
  showSelection(head.form);
});
for (const head of all("[data-select-all]")) showSelection(head.form);

// data-when="NAME=A,B" shows an element only while the form's field NAME has one of those values,
// or while it holds text or a problem that would otherwise go unseen.
function showRelevant(form) {
  for (const element of all("[data-when]", form)) {
    const [name, values] = element.dataset.when.split("=");
    const inUse = element.querySelector(".problem") || element.querySelector("textarea")?.value;
    element.hidden = !inUse && !values.split(",").includes(form.elements.namedItem(name).value);
  }
}
on("change", "form", showRelevant);
all("form").forEach(showRelevant);

// While the page has an element marked data-refresh, its content is fetched again every second.
async function refresh() {
  if (!document.querySelector("[data-refresh]")) return;
  if (!document.hidden && !document.querySelector("dialog[open]")) {
    const response = await fetch(location.href).catch(() => null);
    if (response?.redirected) return location.assign(response.url);
    if (response?.ok) showProgress(new DOMParser().parseFromString(await response.text(), "text/html"));
  }
  setTimeout(refresh, 1000);
}

// renew replaces an element, and leaves the keyboard on the same control within it.
function renew(element, fresh) {
  const controls = "a, button, summary, input, select, textarea";
  const focused = all(controls, element).indexOf(document.activeElement);
  element.replaceWith(fresh);
  all(controls, fresh)[focused]?.focus({ preventScroll: true });
}

// Only the marked element changes while the work goes on, so that nothing typed elsewhere is lost.
function showProgress(fresh) {
  const [before, after] = [all("[data-refresh]"), all("[data-refresh]", fresh)];
  if (before.length === after.length) return before.forEach((element, i) => renew(element, after[i]));
  document.getElementById("main").replaceWith(fresh.getElementById("main"));
  for (const head of all("[data-select-all]")) showSelection(head.form);
  all("form").forEach(showRelevant);
}
setTimeout(refresh, 500);

// A page that answers a form takes its own address, so that reloading it sends nothing again.
const { address } = document.getElementById("main").dataset;
if (address) history.replaceState(null, "", address);

// After a refusal, go back to the form: open its dialog, and put the cursor in the first wrong field.
const refused = document.querySelector("form[data-refused]");
if (refused) {
  const dialog = refused.closest("dialog");
  if (dialog) {
    dialog.querySelector("h2").after(document.getElementById("refusal"));
    dialog.showModal();
  }
}
addEventListener("DOMContentLoaded", () => document.querySelector("[aria-invalid]")?.focus());

// "/" goes to the page's search box.
document.addEventListener("keydown", (event) => {
  const box = document.querySelector("input[type=search]");
  if (event.key !== "/" || !box || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  box.select();
});
