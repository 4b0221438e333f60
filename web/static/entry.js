// A list of the agency's entries follows what is typed in its fields.
for (const list of all("datalist[data-own]")) {
  const search = latest((html) => {
    all("option:not([data-keep])", list).forEach((option) => option.remove());
    list.insertAdjacentHTML("beforeend", html);
  });
  document.addEventListener("input", ({ target }) => {
    if (target.list === list) search(`/entries/own?state=${list.dataset.own}&q=${encodeURIComponent(target.value)}`);
  });
}

// Chips: tags are typed, and entries are picked from a search.
for (const field of all("[data-chips]")) {
  const input = field.querySelector("input[type=text]");
  const candidates = field.querySelector(".candidates");

  const add = (value, text) => {
    all(".chip input", field).find((box) => box.value === value)?.parentElement.remove();
    const chip = Object.assign(document.createElement("label"), { className: "chip" });
    chip.append(Object.assign(document.createElement("input"), { type: "checkbox", name: input.name, value, checked: true }), text);
    input.before(chip);
    input.value = "";
  };
  const addTyped = () => input.value.split(/[,，、;；]/).map((tag) => tag.trim()).filter(Boolean).forEach((tag) => add(tag, tag));

  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Backspace" && !input.value) all(".chip", field).at(-1)?.remove();
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (!candidates) addTyped();
  });

  if (!candidates) {
    input.addEventListener("change", addTyped);
    continue;
  }
  const search = offerEntries(field, field.dataset.pick, (choice) => add(choice.value, choice.dataset.label));
  for (const type of ["input", "click"]) input.addEventListener(type, () => search(input.value));
}

for (const form of all(".entry-form")) {
  // Entries like this one are suggested as its name and items are typed.
  const similar = document.getElementById("similar");
  const suggest = latest((html) => {
    similar.innerHTML = html;
    similar.hidden = !html;
  });
  const look = () => {
    const items = all("[data-field=name]", form).filter((c) => c.value).slice(0, 40).map((c) => ["item", c.value.slice(0, 20)]);
    suggest("/entries/similar?" + new URLSearchParams([["code", similar.dataset.code], ["name", form.elements.name.value], ...items]));
  };
  form.elements.name.addEventListener("input", look);
  on("change", "[data-field=name]", look);

  // Leaving the page asks first once something has been typed.
  let unsaved = "refused" in form.dataset;
  for (const type of ["input", "paste"]) form.addEventListener(type, () => (unsaved = true));
  form.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}
