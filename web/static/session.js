// A session may end, or be replaced in another tab, while a form is open. What was typed outlasts both.

let sessionSeen = Date.now();
const sessionInDoubt = () => Date.now() - sessionSeen > 60_000;

// renewSession gives the page's forms the present session's token, and reports whether there is one.
async function renewSession() {
  const response = await fetch(`/session?account=${document.body.dataset.account}`, { redirect: "manual" }).catch(() => null);
  if (!response?.ok) return false;
  const token = await response.text();
  for (const field of all("[name=_csrf]")) field.value = token;
  sessionSeen = Date.now();
  return true;
}

// Typing is not idleness.
let typingSeen = Date.now();
on("input", ".workspace", () => {
  if (Date.now() - typingSeen < 60_000) return;
  typingSeen = Date.now();
  renewSession();
});

// This runs before any other handler, so that a form which cannot be sent stays as it is.
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!sessionInDoubt() || !form.matches(".workspace form[method=post]:not([action='/signout'])")) return;
  event.preventDefault();
  event.stopPropagation();
  if (await renewSession()) form.requestSubmit(submitter);
  else document.getElementById("signed-out").showModal();
}, { capture: true });
