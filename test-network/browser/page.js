// What the tests do inside a page. Each call evaluates this expression anew.
(() => {
  const scope = () => [...document.querySelectorAll("dialog[open]")].sort((a) => (a.matches("#confirm, #signed-out") ? -1 : 1))[0] ?? document;
  const visible = (selector) => [...scope().querySelectorAll(selector)].filter((e) => e.checkVisibility());
  const words = (element) => (element.innerText || element.ariaLabel || "").trim().replace(/\s+/g, " ");

  // A target is the text of a button or link, or else a CSS selector. The page's content is
  // preferred to the navigation around it, and an open dialog to both.
  function find(target) {
    // A link of the side navigation may lie in a folded section.
    const folded = [...scope().querySelectorAll(".sidebar details:not([open]) a")].find((a) => a.title === target);
    if (folded) folded.closest("details").open = true;
    const named = visible("button, a, summary, label").filter((e) => words(e) === target);
    const found = named.find((e) => e.closest("main")) ?? named[0] ?? (/^[\x20-\x7e]/.test(target) && visible(target)[0]);
    if (!found) throw new Error(`${location.pathname} has no ${target}; it reads:\n${document.querySelector("main").innerText}`);
    if (found.disabled) throw new Error(`${target} is disabled`);
    return found;
  }

  return {
    locate(target) {
      const element = find(target);
      element.scrollIntoView({ block: "center", inline: "nearest" });
      const box = element.getClientRects()[0];
      return { x: box.x + box.width / 2, y: box.y + box.height / 2, confirms: "confirm" in element.dataset };
    },

    // A select, radio button or check box is chosen by its value or its label.
    fill(name, value) {
      const controls = visible(name.startsWith("#") ? name : `[name="${name}"]:not(.chip *)`);
      const control = controls.find((c) => !["radio", "checkbox"].includes(c.type) || c.value === value || words(c.parentElement) === value);
      if (!control) throw new Error(`${location.pathname} has no field ${name} that takes ${value}`);
      control.focus();
      if (["radio", "checkbox"].includes(control.type)) return control.checked || control.click();
      if (control.options) {
        const option = [...control.options].find((o) => o.value === value || o.text === value);
        if (!option) throw new Error(`${name} has no choice ${value}`);
        value = option.value;
      }
      control.value = value;
      for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
    },

    markLeft: () => void (document.left = true),

    // arrival is the HTTP status of the next page once it has loaded, and 0 until then.
    arrival: () => (!document.left && document.readyState === "complete" ? performance.getEntriesByType("navigation")[0].responseStatus : 0),

    paste(text) {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    },

    value: (selector) => document.querySelector(selector).value,

    texts: (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility()).map(words),

    // barriers lists the texts whose contrast with their ground is under WCAG's 4.5, and the controls without a name.
    barriers() {
      const channels = (color) => color.match(/[\d.]+/g).map(Number);
      const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
      const light = (color) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => sum + weight * linear(channels(color)[i] / 255), 0.05);
      const ground = (e) => {
        const color = getComputedStyle(e).backgroundColor;
        return channels(color).length === 3 ? color : ground(e.parentElement);
      };
      const found = new Set();
      for (const e of visible("body *:not(svg *, :disabled, option)")) {
        if (e.matches("a, button, summary") && !words(e) && !e.title) found.add(`${e.outerHTML} has no name`);
        if (![...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim())) continue;
        const pair = [light(getComputedStyle(e).color), light(ground(e))];
        if (Math.max(...pair) / Math.min(...pair) < 4.5) found.add(`“${words(e)}” is too faint`);
      }
      return [...found];
    },

    flaws() {
      const flaws = (document.documentElement.outerHTML.match(/⟦.*?⟧|&lt;no value&gt;|ZgotmplZ/g) ?? []).map((text) => `shows ${text}`);
      if (document.documentElement.scrollWidth > innerWidth) flaws.push("is wider than the window");
      for (const control of visible("input, select, textarea")) {
        if (!control.labels.length && !control.ariaLabel && !control.placeholder) flaws.push(`field ${control.name} has no label`);
      }
      return flaws;
    },
  };
})()
