// The utterances that the bar of actions applies to. Lists tick them, and the map draws around them.
const field = document.getElementById("selected");
const bar = document.getElementById("selection");
const details = document.getElementById("details");
const boxes = () => [...document.querySelectorAll("input.select")];
let lastTicked = null;

export let selected = new Set();

export function select(ids) {
  selected = new Set(ids);
  field.value = [...selected].join(",");
  bar.hidden = !selected.size;
  for (const count of document.querySelectorAll("[data-count]")) {
    count.textContent = selected.size.toLocaleString(document.documentElement.lang);
  }
  tick();
  document.dispatchEvent(new Event("selected"));
}

function tick() {
  const all = boxes();
  for (const box of all) box.checked = selected.has(Number(box.value));
  const ticked = all.filter((box) => box.checked).length;
  const whole = ticked > 0 && ticked === all.length;
  Object.assign(document.getElementById("select-page") ?? {}, { checked: whole, indeterminate: ticked > 0 && !whole });
  Object.assign(document.getElementById("select-all") ?? {}, { hidden: !whole || selected.size > ticked });
}

document.addEventListener("click", ({ target, shiftKey }) => {
  if (target.closest("#select-none")) select([]);
  if (target.id === "select-page") select(target.checked ? boxes().map((box) => Number(box.value)) : []);
  if (!target.matches("input.select")) return;
  const all = boxes();
  const here = all.indexOf(target);
  const from = shiftKey && all.includes(lastTicked) ? all.indexOf(lastTicked) : here;
  const next = new Set(selected);
  for (const box of all.slice(Math.min(from, here), Math.max(from, here) + 1)) {
    next[target.checked ? "add" : "delete"](Number(box.value));
  }
  lastTicked = target;
  select(next);
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !event.target.matches("input.select, #select-page")) return;
  event.preventDefault();
  boxes()[boxes().indexOf(event.target) + step]?.focus();
});

document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, successful } }) => {
  if (!successful) return;
  if (elt.id === "select-all") select(xhr.responseText.split(",").filter(Boolean).map(Number));
  // What a new search hides must not stay selected unseen.
  if (elt.matches(".filters, #selection button, form[hx-include='#selected']")) select([]);
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target === details) details.showModal();
  if (target.id === "listing") tick();
});

select([]);
