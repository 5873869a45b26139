// A new link takes the place of the dialog that asked for it.
const linkDialog = document.getElementById("link");

linkDialog?.addEventListener("htmx:afterSwap", () => {
  document.querySelector("dialog[open]")?.close();
  linkDialog.showModal();
});

linkDialog?.addEventListener("click", async ({ target }) => {
  const field = linkDialog.querySelector("input");
  if (target === field) field.select();
  if (!target.dataset.copied) return;
  field.select();
  // Browsers offer the clipboard only over HTTPS and on localhost.
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
  else if (!document.execCommand("copy")) return;
  target.textContent = target.dataset.copied;
});
