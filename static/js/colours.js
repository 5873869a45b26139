// The stylesheet's colours for canvases, which know neither custom properties nor light-dark().
const pixel = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
export const scheme = matchMedia("(prefers-color-scheme: dark)");

/** [red, green, blue] of a custom property, on an element of the given class. */
export function channels(property, className = "") {
  const probe = Object.assign(document.createElement("span"), { className, hidden: true });
  probe.style.color = `var(${property})`;
  document.body.append(probe);
  pixel.fillStyle = getComputedStyle(probe).color;
  probe.remove();
  pixel.fillRect(0, 0, 1, 1);
  return [...pixel.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}

export const colour = (property, opacity = 1) => `rgba(${channels(property)},${opacity})`;
