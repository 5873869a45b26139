// Past answers: a changed row is drawn again, and the keyboard keeps its place in it.
{
  const list = document.getElementById("answers");
  let place = null;

  list.addEventListener("htmx:beforeRequest", ({ target }) => {
    const row = target.closest("li");
    const control = target.name === "verdict" ? `[value=${target.value}]` : `[name=${target.name || "commenting"}]`;
    place = [[...row.parentNode.children].indexOf(row), control];
  });
  list.addEventListener("htmx:afterSettle", ({ target }) => {
    if (place && target !== list) list.querySelector("ul").children[place[0]]?.querySelector(place[1])?.focus();
  });
  list.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (!target.matches("textarea") || event.isComposing) return;
    if (key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      target.form.requestSubmit();
    } else if (key === "Escape") {
      target.hidden = true;
      target.closest("li").querySelector("[name=commenting]").focus();
    }
  });
}
