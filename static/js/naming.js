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

listing.addEventListener("click", ({ target }) => {
  if (target.closest("#start-naming")) go(fields()[0]);
  if (target.closest(".rename")) edit(target.closest(".heading"), true);
});

// The next field is ready before the server replies, so that no key press is lost.
listing.addEventListener("submit", ({ target }) => {
  if (!target.matches(".naming")) return;
  const field = target.elements.name;
  const all = fields();
  field.value = field.value.trim() || field.placeholder;
  field.blur();
  if (!target.parentElement.querySelector(".title")) go(all[all.indexOf(field) + 1]);
}, true);

listing.addEventListener("keydown", (event) => {
  const field = event.target;
  if (!field.matches(".naming input") || event.isComposing) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  // A held Enter would take every suggestion on the page.
  if (step || (event.key === "Enter" && event.repeat)) event.preventDefault();
  if (step) go(fields()[fields().indexOf(field) + step]);
  if (event.key === "Escape") {
    const heading = field.closest(".heading");
    field.value = field.defaultValue = heading.querySelector(".title") ? field.placeholder : "";
    heading.querySelector(".taken")?.remove();
    if (heading.querySelector(".title")) edit(heading, false);
  }
});
