// What keeps its size at any zoom: axes, names, stars, and the ring round the chosen item.

const FONT = "12px system-ui, sans-serif";
// The most parts that are named or starred, and the most items in view whose ids are written.
const MOST_MARKED = 128;
const MOST_NAMED = 200;
const clipped = (text, most) => (text.length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

function line(pen, from, to) {
  pen.beginPath();
  pen.moveTo(...from);
  pen.lineTo(...to);
  pen.stroke();
}

// About `count` round values between two, each with its label.
function ticks(low, high, count, leastStep) {
  const rough = Math.max((high - low) / count, leastStep);
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((factor) => 1.3 * factor * decade >= rough);
  const [decimals, largest] = [-Math.floor(Math.log10(step) + 1e-9), Math.max(Math.abs(low), Math.abs(high))];
  const label = (value) =>
    largest < 1e7 && largest > 1e-3
      ? value.toFixed(clamp(decimals, 0, 12))
      : value.toExponential(clamp(decimals + Math.floor(Math.log10(largest)), 0, 12));
  const values = Array.from({ length: 20 }, (_, index) => (Math.ceil(low / step) + index) * step + 0);
  return values.filter((value) => value <= high).map((value) => [value, label(value)]);
}

function drawAxes(pen) {
  const { axes, image } = data.about;
  Object.assign(pen, { strokeStyle: "#5c626c", fillStyle: "#5c626c", lineWidth: 1 });
  line(pen, [0, 0], [0, view.height]);
  line(pen, [0, view.height], [view.width, view.height]);
  for (const [axis, length] of [view.width, view.height].entries()) {
    // The rows of an image count downwards.
    const flip = (value) => (image && axis === 1 ? image.height - 1 - value : value);
    const [middle, unit] = [
      scene.middles[axis] + view.centre[axis] * scene.sizes[axis],
      scene.sizes[axis] / scale(),
    ];
    const ends = [-0.5, 0.5].map((side) => flip(middle + side * length * unit)).sort((a, b) => a - b);
    for (const [value, label] of axes[axis] ? ticks(...ends, length / (axis ? 60 : 90), image ? 1 : 0) : []) {
      const along = length / 2 + ((flip(value) - middle) / unit) * (axis ? -1 : 1);
      pen.textAlign = axis ? "right" : "center";
      if (axis) line(pen, [-4, along], [0, along]);
      else line(pen, [along, view.height], [along, view.height + 4]);
      if (axis && along > 6) pen.fillText(label, -6, along, view.left - 20);
      else if (!axis && along < length - pen.measureText(label).width / 2)
        pen.fillText(label, along, view.height + 13);
    }
  }
  pen.textAlign = "center";
  pen.fillText(axes[0], view.width / 2, view.height + 32, view.width);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText(axes[1], -view.height / 2, 8 - view.left, view.height);
  pen.restore();
}

function drawDirections(pen) {
  const origin = [70, view.height - 44];
  data.about.axes.forEach((name, axis) => {
    const [right, up] = [view.basis[0][axis], view.basis[1][axis]];
    Object.assign(pen, { strokeStyle: "#5c626c", lineWidth: 1 });
    line(pen, origin, [origin[0] + 24 * right, origin[1] - 24 * up]);
    const text = clipped(name, 14);
    write(pen, text, [origin[0] + (30 + pen.measureText(text).width / 2) * right, origin[1] - 33 * up], []);
  });
}

// Writes a text round a place, unless it would cover one that is `taken`.
function write(pen, text, [x, y], taken) {
  const half = pen.measureText(text).width / 2 + 2;
  x = clamp(x, half, view.width - half);
  if (y < 6 || y > view.height - 6) return false;
  if (
    taken.some(
      (other) => Math.abs(other[0] - x) < other[2] + half && Math.abs(other[1] - y) < (other[3] ?? 13),
    )
  )
    return false;
  Object.assign(pen, { textAlign: "center", lineWidth: 3, strokeStyle: "#fff", fillStyle: "#1c1e22" });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
  return taken.push([x, y, half]);
}

function drawStar(pen, [x, y]) {
  pen.beginPath();
  for (let corner = 0; corner < 10; corner++) {
    const [reach, angle] = [corner % 2 ? 3.2 : 7, (corner * Math.PI) / 5];
    pen.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
  pen.closePath();
  Object.assign(pen, { fillStyle: "#fff", strokeStyle: "#1c1e22", lineWidth: 1 });
  pen.fill();
  pen.stroke();
}

// Finds what the last frame has room to name: its few items, or else a point amid each part.
function chooseNames() {
  const [inSight, count] = [[], level()?.sizes.length ?? 0];
  const { x, y } = scene;
  for (let point = 0; point < x.length && inSight.length <= MOST_NAMED; point++) {
    if (
      x[point] >= 0 &&
      x[point] < frame.width &&
      y[point] >= 0 &&
      data.item[point] !== NONE &&
      isInSight(point)
    )
      inSight.push(point);
  }
  const isRoomy =
    inSight.length <= Math.min(MOST_NAMED, (view.width * view.height) / 2000) && !data.about.image;
  frame.names = isRoomy ? inSight.map((point) => [point, clipped(idOf(data.item[point]), 16)]) : [];
  frame.namesItems = isRoomy;
  frame.stars = representatives()
    .slice(0, count <= MOST_MARKED ? count : 0)
    .map((item) => data.pointOf[item])
    .filter(isInSight);
  if (isRoomy || count < 2 || state.mode !== NONE) return;
  const shown = new Map();
  for (let at = 0; at < frame.owners.length; at += 101) {
    const point = frame.owners[at];
    // A speck of a part that shows through another is no place for its name.
    const isAmong = (step) => (looks.parts[frame.owners[at + step]] ?? looks.parts[point]) === looks.parts[point];
    if (point === NONE || ![-4, 4, -4 * frame.width, 4 * frame.width].every(isAmong)) continue;
    if (!shown.has(looks.parts[point])) shown.set(looks.parts[point], []);
    shown.get(looks.parts[point]).push(point);
  }
  for (const [part, points] of shown.size <= MOST_MARKED ? shown : []) {
    const sample = points.filter((_, index) => index % Math.ceil(points.length / 40) === 0);
    const remoteness = sample.map((a) =>
      sample.reduce((sum, b) => sum + Math.hypot(x[a] - x[b], y[a] - y[b]), 0),
    );
    const name = [sample[remoteness.indexOf(Math.min(...remoteness))], clipped(partName(part), 16)];
    if (state.part === NONE || part === state.part) frame.names.push(name);
  }
}

function drawChosenItem(pen, point) {
  const at = screenOf(placeOf(point));
  Object.assign(pen, { strokeStyle: "#1c1e22", lineWidth: 1.2 });
  for (let edge = 0, count = 0; edge < data.from.length && count < 500; edge++) {
    if (data.from[edge] !== point && data.to[edge] !== point) continue;
    line(pen, at, screenOf(placeOf(data.from[edge] + data.to[edge] - point)));
    count++;
  }
  pen.beginPath();
  pen.arc(...at, 11, 0, 2 * Math.PI);
  for (const [strokeStyle, lineWidth] of [
    ["#fff", 6],
    ["#1c1e22", 2.5],
  ])
    Object.assign(pen, { strokeStyle, lineWidth }).stroke();
}

function drawMarks(pen) {
  Object.assign(pen, { font: FONT, textBaseline: "middle", lineJoin: "round" });
  if (scene.hasAxes) drawAxes(pen);
  pen.beginPath();
  pen.rect(0, 0, view.width, view.height);
  pen.clip();
  const [taken, chosen] = [[], data.pointOf[state.item] ?? NONE];
  const spot = (point, down = 0) => screenOf(placeOf(point)).map((along, axis) => along + axis * down);
  if (chosen !== NONE) drawChosenItem(pen, chosen);
  for (const point of frame.stars) drawStar(pen, spot(point));
  if (chosen !== NONE && isInView(spot(chosen))) {
    pen.font = `bold ${FONT}`;
    [-22, 22].some((down) => write(pen, clipped(idOf(state.item), 30), spot(chosen, down), taken));
    pen.font = FONT;
  }
  if (frame.namesItems && state.part !== NONE) {
    for (const [point] of frame.names)
      if (looks.chosen[point]) taken.push([...spot(point), dotRadius() - 3, 8]);
  }
  // An id goes beside its dot, and a part's name beside a star.
  const gap = frame.namesItems && !scene.hasFaces ? dotRadius() + 8 : frame.stars.length ? 14 : 0;
  for (const [point, text] of frame.names) {
    const isWanted = !frame.namesItems || (point !== chosen && (state.part === NONE || looks.chosen[point]));
    const [[x, y], aside] = [spot(point), gap && gap - 4 + pen.measureText(text).width / 2];
    const places = [
      [x, y + gap],
      [x, y - gap],
      [x + aside, y],
      [x - aside, y],
    ];
    if (isWanted && isInView([x, y])) places.some((place) => write(pen, text, place, taken));
  }
  if (data.about.basis && data.about.axes) drawDirections(pen);
  if (frame.edgeShare < 1)
    write(pen, `1 edge in ${Math.round(1 / frame.edgeShare)} is drawn at this zoom`, [0, 10], []);
}
