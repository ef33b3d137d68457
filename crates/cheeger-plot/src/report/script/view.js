// The camera. The scene is centred on 0 and about 1 across; the screen is in CSS pixels from the
// top left corner of the drawing area.

const FRONT = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const MOST_ZOOM = 20000;
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

// `places` holds the three coordinates of every point, and `sizes` the input's units in one of them.
const scene = { places: [], sizes: [], middles: [] };
// `basis` is right, up and towards the reader. `fit` is the pixels in a unit at zoom 1.
const view = { basis: FRONT, centre: [0, 0, 0], zoom: 1, fit: 1, left: 0, width: 1, height: 1 };

function prepareScene() {
  const { bounds, units, stretches, basis, image } = data.about;
  const extents = bounds.map(([low, high]) => high - low + (image?.stride ?? 0));
  const longest = Math.max(...extents) || 1;
  const shortest = Math.min(extents[0], extents[1]);
  // Columns in different units would be a sliver on one scale.
  scene.sizes = extents.map((extent) => (stretches && longest > 12 * shortest ? extent || longest : longest));
  scene.middles = bounds.map(([low, high]) => low / 2 + high / 2);
  scene.places = [0, 1, 2].map((axis) => {
    const [step, start] = [units[axis], bounds[axis][0] - scene.middles[axis]].map(
      (length) => length / scene.sizes[axis],
    );
    return new Float32Array(data["xyz"[axis]]).map((steps) => start + steps * step);
  });
  [scene.x, scene.y, scene.depth] = scene.places.map((places) => new Float32Array(places.length));
  scene.hasAxes = Boolean(data.about.axes) && !basis;
  scene.hasFaces = data.corner0.length > 0;
  view.basis = basis ?? FRONT;
  scene.whole = spanOf(() => true);
}

const placeOf = (point) => scene.places.map((places) => places[point]);
const scale = () => view.fit * view.zoom;

// The middle of some points, and their extent to the right and upwards.
function spanOf(isCounted) {
  const [[xs, ys, zs], lows, highs] = [scene.places, [1, 1, 1], [-1, -1, -1]];
  for (let point = 0; point < xs.length; point++) {
    if (!isCounted(point)) continue;
    for (let axis = 0; axis < 3; axis++) {
      const direction = view.basis[axis];
      const along = xs[point] * direction[0] + ys[point] * direction[1] + zs[point] * direction[2];
      lows[axis] = Math.min(lows[axis], along);
      highs[axis] = Math.max(highs[axis], along);
    }
  }
  const middle = [0, 1, 2].map((axis) => (lows[axis] + highs[axis]) / 2);
  const centre = [0, 1, 2].map((axis) =>
    dot(
      middle,
      view.basis.map((direction) => direction[axis]),
    ),
  );
  return { centre, extents: [0, 1].map((axis) => highs[axis] - lows[axis]), isEmpty: lows[0] > highs[0] };
}

const fitOf = ([across, up]) =>
  Math.min((view.width - 32) / (across || 1e-9), (view.height - 32) / (up || 1e-9));

// Sizes the drawing area for a canvas of this width, and gives the canvas's height.
function resizeView(width) {
  const [across, up] = scene.whole.extents.some(Boolean) ? scene.whole.extents : [1, 1];
  view.left = scene.hasAxes ? 66 : 0;
  view.width = width - view.left;
  const shape = data.about.basis ? 1 : up / across;
  view.height = Math.round(
    clamp((view.width - 32) * shape + 32, Math.min(400, 0.8 * width), Math.min(640, 1.15 * width)),
  );
  view.fit = fitOf([across, up]) * (data.about.basis ? 0.9 : 1);
  return view.height + (scene.hasAxes ? 42 : 0);
}

function resetView() {
  Object.assign(view, { basis: data.about.basis ?? FRONT, centre: scene.whole.centre, zoom: 1 });
}

function screenOf(place) {
  const from = place.map((along, axis) => along - view.centre[axis]);
  return [
    view.width / 2 + dot(from, view.basis[0]) * scale(),
    view.height / 2 - dot(from, view.basis[1]) * scale(),
  ];
}

const isInView = ([x, y]) => x >= 0 && y >= 0 && x < view.width && y < view.height;

// Puts every point on a screen with `ratio` pixels for each of CSS.
function project(ratio) {
  const [[xs, ys, zs], [cx, cy, cz], factor] = [scene.places, view.centre, scale() * ratio];
  [scene.x, scene.y, scene.depth].forEach((out, axis) => {
    const [a, b, c] = view.basis[axis].map((along) => along * (axis === 1 ? -factor : factor));
    const middle = ([view.width, view.height, 0][axis] * ratio) / 2;
    for (let point = 0; point < xs.length; point++) {
      out[point] = middle + a * (xs[point] - cx) + b * (ys[point] - cy) + c * (zs[point] - cz);
    }
  });
}

// Moves the picture to the right and down, but never out of reach.
function pan(right, down) {
  const moved = (along, axis) => along - (right * view.basis[0][axis] - down * view.basis[1][axis]) / scale();
  view.centre = view.centre.map((along, axis) => clamp(moved(along, axis), -0.5, 0.5));
}

function zoomBy(factor, [x, y] = [view.width / 2, view.height / 2]) {
  const zoom = clamp(view.zoom * factor, 1, MOST_ZOOM);
  const shift = 1 - zoom / view.zoom;
  view.zoom = zoom;
  pan(shift * (x - view.width / 2), shift * (y - view.height / 2));
  if (zoom === 1 && factor < 1) view.centre = scene.whole.centre;
}

// Turns the near side of a shape to the right and down, by angles in radians.
function turn(right, down) {
  const rotated = (a, b, angle) => {
    const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
    return [
      a.map((along, axis) => cos * along + sin * b[axis]),
      b.map((along, axis) => cos * along - sin * a[axis]),
    ];
  };
  let [across, up, near] = view.basis;
  [across, near] = rotated(across, near, right);
  [up, near] = rotated(up, near, -down);
  view.basis = [across, up, near];
}

function spanOfPart(part) {
  const own = labels();
  return spanOf((point) => own[data.item[point]] === part);
}

function zoomToPart(part) {
  const { centre, extents, isEmpty } = spanOfPart(part);
  if (isEmpty) return;
  // A part of one point has no size of its own, so it gets that of a few neighbours.
  const most = extents.some(Boolean) ? MOST_ZOOM : Math.sqrt(data.item.length) / 4;
  Object.assign(view, { centre, zoom: Math.max(1, Math.min((0.7 * fitOf(extents)) / view.fit, most)) });
}
