// The map of the utterances: loading it, and what pointer and keys do on it.
import { scheme } from "./colours.js";
import { Scatter } from "./scatter.js";
import { select, selected } from "./selection.js";

const HOVER_PIXELS = 14;
const HOVER_REST_MS = 60;
const CLICK_PIXELS = 4;
const RELOAD_MS = 10000; // while a team answers, refits come faster than a large map is worth loading
const SAMPLE = 6;

const map = document.getElementById("map");
const canvas = map.querySelector("canvas");
const lasso = document.getElementById("lasso");
const tip = document.getElementById("tip");
const sample = document.getElementById("sample");
const scatter = new Scatter(canvas);
const pointers = new Map();
let texts = new Map();
let gesture = null;
let [due, loadedAt, loading] = [true, 0, false];

/** The layout is that of `annotation.maps.payload`. */
function parse(buffer) {
  const start = 4 + new DataView(buffer).getUint32(0, true);
  const count = (buffer.byteLength - start) / 20;
  return {
    legend: JSON.parse(new TextDecoder().decode(buffer.slice(4, start))),
    ids: new Float64Array(buffer, start, count),
    x: new Float32Array(buffer, start + 8 * count, count),
    y: new Float32Array(buffer, start + 12 * count, count),
    entries: new Int32Array(buffer, start + 16 * count, count),
  };
}

async function load() {
  if (!due || loading || gesture || document.hidden || Date.now() - loadedAt < RELOAD_MS) return;
  [due, loading, loadedAt] = [false, true, Date.now()];
  try {
    const response = await fetch(map.dataset.points, { redirect: "error" });
    if (!response.ok) throw new Error(response.statusText);
    if (response.status === 200) {
      const current = scatter.points.ids[scatter.current];
      scatter.show(parse(await response.arrayBuffer()));
      scatter.current = scatter.points.ids.indexOf(current);
      [texts, canvas.hidden] = [new Map(), false];
      showSelection();
    }
    due ||= response.headers.get("X-Map") === "drawing";
    explain(response.headers.get("X-Map"));
  } catch {
    due = true;
    explain("unreachable");
  }
  loading = false;
}

/** Says why there is no map, unless an earlier one is still there. */
function explain(why) {
  for (const note of map.querySelectorAll("[data-why]")) note.hidden = !canvas.hidden || note.dataset.why !== why;
}

async function textsOf(ids) {
  const [known, missing] = [texts, ids.filter((id) => !texts.has(id))];
  if (missing.length) {
    const found = await fetch(`${map.dataset.texts}?ids=${missing}`).then((reply) => reply.json()).catch(() => ({}));
    for (const [id, text] of Object.entries(found)) known.set(Number(id), text);
  }
  return ids.map((id) => known.get(id) ?? "…");
}

async function pointAt(point) {
  if (point === scatter.current) return;
  scatter.current = point;
  scatter.redraw(false);
  const box = tip.firstElementChild;
  box.hidden = true;
  if (point < 0) return;
  await new Promise((resolve) => setTimeout(resolve, HOVER_REST_MS));
  if (point !== scatter.current) return;
  const [text] = await textsOf([scatter.points.ids[point]]);
  if (point !== scatter.current) return;
  const intent = scatter.points.legend[scatter.points.entries[point]];
  box.querySelector(".utterance").textContent = text;
  box.querySelector("bdi").textContent = intent?.title ?? map.dataset.unsorted;
  box.querySelector("span").className = intent ? `intent hue-${intent.colour}${intent.named ? "" : " suggested"}` : "muted";
  box.hidden = false;
  const [x, y] = scatter.position(point);
  const left = Math.max(4, Math.min(x + 14, canvas.clientWidth - tip.offsetWidth - 4));
  const top = y + 14 + tip.offsetHeight > canvas.clientHeight ? y - 14 - tip.offsetHeight : y + 14;
  tip.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
}

/** Fades the other dots, and shows a few texts so that nobody acts on dots alone. */
async function showSelection() {
  const now = selected;
  scatter.chosen = now.size ? Uint8Array.from(scatter.points.ids, (id) => now.has(id)) : null;
  scatter.redraw();
  const ids = [...now].filter((_, place) => place % Math.ceil(now.size / SAMPLE) === 0);
  const shown = await textsOf(ids);
  if (now !== selected) return;
  const item = (textContent) => Object.assign(document.createElement("li"), { textContent, dir: "auto", className: "clipped" });
  sample.querySelector("ul").replaceChildren(...shown.map(item));
  sample.hidden = !now.size;
}

