// The estimated share of right labels over the answers, with its range.
import { colour, scheme } from "./colours.js";

const HEIGHT = 230;
const language = document.documentElement.lang;
const percent = new Intl.NumberFormat(language, { style: "percent" }).format;
const number = new Intl.NumberFormat(language).format;
const sizes = new ResizeObserver(([{ contentRect }]) => plot?.setSize({ width: contentRect.width, height: HEIGHT }));
let plot = null;

function draw() {
  plot?.destroy();
  plot = null;
  sizes.disconnect();
  const place = document.getElementById("curve");
  if (!place) return;
  const data = JSON.parse(document.getElementById("curve-data").textContent);
  const reading = Object.assign(document.createElement("p"), { className: "muted small" });
  place.replaceChildren(reading);
  const font = `12px ${getComputedStyle(place).fontFamily}`;
  const axis = { stroke: colour("--muted"), font, labelFont: font, ticks: { show: false } };
  const edge = { stroke: "transparent", points: { show: false } };

  function read({ cursor: { idx } }) {
    const [answers, accuracy, low, high] = data.map((column) => column[idx]);
    const values = { answers: number(answers), accuracy: percent(accuracy), low: percent(low), high: percent(high) };
    reading.textContent = answers === undefined ? "" : place.dataset.reading.replace(/\{(\w+)\}/g, (_, name) => values[name]);
  }

  plot = new uPlot({
    width: place.clientWidth,
    height: HEIGHT,
    padding: [8, 12, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { size: (_, series) => (series === 1 ? 8 : 0) } },
    scales: { x: { time: false }, y: { range: (_, least) => [Math.min(0.8, Math.floor(least * 10) / 10), 1] } },
    axes: [
      { ...axis, label: place.dataset.answers, size: 26, labelSize: 18, space: 60, grid: { show: false },
        incrs: [0, 1, 2, 3, 4, 5].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power)),
        values: (_, ticks) => ticks.map(number) },
      { ...axis, size: 48, grid: { stroke: colour("--line"), width: 1 }, incrs: [0.05, 0.1, 0.2], values: (_, ticks) => ticks.map(percent) },
    ],
    series: [{}, { stroke: colour("--accent"), width: 2, points: { show: false } }, edge, edge],
    bands: [{ series: [3, 2], fill: colour("--accent", 0.14) }],
    hooks: { setCursor: [read] },
  }, data, place);
  sizes.observe(place);
}

draw();
scheme.addEventListener("change", draw);
document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "listing" && draw());
