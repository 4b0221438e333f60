// Choosing one of many: an option of a long select, or an entry of the catalog.

// latest returns a function that fetches part of a page after a pause in typing, and drops any
// answer that a later request has overtaken. No address shows nothing.
function latest(show) {
  let timer, current;
  return (address) => {
    clearTimeout(timer);
    current = address;
    if (!address) return show("");
    timer = setTimeout(async () => {
      const response = await fetch(address).catch(() => null);
      const html = response?.ok && !response.redirected ? await response.text() : "";
      if (address === current) show(html);
    }, 200);
  };
}

// offer lets the buttons in a box's candidates be chosen by mouse, or by the arrows and Enter.
function offer(box, choose) {
  const input = box.querySelector("input[type=text]");
  const candidates = box.querySelector(".candidates");
  box.addEventListener("keydown", (event) => {
    if (event.isComposing || candidates.hidden) return;
    const choices = all("button", candidates);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) (choices[choices.indexOf(event.target) + step] ?? input).focus();
    else if (event.key === "Enter" && event.target === input) choices[0]?.click();
    else return;
    event.preventDefault();
  });
  candidates.addEventListener("mousedown", (event) => event.preventDefault());
  candidates.addEventListener("click", ({ target }) => {
    const choice = target.closest("button");
    if (choice) choose(choice);
  });
  return { input, candidates };
}

// offerEntries returns a function that offers the entries that a text finds, or none for null.
function offerEntries(box, levels, choose) {
  const { input, candidates } = offer(box, (choice) => {
    close();
    choose(choice);
  });
  const ask = latest((html) => {
    candidates.innerHTML = html;
    candidates.hidden = !html || !box.contains(document.activeElement);
  });
  const close = () => {
    input.focus();
    ask(null);
  };
  box.addEventListener("focusout", ({ relatedTarget }) => (candidates.hidden ||= !box.contains(relatedTarget)));
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || candidates.hidden) return;
    event.preventDefault(); // which would close a dialog too
    close();
  });
  return (text) => {
    candidates.hidden = true; // or Enter would choose what an earlier text found
    ask(text === null ? null : `/entries/pick?${levels}&q=${encodeURIComponent(text)}`);
  };
}

for (const box of all("[data-entry]")) {
  const input = box.querySelector("input");
  let chosen = input.value;
  const search = offerEntries(box, box.dataset.entry, (choice) => {
    input.value = chosen = choice.value;
    if (input.form.matches(".filter")) input.form.requestSubmit();
  });
  const holdsCode = () => input.value === chosen || /^[\d/\s-]*$/.test(input.value);
  input.addEventListener("input", () => search(holdsCode() ? null : input.value));
  // A list is filtered by a code, so a name must first be turned into one.
  input.closest(".filter")?.addEventListener("submit", (event) => {
    if (holdsCode()) return;
    event.preventDefault();
    input.focus();
    search(input.value);
  });
}

// matching keeps the options that hold a text, and then those that hold its characters in order, as
// 市场监督管理局 holds the short name 市监局. The shortest names come first, being the closest.
function matching(options, typed) {
  const text = typed.toLowerCase().replace(/\s/g, "");
  if (!text) return options;
  const name = (option) => option.text.toLowerCase();
  const holdsInOrder = (option) => {
    let from = 0;
    return [...text].every((character) => (from = name(option).indexOf(character, from) + 1));
  };
  const rank = (option) => (name(option).includes(text) ? 0 : 1000) + option.text.length;
  return options.filter((option) => option.value === text || (option.value && holdsInOrder(option))).sort((a, b) => rank(a) - rank(b));
}

// A long select opens a list with a search box in place of the browser's own. It stays the form's control.
function openFinder(select) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const finder = make("div", { className: "finder", popover: "auto" });
  finder.append(make("input", { type: "text", placeholder: select.dataset.find }), make("div", { className: "candidates" }));
  const { input, candidates } = offer(finder, ({ value }) => {
    finder.hidePopover();
    select.value = value;
    for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
  });
  const list = () => {
    const found = matching([...select.options], input.value);
    const buttons = found.map(({ value, text }) => make("button", { type: "button", tabIndex: -1, value, textContent: text }));
    candidates.replaceChildren(...(found.length ? buttons : [make("p", { className: "muted", textContent: select.dataset.none })]));
    candidates.scrollTop = 0;
  };
  input.addEventListener("input", list);
  finder.addEventListener("toggle", ({ newState }) => newState === "closed" && finder.remove());
  finder.addEventListener("keydown", ({ key }) => key === "Tab" && finder.hidePopover());
  list();
  select.after(finder);
  select.focus(); // where the keyboard returns when the list closes
  finder.showPopover();
  const { left, bottom } = select.getBoundingClientRect();
  finder.style.left = `${scrollX + Math.max(Math.min(left, innerWidth - finder.offsetWidth - 24), 0)}px`;
  finder.style.top = `${scrollY + Math.max(Math.min(bottom + 4, innerHeight - finder.offsetHeight - 8), 0)}px`;
  input.focus();
}
on("mousedown", "select[data-find]", (_, event) => event.preventDefault());
on("click", "select[data-find]", openFinder);
on("keydown", "select[data-find]", (select, event) => {
  if (![" ", "Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
  event.preventDefault();
  openFinder(select);
});
