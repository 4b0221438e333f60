
// The items editor: a grid that is worked like a spreadsheet. See templates/entry_form/_items.html.
function editItems(editor) {
  const body = editor.querySelector("tbody");
  const blank = editor.querySelector("template").content.firstElementChild;
  const sent = editor.querySelector("[name=items_json]");
  const part = (name) => editor.querySelector(`[data-${name}]`);
  const cells = (row) => all("[data-field]", row);
  const cell = (row, field) => row.querySelector(`[data-field=${field}]`);
  const picked = () => all("tr:not([hidden]) [data-pick]:checked", body).map((box) => box.closest("tr"));
  const handle = (type, selector, act) =>
    editor.addEventListener(type, (event) => event.target.closest(selector) && act(event.target.closest(selector), event));

  // A text box cannot hold line breaks, so an imported value stands until its cell is edited.
  const untouched = new WeakMap();
  const read = (control) => (control.type === "checkbox" ? (control.checked ? "true" : "") : (untouched.get(control) ?? control.value));

  // write reports whether the control could take the text. A choice is named by its value, or by
  // the start or end of its label if only one fits.
  function write(control, text) {
    if (control.type === "checkbox") {
      control.checked = /^(true|yes|y|1|是|√|✓)$/i.test(text);
      return control.checked || /^(false|no|n|0|否|×|)$/i.test(text);
    }
    if (!control.options) {
      untouched.set(control, (control.value = text));
      return true;
    }
    const options = [...control.options];
    const lower = text.toLowerCase();
    const near = options.filter((o) => o.text.toLowerCase().startsWith(lower) || o.text.endsWith(text));
    const choice = options.find((o) => o.value === lower || o.text === text) ?? (near.length === 1 ? near[0] : null);
    control.value = choice?.value ?? "";
    return choice !== null;
  }

  function newRow(item = {}) {
    const row = document.importNode(blank, true);
    for (const [field, value] of Object.entries(item)) write(cell(row, field), String(value));
    return row;
  }

  // below returns the next row in view, and makes one at the end.
  function below(row) {
    do row = row.nextElementSibling;
    while (row?.hidden);
    if (row) return row;
    part("full").hidden = body.childElementCount < editor.dataset.max;
    return part("full").hidden ? body.appendChild(newRow()) : null;
  }

  function showState() {
    if (!body.firstElementChild) body.append(newRow());
    part("count").textContent = body.childElementCount;
    const none = picked().length === 0;
    for (const button of all("[data-move], [data-remove]", editor)) button.disabled = none;
    if (none) part("pick-all").checked = false;
  }

  function flag(control, text) {
    control.setAttribute("aria-invalid", "true");
    control.after(Object.assign(document.createElement("p"), { className: "problem", textContent: text }));
  }

  function move(rows, direction) {
    for (const row of direction < 0 ? rows : rows.reverse()) {
      const other = direction < 0 ? row.previousElementSibling : row.nextElementSibling;
      // The neighbor is moved rather than the row, which would lose the cursor.
      if (other && !rows.includes(other)) row[direction < 0 ? "after" : "before"](other);
    }
    rows[0].scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  handle("click", "[data-add]", () => {
    const last = picked().at(-1);
    const row = below(body.lastElementChild);
    if (row) last?.after(row);
    if (row) cell(row, "name").focus();
  });
  handle("click", "[data-move]", (button) => move(picked(), Number(button.dataset.move)));

  let removed = [];
  handle("click", "[data-remove]", () => {
    removed = picked().map((row) => [row, row.sectionRowIndex]);
    for (const [row] of removed) row.remove();
    part("restore").hidden = false;
  });
  handle("click", "[data-restore]", (button) => {
    for (const [row, at] of removed) body.insertBefore(row, body.children[at] ?? null);
    button.hidden = true;
  });

  let anchor = null;
  handle("click", "[data-pick]", (box, { shiftKey }) => {
    const boxes = all("tr:not([hidden]) [data-pick]", body);
    if (shiftKey) pickRange(boxes, anchor, box);
    anchor = box;
  });
  handle("click", "[data-pick-all]", (head) => all("tr:not([hidden]) [data-pick]", body).forEach((box) => (box.checked = head.checked)));
  handle("input", "[data-find]", ({ value }) => {
    const has = (control) => control.value.toLowerCase().includes(value.trim().toLowerCase());
    for (const row of body.children) row.hidden = !has(cell(row, "name")) && !has(cell(row, "field"));
  });

  handle("input", "[data-field]", (control) => {
    untouched.delete(control);
    control.removeAttribute("aria-invalid");
    control.nextElementSibling?.remove();
  });
  // A choice made in one selected row is made in them all.
  handle("change", "select, [data-field][type=checkbox], [inputmode]", (control) => {
    const rows = picked();
    if (rows.includes(control.closest("tr"))) for (const row of rows) write(cell(row, control.dataset.field), read(control));
  });

  handle("keydown", "[data-field], [data-find]", (control, event) => {
    if (event.isComposing) return;
    const row = control.closest("tr");
    const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.key === "Enter") {
      event.preventDefault();
      const next = row && (event.shiftKey ? row.previousElementSibling : below(row));
      if (next) cell(next, control.dataset.field).focus();
    } else if (row && direction && event.altKey && !control.options) {
      event.preventDefault();
      move([row], direction);
    }
  });

  // Cells copied from a spreadsheet fill the grid rightward and downward from the cursor.
  document.addEventListener("paste", (event) => {
    const control = document.activeElement;
    const text = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "");
    if (!body.contains(control) || !control.dataset.field || !/[\t\n]/.test(text)) return;
    event.preventDefault();
    let row = control.closest("tr");
    const first = cells(row).indexOf(control);
    part("unmatched").hidden = true;
    for (const [i, line] of spreadsheetRows(text).entries()) {
      if (i > 0 && !(row = below(row))) break;
      for (const [j, target] of cells(row).slice(first, first + line.length).entries()) {
        if (write(target, line[j].trim())) continue;
        flag(target, `“${line[j].trim()}”?`);
        part("unmatched").hidden = false;
      }
    }
    showState();
  });

  for (const type of ["click", "keydown", "input"]) editor.addEventListener(type, showState);

  const items = () => [...body.children].map((row) => cells(row).map((c) => [c.dataset.field, read(c)]).filter(([, value]) => value));
  sent.form.addEventListener("submit", () => {
    sent.value = JSON.stringify(items().filter((fields) => fields.length).map(Object.fromEntries));
  });

  body.append(...(JSON.parse(sent.value || "null") ?? [{}, {}, {}]).map((item) => newRow(item)));
  for (const [place, text] of Object.entries(JSON.parse(editor.dataset.problems))) {
    const [, index, field] = place.match(/(\d+)\]\.?(\w*)/);
    flag(cell(body.children[index], field || "name"), text);
  }
  // The first wrong cell is brought into the grid's view, wherever the page's own cursor goes.
  const wrong = body.querySelector("[aria-invalid]");
  if (wrong) body.closest(".item-grid").scrollTop = wrong.closest("tr").offsetTop - 80;
  showState();
}

// Spreadsheets copy cells separated by tabs, and quote those that hold a line break.
function spreadsheetRows(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\r\n]*))(\t|\r?\n|$)/g)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (!end) break;
    if (end !== "\t") rows.push([]);
  }
  return rows;
}

all("#items").forEach(editItems);