function toggle(point) {
  const [id, next] = [scatter.points.ids[point], new Set(selected)];
  if (!next.delete(id)) next.add(id);
  select(next);
}

function setLasso(on) {
  lasso.ariaPressed = on;
  canvas.classList.toggle("lassoing", on);
}

canvas.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
  gesture = { travelled: 0, lasso: pointers.size === 1 && (event.shiftKey || lasso.ariaPressed === "true") };
  scatter.outline = gesture.lasso ? [[event.offsetX, event.offsetY]] : [];
});

canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
  if (!pointers.has(pointerId)) return pointAt(scatter.nearest(x, y, HOVER_PIXELS));
  const [fromX, fromY] = pointers.get(pointerId);
  const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
  pointers.set(pointerId, [x, y]);
  gesture.travelled += Math.hypot(x - fromX, y - fromY);
  if (gesture.travelled > CLICK_PIXELS) pointAt(-1);
  if (other) scatter.zoomBy(Math.hypot(x - other[0], y - other[1]) / (Math.hypot(fromX - other[0], fromY - other[1]) || 1), ...other);
  else if (gesture.lasso) scatter.outline.push([x, y]);
  else scatter.moveBy(x - fromX, y - fromY);
  scatter.redraw(false);
});

for (const type of ["pointerup", "pointercancel"]) {
  canvas.addEventListener(type, (event) => {
    if (!pointers.delete(event.pointerId) || pointers.size) return;
    if (type === "pointerup" && gesture.travelled <= CLICK_PIXELS) {
      const point = scatter.nearest(event.offsetX, event.offsetY, HOVER_PIXELS);
      pointAt(point);
      if (point >= 0 && gesture.lasso) toggle(point);
    } else if (type === "pointerup" && gesture.lasso) {
      select([...selected, ...scatter.enclosed().map((point) => scatter.points.ids[point])]);
      setLasso(false);
    }
    [gesture, scatter.outline] = [null, []];
    scatter.redraw(false);
  });
}

canvas.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || pointAt(-1));
canvas.addEventListener("blur", () => pointAt(-1));
canvas.addEventListener("dblclick", ({ offsetX, offsetY }) => {
  const intent = scatter.points.legend[scatter.points.entries[scatter.nearest(offsetX, offsetY, HOVER_PIXELS)]];
  if (intent && !selected.size) location.assign(`${map.dataset.intents}${intent.id}/`);
});

// Until the map has been clicked, the wheel scrolls the page past it. A pinch on a touchpad comes with Ctrl.
canvas.addEventListener("wheel", (event) => {
  if (document.activeElement !== canvas && !event.ctrlKey) return;
  event.preventDefault();
  pointAt(-1);
  scatter.zoomBy(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150), event.offsetX, event.offsetY);
}, { passive: false });

canvas.addEventListener("keydown", (event) => {
  const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
  if (across === undefined && event.key !== " ") return;
  event.preventDefault();
  if (event.key === " ") return scatter.current >= 0 && toggle(scatter.current);
  const middle = [canvas.clientWidth / 2, canvas.clientHeight / 2];
  // The next dot that way, a stride off at least, and straight ahead rather than to the side.
  const ahead = (dx, dy) => (dx * across + dy * down > 8 ? dx * across + dy * down + 2 * Math.abs(dx * down + dy * across) : Infinity);
  const point = scatter.current < 0 ? scatter.nearest(...middle, Infinity) : scatter.nearest(...scatter.position(scatter.current), Infinity, ahead);
  if (point < 0) return;
  const [dx, dy] = scatter.position(point).map((pixels, axis) => middle[axis] - pixels);
  if (Math.abs(dx) > middle[0] || Math.abs(dy) > middle[1]) scatter.moveBy(dx, dy);
  pointAt(point);
});

map.addEventListener("click", ({ target }) => {
  const button = target.closest("#lasso, [data-zoom]");
  if (!button) return;
  if (button === lasso) return setLasso(lasso.ariaPressed !== "true");
  const around = scatter.current < 0 ? [] : scatter.position(scatter.current);
  scatter.zoomBy(Number(button.dataset.zoom), ...around);
  pointAt(-1);
});

for (const name of ["changed", "job-done", "refitted"]) {
  document.addEventListener(name, () => {
    due = true;
    if (name !== "refitted") loadedAt = 0;
    load();
  });
}
document.addEventListener("selected", showSelection);
scheme.addEventListener("change", () => scatter.recolour());
setInterval(load, 1000);
load();
