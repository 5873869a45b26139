document.getElementById("tokens").addEventListener("click", async ({ target }) => {
  if (!target.matches(".secret, [data-copied]")) return;
  const field = document.querySelector(".secret");
  field.select();
  // Browsers offer the clipboard only over HTTPS and on localhost. Elsewhere the token is left selected.
  if (target === field || !navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  target.textContent = target.dataset.copied;
});
