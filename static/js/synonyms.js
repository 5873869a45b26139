// The Synonyms page: a row turns into its form and back, and the form for new words empties once it is saved.
{
  const list = document.getElementById("synonyms");

  list.addEventListener("click", ({ target }) => {
    const form = target.closest("[data-edit]")?.closest("li").querySelector("form");
    if (form) Object.assign(form, { hidden: false }).elements.synonyms.focus();
  });
  list.addEventListener("keydown", ({ target, key }) => key === "Escape" && target.form?.matches(".synonym") && target.form.reset());
  list.addEventListener("reset", ({ target: form }) => {
    form.hidden = true;
    form.closest("li").querySelector("[data-edit]").focus();
  });
  list.addEventListener("htmx:afterSettle", ({ target }) => target.matches("li") && target.querySelector("[data-edit]")?.focus());
  document.getElementById("add")?.addEventListener("htmx:afterRequest", ({ target: form, detail }) => {
    if (!detail.successful) return;
    form.reset();
    form.elements.value.focus();
  });
}
