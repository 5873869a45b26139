// Keeps #listing current without ever changing it under someone's hands.
// It follows the user's own changes. With `data-follows-refits` it follows every refit; with `data-still`, none;
// otherwise just the one that a change, or the change that led to this page, sets off. An empty list follows them all.
const listing = document.getElementById("listing");
const POINTER_REST_MS = 2500;
const REFIT_WITHIN_MS = 15000;
const GLANCE_MS = 400;
let due = null; // "changed" or "refitted"
let asked = null;
let awaitedUntil = Date.now() + REFIT_WITHIN_MS;
let shownAt = 0;
let pointedAt = 0;

function occupied(reason) {
  const fields = [...listing.querySelectorAll(".naming input[name=name]")];
  if (document.querySelector("dialog[open]") || listing.querySelector("form.htmx-request")) return true;
  if (fields.includes(document.activeElement)) return true;
  if (reason === "changed") return false;
  if (fields.some((field) => field.value !== field.defaultValue)) return true;
  const selecting = document.getElementById("selected")?.value || listing.querySelector(".taken");
  return Boolean(selecting) || document.hidden || Date.now() - pointedAt < POINTER_REST_MS;
}

function catchUp() {
  if (!due || occupied(due) || document.querySelector(".filters.htmx-request, #listing.htmx-request")) return;
  [asked, due] = [due, null];
  htmx.trigger(listing, "refresh");
}

setInterval(catchUp, 300);
listing.addEventListener("pointermove", () => (pointedAt = Date.now()));

document.addEventListener("changed", () => {
  [due, awaitedUntil] = ["changed", Infinity];
  setTimeout(catchUp);
});
document.addEventListener("refitted", () => {
  const awaited = Date.now() < awaitedUntil && !listing.matches("[data-still]");
  if (awaited || listing.matches("[data-follows-refits], :has(> .empty)")) due ??= "refitted";
  awaitedUntil = 0;
});

// The status strip tells only of refits after its first poll, and the first intents may have come just before it.
document.getElementById("status").addEventListener("htmx:afterRequest", () => {
  if (listing.matches("[data-follows-refits]:has(> .empty)")) due ??= "refitted";
}, { once: true });

// The user may have begun while the new list was on its way.
listing.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.requestConfig.elt !== listing || !occupied(asked)) return;
  detail.shouldSwap = false;
  due ??= asked;
});

// A screenful is confirmed once, and a key pressed twice does not confirm the next one unread.
listing.addEventListener("htmx:afterSwap", () => (shownAt = Date.now()));
listing.addEventListener("htmx:beforeRequest", (event) => {
  const { once } = event.detail.elt.dataset;
  if (once === "done" || (once === "" && Date.now() - shownAt < GLANCE_MS)) event.preventDefault();
});

document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, successful, requestConfig } }) => {
  if (!successful) return;
  if (elt.matches(".filters")) history.replaceState(null, "", xhr.responseURL);
  if (elt.matches("[data-once]")) elt.dataset.once = "done";
  if (requestConfig.verb === "post") elt.closest("dialog")?.close();
});

document.addEventListener("close", ({ target }) => {
  // What was typed in a long text is kept, in case Escape was pressed by mistake.
  if (!target.querySelector("textarea")) target.querySelector("form")?.reset();
}, true);
document.addEventListener("focusin", ({ target }) => target.matches("[data-select]") && target.select());
