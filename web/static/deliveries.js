// A link marked data-start is followed as soon as the page has it, and not again on a reload.
function startDownload() {
  const link = document.querySelector("a[data-start]");
  if (!link) return;
  link.removeAttribute("data-start");
  history.replaceState(null, "", location.pathname);
  link.click();
}
addEventListener("load", () => {
  if (!new URLSearchParams(location.search).has("start")) return;
  new MutationObserver(startDownload).observe(document.body, { childList: true });
  setTimeout(startDownload);
});
