"use strict";
const byId = (id) => document.getElementById(id);
const [map, ring, tip] = ["map", "ring", "tip"].map(byId);
const svg = map.querySelector("svg");
const vertices = JSON.parse(byId("vertices").textContent);
const { width, height } = svg.viewBox.baseVal;
const view = { x: 0, y: 0, zoom: 1 };
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
// Dots, lines and text grow more slowly than distances, so that zooming pulls a crowd apart.
const sizes = ["stroke-width", "font-size"].flatMap((name) =>
  [...svg.querySelectorAll(`[${name}]`)].map((mark) => [mark, name, mark.getAttribute(name)]),
);

function move(x, y) {
  view.x = clamp(x, 0, width - width / view.zoom);
  view.y = clamp(y, 0, height - height / view.zoom);
  svg.setAttribute("viewBox", `${view.x} ${view.y} ${width / view.zoom} ${height / view.zoom}`);
  ring.hidden = tip.hidden = true;
}

// Zooms about a point that is given as shares of the visible width and height.
function zoomBy(factor, [across, down] = [0.5, 0.5]) {
  const before = view.zoom;
  view.zoom = clamp(before * factor, 1, 32);
  const change = 1 / before - 1 / view.zoom;
  move(view.x + across * width * change, view.y + down * height * change);
  for (const [mark, name, size] of sizes) mark.setAttribute(name, size / view.zoom ** 0.7);
  map.classList.toggle("zoomed", view.zoom > 1);
  return view.zoom !== before;
}

function shares(event) {
  const box = svg.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

const pixelsPerUnit = () => (svg.getBoundingClientRect().width * view.zoom) / width;

function hover(event) {
  const [across, down] = shares(event);
  const x = view.x + (across * width) / view.zoom;
  const y = view.y + (down * height) / view.zoom;
  const scale = pixelsPerUnit();
  let [nearest, least] = [null, 30 / scale];
  for (const vertex of vertices) {
    const distance = Math.hypot(vertex[0] - x, vertex[1] - y);
    if (distance < least) [nearest, least] = [vertex, distance];
  }
  ring.hidden = tip.hidden = !nearest;
  if (!nearest) return;
  const [left, top] = [(nearest[0] - view.x) * scale, (nearest[1] - view.y) * scale];
  tip.textContent = nearest[2];
  for (const { style } of [ring, tip]) [style.left, style.top] = [`${left}px`, `${top}px`];
  const inwards = (share) => (share > 0.5 ? "calc(-100% - 10px)" : "10px");
  tip.style.transform = `translate(${inwards(across)}, ${inwards(down)})`;
}

let held = null;
svg.addEventListener("pointerdown", (event) => {
  held = event;
  svg.setPointerCapture(event.pointerId);
  hover(event);
});
svg.addEventListener("lostpointercapture", () => (held = null));
svg.addEventListener("pointermove", (event) => {
  if (!held) return hover(event);
  const scale = pixelsPerUnit();
  move(view.x - (event.clientX - held.clientX) / scale, view.y - (event.clientY - held.clientY) / scale);
  held = event;
});
svg.addEventListener("mouseleave", () => (ring.hidden = tip.hidden = true));
svg.addEventListener(
  "wheel",
  (event) => zoomBy(Math.exp(-clamp(event.deltaY, -100, 100) / 300), shares(event)) && event.preventDefault(),
  { passive: false },
);
byId("in").addEventListener("click", () => zoomBy(2));
byId("out").addEventListener("click", () => zoomBy(0.5));
byId("reset").addEventListener("click", () => zoomBy(0));
