// Draws up to some hundred thousand dots by writing pixels: a path for each would take tens of times longer.
import { channels, colour } from "./colours.js";

const MARGIN = 24;
const MOST_ZOOM = 200;
const FADED = 0.22; // how much of its colour a dot keeps while others are selected
const PIXELS_PER_FRAME = 1e6; // about 10 ms of drawing; past it, a map in motion shows a sample of its dots
const REST_MS = 120;
const MOST_LABELS = 40;
const LABEL_CHARACTERS = 24;
const LABEL_LIFT = 15; // pixels, so that a small intent shows under its name

const median = (values) => Float32Array.from(values).sort()[values.length >> 1];

export class Scatter {
  points = { ids: [], x: [], y: [], entries: [], legend: [] };
  centre = [0.5, 0.5];
  zoom = 1;
  chosen = null; // a flag for each point, while some are selected
  current = -1; // the point under the pointer, or the keyboard's
  outline = [];
  #labels = [];
  #image = null;
  #stale = true;
  #frame = 0;
  #moving = 0; // a timer, until the map has come to rest

  constructor(canvas) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  show(points) {
    this.points = points;
    const members = points.legend.map(() => []);
    points.entries.forEach((entry, point) => members[entry]?.push(point));
    this.#labels = points.legend
      .map((intent, entry) => ({ intent, own: members[entry] }))
      .filter(({ own }) => own.length)
      .sort((a, b) => b.own.length - a.own.length)
      .map(({ intent, own }) => {
        // On a member, since the middle of an intent that lies on two islands is in the sea.
        const [x, y] = [points.x, points.y].map((axis) => median(own.map((point) => axis[point])));
        const distance = (point) => (points.x[point] - x) ** 2 + (points.y[point] - y) ** 2;
        const letters = [...intent.title];
        const text = letters.length > LABEL_CHARACTERS ? `${letters.slice(0, LABEL_CHARACTERS - 1).join("")}…` : intent.title;
        return { text, named: intent.named, point: own.reduce((a, b) => (distance(b) < distance(a) ? b : a)) };
      });
    this.recolour();
  }

  recolour() {
    const hues = {};
    const tints = this.points.legend.map((intent) => (hues[intent.colour] ??= channels("--tint", `hue-${intent.colour}`)));
    const ground = channels("--surface");
    this.palette = Uint8Array.from([channels("--line-strong"), ...tints].flat());
    this.faded = this.palette.map((value, place) => FADED * value + (1 - FADED) * ground[place % 3]);
    this.ground = new Uint32Array(Uint8Array.of(...ground, 255).buffer)[0];
    this.ink = { text: colour("--text"), halo: colour("--surface", 0.8), accent: colour("--accent"), wash: colour("--accent", 0.1) };
    this.redraw();
  }

  /** Pixels for one unit of the map, across and down. The map is stretched to fill the canvas. */
  get scale() {
    return [this.canvas.clientWidth, this.canvas.clientHeight].map((side) => (side - 2 * MARGIN) * this.zoom);
  }

  /** A position is `offset + scale * coordinate` pixels from the canvas's corner. */
  get frame() {
    const [across, down] = this.scale;
    return [across, down, this.canvas.clientWidth / 2 - across * this.centre[0], this.canvas.clientHeight / 2 - down * this.centre[1]];
  }

  position(point, [across, down, left, top] = this.frame) {
    return [left + across * this.points.x[point], top + down * this.points.y[point]];
  }

