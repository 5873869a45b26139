// What every page shares: messages, failed requests, dialogs and the status strip.
const toasts = document.getElementById("toasts");
const TOAST_MS = 8000;

function fade(toast) {
  setTimeout(() => (toast.matches(":hover, :focus-within") ? fade(toast) : toast.remove()), TOAST_MS);
}

function complain(text) {
  const toast = Object.assign(document.createElement("div"), { className: "toast error", textContent: text });
  // An open dialog covers the page, so the message goes inside it.
  const place = document.querySelector("dialog[open]") ?? toasts;
  place.querySelector(".toast.error")?.remove();
  place.append(toast);
  if (place !== toasts) {
    toast.role = "alert";
    fade(toast);
  }
}

[...toasts.children].forEach(fade);
new MutationObserver((changes) => {
  changes.flatMap((change) => [...change.addedNodes]).filter((node) => node.matches?.(".toast")).forEach(fade);
}).observe(toasts, { childList: true });

// Polls carry `data-quiet`: they fail silently, and try again by themselves.
document.addEventListener("htmx:sendError", ({ detail }) => {
  if (!detail.elt.matches("[data-quiet]")) complain(toasts.dataset.offline);
});
document.addEventListener("htmx:responseError", ({ detail: { elt, xhr } }) => {
  const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  if (!elt.matches("[data-quiet]")) complain(plain ? xhr.responseText : toasts.dataset.failed);
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt.id === "status") detail.parameters.seen = detail.elt.dataset.seen ?? "";
  if (detail.elt.matches("[data-names-change]")) detail.parameters.changed = detail.triggeringEvent.target.name;
});
document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, successful } }) => {
  if (elt.id === "status" && successful) elt.dataset.seen = xhr.getResponseHeader("X-Seen");
});
document.addEventListener("change", (event) => {
  if (event.target.closest("[data-no-change]")) event.stopPropagation();
}, true);

document.addEventListener("click", ({ target }) => {
  const { open, reveal } = target.closest("[data-open], [data-reveal]")?.dataset ?? {};
  if (open) document.getElementById(open).showModal();
  if (reveal) Object.assign(document.getElementById(reveal), { hidden: false }).focus();
  target.closest("[data-close]")?.closest("dialog").close();
});
