// The intent picker (templates/parts/intent_picker.html). It filters in the browser, so Enter never outruns the list.
{
  const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().trim();
  const shown = (picker) => [...picker.querySelectorAll(".choices button:not([hidden])")];

  function filter(picker) {
    const typed = picker.querySelector("input").value.trim();
    const words = fold(typed).split(/[\s_]+/);
    let exact, inTitle;
    for (const choice of picker.querySelectorAll("[name=intent]")) {
      const [title, whole] = [choice.firstElementChild, choice].map((part) => fold(part.textContent));
      choice.hidden = !words.every((word) => whole.includes(word));
      if (title === fold(typed)) exact ??= choice;
      if (words.every((word) => title.includes(word))) inTitle ??= choice;
    }
    const create = picker.querySelector("[name=new_name]");
    if (create) {
      create.value = create.querySelector("bdi").textContent = typed;
      create.hidden = !typed || Boolean(exact);
    }
    const choices = shown(picker);
    picker.querySelector(".choices > p").hidden = choices.length > 0;
    picker.querySelector(".first")?.classList.remove("first");
    if (typed) (exact ?? inTitle ?? choices[0])?.classList.add("first");
    picker.querySelector(".first")?.scrollIntoView({ block: "nearest" });
  }

  document.addEventListener("input", ({ target }) => target.matches(".picker input") && filter(target.closest(".picker")));

  document.addEventListener("htmx:afterSwap", ({ target }) => {
    const picker = target.closest(".picker");
    if (!picker) return;
    filter(picker);
    if (picker.hasAttribute("data-entered")) picker.querySelector(".first")?.click();
    picker.removeAttribute("data-entered");
    picker.setAttribute("data-loaded", "");
  });

  document.addEventListener("close", ({ target }) => {
    for (const picker of target.querySelectorAll(".picker")) {
      picker.querySelector("input").value = "";
      picker.querySelector("[hx-get]").replaceChildren();
      picker.removeAttribute("data-loaded");
      picker.removeAttribute("data-entered");
    }
  }, true);

  document.addEventListener("keydown", (event) => {
    const picker = event.target.closest?.(".picker");
    if (!picker || event.isComposing) return;
    const input = picker.querySelector("input");
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      const stops = [input, ...shown(picker)];
      stops[stops.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Enter" && event.target === input) {
      event.preventDefault();
      // Before the list has come, every name would look new.
      if (picker.hasAttribute("data-loaded")) picker.querySelector(".first")?.click();
      else picker.setAttribute("data-entered", "");
    } else if (event.key === "Escape" && picker.closest("dialog")) {
      picker.closest("dialog").close(); // a search field would only empty itself
      event.stopImmediatePropagation();
    }
  }, true);
}