  moveBy(dx, dy) {
    const scale = this.scale;
    this.centre = [dx, dy].map((pixels, axis) => Math.min(1, Math.max(0, this.centre[axis] - pixels / scale[axis])));
    clearTimeout(this.#moving);
    this.#moving = setTimeout(() => {
      this.#moving = 0;
      this.redraw();
    }, REST_MS);
    this.redraw();
  }

  /** Zoom, keeping the given pixel in place. */
  zoomBy(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const before = this.zoom;
    this.zoom = Math.min(MOST_ZOOM, Math.max(1, before * factor));
    const growth = this.zoom / before - 1;
    this.moveBy((this.canvas.clientWidth / 2 - x) * growth, (this.canvas.clientHeight / 2 - y) * growth);
    if (this.zoom === 1) this.centre = [0.5, 0.5];
  }

  /** The point for which `cost(dx, dy)`, in pixels from the given one, is least and below `limit`; else -1. */
  nearest(x, y, limit, cost = (dx, dy) => Math.sqrt(dx * dx + dy * dy)) {
    const [across, down, left, top] = this.frame;
    const { x: xs, y: ys } = this.points;
    let best = -1;
    for (let point = 0; point < xs.length; point++) {
      const value = cost(left + across * xs[point] - x, top + down * ys[point] - y);
      if (value < limit) [best, limit] = [point, value];
    }
    return best;
  }

  /** The points inside the outline, read from a filled copy of it, so that its length costs nothing per point. */
  enclosed() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const mask = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    this.outline.forEach(([x, y]) => mask.lineTo(x, y));
    mask.fill();
    const filled = mask.getImageData(0, 0, width, height).data;
    const frame = this.frame;
    return [...this.points.ids.keys()].filter((point) => {
      const [x, y] = this.position(point, frame).map(Math.floor);
      return x >= 0 && x < width && filled[4 * (y * width + x) + 3] > 127;
    });
  }

  /** Without `dots`, only what lies on top of them has changed. */
  redraw(dots = true) {
    this.#stale ||= dots;
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.canvas.clientWidth && this.palette) this.#paint();
    });
  }

  #paint() {
    const { canvas, context } = this;
    const density = Math.min(2, devicePixelRatio);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * density));
    if (this.#image?.width !== width || this.#image.height !== height) {
      Object.assign(canvas, { width, height });
      [this.#image, this.#stale] = [new ImageData(width, height), true];
    }
    if (this.#stale) this.#paintDots(density);
    this.#stale = false;
    context.putImageData(this.#image, 0, 0);
    context.setTransform(density, 0, 0, density, 0, 0);
    this.#paintLabels();
    this.#paintMarks();
  }

  #paintDots(density) {
    const { width, height } = this.#image;
    const data = new Uint8Array(this.#image.data.buffer); // the image's own array would clamp every write
    const { points: { x: xs, y: ys, entries }, chosen } = this;
    const [across, down, left, top] = this.frame.map((value) => value * density);
    // The more room each dot has, the larger it is.
    const room = Math.sqrt((across * down) / xs.length) / density;
    this.radius = Math.min(4.5, Math.max(0.9, 0.7 * Math.sqrt(room)));
    const { reach, offsets, opacities } = stamp(this.radius * density, width);
    new Uint32Array(data.buffer).fill(this.ground);
    const stride = this.#moving ? Math.ceil((xs.length * offsets.length) / PIXELS_PER_FRAME) : 1;
    for (let point = 0; point < xs.length; point += stride) {
      const x = (left + across * xs[point]) | 0;
      const y = (top + down * ys[point]) | 0;
      if (x < reach || y < reach || x >= width - reach || y >= height - reach) continue;
      const tint = 3 * (entries[point] + 1);
      const palette = chosen && !chosen[point] ? this.faded : this.palette;
      const red = palette[tint], green = palette[tint + 1], blue = palette[tint + 2];
      for (let k = 0, middle = 4 * (y * width + x); k < offsets.length; k++) {
        const at = middle + offsets[k], opacity = opacities[k];
        data[at] += ((red - data[at]) * opacity) >> 8;
        data[at + 1] += ((green - data[at + 1]) * opacity) >> 8;
        data[at + 2] += ((blue - data[at + 2]) * opacity) >> 8;
      }
    }
  }

  /** The names of the largest intents in view, as far as they fit side by side. */
  #paintLabels() {
    const { context, canvas, frame } = this;
    const family = getComputedStyle(canvas).fontFamily;
    const boxes = [];
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    for (const label of this.#labels) {
      let [x, y] = this.position(label.point, frame);
      y -= LABEL_LIFT;
      if (x < 0 || y < 8 || x > canvas.clientWidth || y > canvas.clientHeight - 8) continue;
      const font = `${label.named ? 600 : 450} 11.5px ${family}`;
      const half = (label.half ??= Object.assign(context, { font }).measureText(label.text).width / 2 + 6);
      x = Math.min(canvas.clientWidth - half, Math.max(half, x));
      if (boxes.some((box) => Math.abs(box.x - x) < box.half + half + 12 && Math.abs(box.y - y) < 30)) continue;
      context.beginPath();
      context.roundRect(x - half + 2, y - 8, 2 * half - 4, 16, 4);
      Object.assign(context, { fillStyle: this.ink.halo }).fill();
      Object.assign(context, { font, fillStyle: this.ink.text });
      context.fillText(label.text, x, y);
      if (boxes.push({ x, y, half }) === MOST_LABELS) break;
    }
  }

  #paintMarks() {
    const { context } = this;
    context.beginPath();
    this.outline.forEach(([x, y]) => context.lineTo(x, y));
    context.closePath();
    Object.assign(context, { lineWidth: 1.5, strokeStyle: this.ink.accent, fillStyle: this.ink.wash });
    context.fill();
    context.stroke();
    if (this.current < 0) return;
    context.beginPath();
    context.arc(...this.position(this.current), this.radius + 3, 0, 2 * Math.PI);
    Object.assign(context, { lineWidth: 2, strokeStyle: this.ink.text }).stroke();
  }
}

/** A disc with a soft edge: the offset in bytes of each of its pixels from the middle, and its opacity out of 256. */
function stamp(radius, width) {
  const reach = Math.ceil(radius);
  const [offsets, opacities] = [[], []];
  for (let dy = -reach; dy <= reach; dy++) {
    for (let dx = -reach; dx <= reach; dx++) {
      const cover = Math.min(1, radius + 0.5 - Math.hypot(dx, dy));
      if (cover < 0.1) continue;
      offsets.push(4 * (dy * width + dx));
      opacities.push(220 * cover);
    }
  }
  return { reach, offsets: Int32Array.from(offsets), opacities: Int32Array.from(opacities) };
}
