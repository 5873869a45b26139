// The Export form: each kind of format has its own default for predictions, and typing a number picks its option.
const form = document.getElementById("export");
let chosen = false;

form?.addEventListener("input", ({ target }) => {
  if (target.dataset.ticks) target.parentElement.querySelector(`[name=${target.dataset.ticks}]`).checked = true;
  if (target.name === "predictions" || target.dataset.ticks === "predictions") chosen = true;
  const usual = target.dataset.predictions;
  // "All" is harmless where the file says which labels are guesses, so that choice does not carry over to a platform.
  if (usual && (!chosen || (usual === "sure" && form.elements.predictions.value === "all"))) {
    form.elements.predictions.value = usual;
  }
  // A file on show was made with other choices.
  document.getElementById("outcome").replaceChildren();
});

// The form fills a small screen, and what it leads to comes below it.
document.addEventListener("htmx:afterSettle", ({ target }) => {
  target.closest("#outcome")?.scrollIntoView({ block: "nearest" });
});
