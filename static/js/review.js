// The Review inbox: moving through the list, and ticking findings.
{
  const inbox = document.getElementById("inbox");
  const chooser = document.getElementById("chooser");
  const all = (selector) => [...inbox.querySelectorAll(selector)];
  const current = () => inbox.querySelector("#list [aria-current]");
  const sideBySide = matchMedia("(width > 70rem)");

  function mark(row) {
    current()?.removeAttribute("aria-current");
    row.ariaCurrent = "true";
    inbox.querySelector("[name=position]").value = all("#list li").indexOf(row);
    if (sideBySide.matches) row.scrollIntoView({ block: "nearest" });
  }

  function step(by) {
    const rows = all("#list li");
    const next = rows[rows.indexOf(current()) + by];
    (next?.querySelector("a") ?? document.getElementById(by > 0 ? "page-after" : "page-before"))?.click();
  }

  function countTicks() {
    const boxes = all("[name=picked]");
    const ticked = boxes.filter((box) => box.checked).length;
    const everything = inbox.querySelector("[name=everything]");
    Object.assign(document.getElementById("tick-all"), {
      checked: ticked === boxes.length,
      indeterminate: ticked > 0 && ticked < boxes.length,
    });
    if (everything && ticked < boxes.length) everything.checked = false;
    document.getElementById("ticked").value = everything?.checked ? everything.dataset.count : ticked;
  }

  function tickAll(checked) {
    all("[name=picked]").forEach((box) => (box.checked = checked));
    countTicks();
  }

  inbox.addEventListener("change", ({ target }) => {
    if (target.id === "tick-all") tickAll(target.checked);
    else if (target.name === "everything" && target.checked) tickAll(true);
    else if (target.name === "everything" || target.name === "picked") countTicks();
  });

  inbox.addEventListener("click", ({ target }) => {
    const by = target.closest("[data-step]")?.dataset.step;
    if (by === "tick") current().querySelector("input").click();
    else if (by) step(Number(by));
    if (target.closest("#untick")) tickAll(false);
  });
  // Before htmx sends the link's request, which says where in the list we are.
  inbox.addEventListener("click", ({ target }) => target.closest("#list li a") && mark(target.closest("li")), true);
  // Enter on a tick box would submit the form, and so accept.
  inbox.addEventListener("keydown", (event) => event.key === "Enter" && event.target.type === "checkbox" && event.preventDefault());
  inbox.addEventListener("focusin", ({ target }) => target.name === "name" && target.select());

  document.addEventListener("keydown", (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by || !sideBySide.matches || !current() || event.target.closest("dialog, .evidence")) return;
    event.preventDefault();
    step(by);
  });

  // A refresh must not wipe what someone is in the middle of.
  inbox.addEventListener("htmx:confirm", (event) => {
    if (event.target.id !== "refresh") return;
    const touched = (field) => field.checked !== field.defaultChecked || (field.name === "name" && field.value !== field.defaultValue);
    if (chooser?.open || document.activeElement.name === "name" || all("#findings input").some(touched)) event.preventDefault();
  });

  inbox.addEventListener("htmx:afterSwap", ({ target, detail }) => {
    if (target === inbox && current()) mark(current());
    if (detail.requestConfig?.elt.id === "refresh") return;
    if (target === inbox) chooser?.close();
    const words = ["done", "subject"].map((id) => document.getElementById(id)?.textContent ?? "");
    document.getElementById("said").textContent = words.slice(target === inbox ? 0 : 1).join(" ");
    if (!sideBySide.matches) inbox.querySelector(target === inbox ? "#done" : "#finding")?.scrollIntoView();
  });
  if (current()) mark(current());
}
