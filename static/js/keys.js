// A key presses the control that has it in `data-key`. The help lists them by `data-key-label`, or by their text.
// (Under our content security policy, htmx's own key filters would fire on any key.)
const TYPING = "input:not([type=checkbox], [type=radio]), textarea, select";

function controls(scope) {
  return [...scope.querySelectorAll("[data-key]")].filter((c) => c.checkVisibility() || c.closest("#menu"));
}

document.addEventListener("keydown", (event) => {
  const altGraph = event.getModifierState?.("AltGraph");
  if (event.metaKey || ((event.ctrlKey || event.altKey) && !altGraph) || event.isComposing || !event.key) return;
  if (event.target.matches(TYPING)) {
    if (event.key === "Escape" || (event.key === "Enter" && event.target.id === "comment")) event.target.blur();
    return;
  }
  // Enter and space on a button are the button's own, but a held one must not press it again and again.
  if (["Enter", " "].includes(event.key) && event.target.matches("button, a, summary")) {
    if (event.repeat) event.preventDefault();
    return;
  }
  // On a French keyboard the digits need Shift; their keys count without it.
  const keys = [event.key.toLowerCase(), event.code.match(/^Digit(\d)$/)?.[1]];
  const present = controls(document.querySelector("dialog[open]") ?? document);
  const control = keys.map((key) => present.find((c) => c.dataset.key === key)).find(Boolean);
  if (!control) return;
  event.preventDefault();
  if (event.repeat) return;
  if (control.matches(TYPING)) control.focus();
  else control.click();
});

// The second click of a double click would land on the next pair, unseen.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button[data-key]")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

document.querySelector("[data-open=keys]")?.addEventListener("click", () => {
  const rows = new Map();
  for (const control of controls(document.getElementById("main")).concat(controls(document.getElementById("menu")))) {
    const words = [...control.childNodes].filter((node) => node.nodeName !== "KBD").map((node) => node.textContent);
    if (!rows.has(control.dataset.key)) rows.set(control.dataset.key, control.dataset.keyLabel ?? words.join("").trim());
  }
  const element = (tag, ...children) => {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  };
  const cap = (key) => element("kbd", key[0].toUpperCase() + key.slice(1));
  const list = [...rows].flatMap(([key, label]) => [element("dt", cap(key)), element("dd", label)]);
  document.querySelector("#keys dl").replaceChildren(...list);
});
