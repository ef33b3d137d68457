// When to draw, and what follows from a choice.

// Milliseconds. A slower frame is not painted again until the picture has come to rest.
const QUICK = 14;
const REST = 120;
// `painted` is the view of the last frame, and `cost` the time of the last sharp one.
const drawing = { painted: null, cost: 0, isSharp: false, request: 0, timer: 0 };

function repaint(ratio) {
  const start = performance.now();
  paint(ratio);
  chooseNames();
  Object.assign(drawing, { painted: { ...view }, isSharp: ratio === 2 });
  if (drawing.isSharp) drawing.cost = performance.now() - start;
}

// Shows the last frame where the view has since moved it, under marks that are up to date.
function compose() {
  const [pen, ratio, { painted }] = [
    canvas.getContext("2d"),
    canvas.width / (view.left + view.width),
    drawing,
  ];
  const [[x, y], growth] = [screenOf(painted.centre), view.zoom / painted.zoom];
  const [width, height] = [view.width * growth, view.height * growth];
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.save();
  pen.setTransform(ratio, 0, 0, ratio, ratio * view.left, 0);
  pen.drawImage(frame.canvas, x - width / 2, y - height / 2, width, height);
  pen.clearRect(-view.left, 0, view.left, canvas.height);
  pen.clearRect(0, view.height, view.width, canvas.height);
  drawMarks(pen);
  pen.restore();
  canvas.classList.toggle("zoomed", view.zoom > 1);
}

function redraw() {
  clearTimeout(drawing.timer);
  cancelAnimationFrame(drawing.request);
  drawing.request = 0;
  repaint(2);
  compose();
}

// Follows a change of view at the display's pace, however much there is to paint.
function moved() {
  pointAt(null);
  drawing.isSharp = false;
  clearTimeout(drawing.timer);
  drawing.request ||= requestAnimationFrame(() => {
    if (drawing.cost < QUICK) return redraw();
    drawing.request = 0;
    // The last frame cannot be turned, and no longer covers a view that has gone far.
    const { basis, centre, zoom } = drawing.painted;
    const [x, y] = screenOf(centre);
    const shift = Math.max(Math.abs(x / view.width - 0.5), Math.abs(y / view.height - 0.5));
    if (view.basis !== basis || shift > 0.35 || view.zoom < 0.6 * zoom) repaint(1);
    compose();
    drawing.timer = setTimeout(redraw, REST);
  });
}

function itemUnder(place) {
  if (!drawing.isSharp) redraw();
  return itemAt(place);
}

function resize() {
  const width = byId("map").clientWidth;
  if (!width || width === view.left + view.width) return;
  const [height, ratio] = [resizeView(width), Math.max(devicePixelRatio, 2)];
  Object.assign(canvas, { width: width * ratio, height: height * ratio });
  redraw();
}

function choosePart(part, item = NONE) {
  const isNew = part !== state.part;
  Object.assign(state, { part, item });
  showChosenItem();
  if (isNew) {
    showChosenPart();
    recolour();
  }
  // What is chosen is brought into view.
  const point = data.pointOf[item] ?? NONE;
  const place =
    point !== NONE ? placeOf(point) : part !== NONE && view.zoom > 1 ? spanOfPart(part).centre : null;
  if (place && !isInView(screenOf(place))) view.centre = place;
  pointAt(null);
  redraw();
}

function chooseItem(item) {
  choosePart(item === NONE || !level() ? state.part : labels()[item], item);
}

function clearChoice() {
  byId("search").value = "";
  byId("matches").replaceChildren();
  choosePart(NONE);
}

// The chosen item, or else the most typical of the chosen part, leads to its part on the new level.
function chooseLevel(index) {
  if (index === state.level) return;
  const guide = state.item !== NONE ? state.item : state.part !== NONE ? lists.members[0] : undefined;
  state.level = byId("level").value = index;
  state.part = guide === undefined ? NONE : labels()[guide];
  showAll();
}

function chooseMode(mode) {
  state.mode = byId("mode").value = mode;
  showAll();
}

function showAll() {
  showLegend();
  showChosenItem();
  if (level()) {
    showParts();
    showChosenPart();
  }
  recolour();
  if (drawing.painted) redraw();
}

function fillMenus() {
  const { levels, modes, allModes, title } = data.about;
  const levelName = ({ sizes, names }, index) => {
    const count = sizes.length - Number(names?.at(-1) === "-1");
    return `${count} ${title}${count === 1 ? "" : "s"}${index === data.about.level ? " (the answer)" : ""}`;
  };
  byId("level").append(...levels.map((own, index) => new Option(levelName(own, index), index)));
  byId("mode").append(
    ...(level() ? [new Option(title, NONE)] : []),
    ...modes.map(({ name }, index) => new Option(name, index)),
  );
  [byId("level").value, byId("mode").value] = [state.level, state.mode];
  byId("levels").hidden = levels.length < 2;
  byId("modes").hidden = byId("mode").length < 2;
  if (modes.length < allModes) byId("modes").append(` (the first ${modes.length} of ${allModes})`);
}

const ready = load().then(() => {
  byId("unready").remove();
  prepareScene();
  resetView();
  fillMenus();
  showAll();
  resize();
  listen();
});
