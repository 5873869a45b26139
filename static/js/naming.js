// Naming intents in the list, one after another.
const listing = document.getElementById("listing");
const fields = () => [...listing.querySelectorAll(".naming:not([hidden]) [name=name]")];

function go(field) {
  field?.focus({ preventScroll: true });
  field?.closest("li").scrollIntoView({ block: "nearest" });
}

function edit(heading, editing) {
  heading.querySelector(".title").hidden = editing;
  heading.querySelector(".naming").hidden = !editing;
  heading.querySelector(editing ? "[name=name]" : ".rename").focus();
  if (editing) document.activeElement.select();
}

function cancel(field) {
  const heading = field.closest(".heading");
  const named = heading.querySelector(".title");
  field.value = field.defaultValue = named ? field.placeholder : "";
  heading.querySelector(".taken")?.remove();
  if (named) edit(heading, false);
}

listing.addEventListener("click", ({ target }) => {
  if (target.closest("#start-naming")) go(fields()[0]);
  if (target.closest(".rename")) edit(target.closest(".heading"), true);
});

// The next field is ready before the server replies, so that no key press is lost.
listing.addEventListener("submit", (event) => {
  const { target } = event;
  if (!target.matches(".naming")) return;
  const field = target.elements.name;
  const all = fields();
  field.value = field.value.trim() || field.placeholder;
  field.blur();
  if (!target.parentElement.querySelector(".title")) return go(all[all.indexOf(field) + 1]);
  if (field.value !== field.placeholder) return;
  event.preventDefault();
  event.stopPropagation();
  cancel(field);
}, true);

// Names that were begun and not yet saved outlive a new list.
let drafts = [];
listing.addEventListener("htmx:beforeSwap", ({ target }) => {
  const begun = (field) => field.value !== field.defaultValue || field.form.nextElementSibling;
  if (target === listing) drafts = fields().filter(begun).map((field) => [field.id, field.closest(".heading")]);
});
listing.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target !== listing) return;
  for (const [id, heading] of drafts) {
    document.getElementById(id)?.closest(".heading").replaceWith(heading);
    htmx.process(heading);
  }
});

listing.addEventListener("keydown", (event) => {
  const field = event.target;
  if (!field.matches(".naming input") || event.isComposing) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  // A held Enter would take every suggestion on the page.
  if (step || (event.key === "Enter" && event.repeat)) event.preventDefault();
  if (step) go(fields()[fields().indexOf(field) + step]);
  if (event.key === "Escape") cancel(field);
});
