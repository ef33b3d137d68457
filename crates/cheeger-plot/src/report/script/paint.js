// Dots, edges, faces and pixels. Beside its colour, each pixel keeps the point that it shows, so
// the pointer names exactly what lies under it.

const frame = { ratio: 2, width: 0, height: 0, canvas: document.createElement("canvas") };
// For each point, its colour as a pixel, its part, and whether it is in the chosen part.
const looks = {};

const pixelOf = (hex) => {
  const code = parseInt(hex.slice(1), 16);
  return 0xff000000 | ((code & 0xff) << 16) | (code & 0xff00) | (code >> 16) | 0;
};
const [WHITE, BLACK, INK, GREY] = ["#ffffff", "#000000", "#1c1e22", "#8a909a"].map(pixelOf);
const PALE = 205;
const FAR = -3e38;
// The pixels of all edges in view, past which only some are drawn.
const MOST_LENGTH = 2e7;

// The colour that lies `share` 256ths of the way from one to another.
function blend(from, to, share) {
  const redAndBlue = ((from & 0xff00ff) * (256 - share) + (to & 0xff00ff) * share) >>> 8;
  const green = ((from & 0xff00) * (256 - share) + (to & 0xff00) * share) >>> 8;
  return 0xff000000 | (redAndBlue & 0xff00ff) | (green & 0xff00);
}

function recolour() {
  const { item, grey, about } = data;
  const [own, steps] = [labels(), data[`mode${state.mode}`]];
  const palette = (steps ? about.ramp : level().colours).map(pixelOf);
  const [colours, parts, chosen] = [
    new Int32Array(item.length),
    new Int32Array(item.length),
    new Uint8Array(item.length),
  ];
  for (let point = 0; point < item.length; point++) {
    const part = (parts[point] = item[point] === NONE ? NONE : own ? own[item[point]] : 0);
    if (part === NONE) continue;
    let colour = palette[steps ? 100 + Math.round((100 * steps[point]) / about.modeSteps) : part];
    chosen[point] = part === state.part;
    const isPale = state.part !== NONE && !chosen[point];
    if (isPale) colour = blend(colour, WHITE, PALE);
    colours[point] = grey ? blend(blend(BLACK, WHITE, 4 * grey[point]), colour, isPale ? 170 : 128) : colour;
  }
  Object.assign(looks, { colours, parts, chosen });
}

// In CSS pixels. Only a dot that began too small to point at grows with the zoom.
function dotRadius() {
  const [across, up] = scene.whole.extents.map((extent) => Math.max(extent * view.fit, 100));
  const spacing = Math.sqrt((across * up) / data.item.length);
  const first = data.about.isMesh
    ? clamp((data.about.basis ? 1.5 : 0.7) * spacing, 1, 4.5)
    : clamp(0.2 * spacing, 0.8, data.from.length ? 7 : 4);
  return Math.max(first, Math.min(3, first * view.zoom ** 0.4));
}

function clearFrame(ratio) {
  const [width, height] = [view.width, view.height].map((length) => Math.round(length * ratio));
  if (width !== frame.width || height !== frame.height) {
    const [size, image] = [width * height, new ImageData(width, height)];
    Object.assign(frame, { width, height, image, pixels: new Int32Array(image.data.buffer) });
    Object.assign(frame, { owners: new Int32Array(size), depths: new Float32Array(size) });
    Object.assign(frame.canvas, { width, height });
  }
  frame.ratio = ratio;
  frame.pixels.fill(WHITE);
  frame.owners.fill(NONE);
  frame.depths.fill(FAR);
}

function paintDots(radius, onlyChosen) {
  const [{ width, height, pixels, owners, depths }, { x, y, depth }, { colours, parts, chosen }] = [
    frame,
    scene,
    looks,
  ];
  const reach = Math.max(radius * frame.ratio, 0.75);
  // Far dots are darker, which gives a cloud in space its shape.
  const fog = data.about.basis ? 90 / (scale() * frame.ratio) : 0;
  for (let point = 0; point < x.length; point++) {
    const cx = x[point] - 0.5,
      cy = y[point] - 0.5;
    if (cx < -reach || cy < -reach || cx > width + reach || cy > height + reach) continue;
    if (parts[point] === NONE || (onlyChosen && !chosen[point])) continue;
    const colour = fog
      ? blend(colours[point], BLACK, clamp(20 - depth[point] * fog, 0, 70) | 0)
      : colours[point];
    const left = Math.max(Math.ceil(cx - reach), 0),
      right = Math.min(cx + reach, width - 1);
    for (
      let row = Math.max(Math.ceil(cy - reach), 0), last = Math.min(cy + reach, height - 1);
      row <= last;
      row++
    ) {
      for (let column = left; column <= right; column++) {
        const square = (column - cx) * (column - cx) + (row - cy) * (row - cy),
          at = row * width + column;
        // A slight dome shows, among dots in one plane, the nearest at each pixel.
        const near = depth[point] - 0.01 * square;
        if (square > reach * reach || near < depths[at]) continue;
        depths[at] = near;
        owners[at] = point;
        pixels[at] = colour;
      }
    }
  }
}

function paintPixels() {
  const [{ width, height, pixels, owners }, { x, y }, { colours }] = [frame, scene, looks];
  // Squares overlap by a hair, so that rounding opens no seam.
  const half = ((data.about.image.stride / scene.sizes[0]) * scale() * frame.ratio * 1.002) / 2 + 0.001;
  for (let point = 0; point < x.length; point++) {
    const left = Math.max(Math.round(x[point] - half), 0),
      right = Math.min(Math.round(x[point] + half), width);
    if (left >= right) continue;
    for (
      let row = Math.max(Math.round(y[point] - half), 0), end = Math.min(Math.round(y[point] + half), height);
      row < end;
      row++
    ) {
      for (let at = row * width + left; at < row * width + right; at++) {
        owners[at] = point;
        pixels[at] = colours[point];
      }
    }
  }
}

function paintFaces(onlyChosen) {
  const [{ width, height, pixels, owners, depths }, { x, y, depth }, { colours, parts, chosen }] = [
    frame,
    scene,
    looks,
  ];
  const [{ corner0, corner1, corner2, element }, isShaded] = [data, Boolean(data.about.basis)];
  for (let face = 0; face < element.length; face++) {
    const a = corner0[face],
      b = corner1[face],
      c = corner2[face],
      own = element[face];
    if (onlyChosen && !(own === NONE ? chosen[a] | chosen[b] | chosen[c] : chosen[own])) continue;
    const left = Math.max(Math.ceil(Math.min(x[a], x[b], x[c]) - 0.5), 0),
      right = Math.min(Math.max(x[a], x[b], x[c]) - 0.5, width - 1);
    const top = Math.max(Math.ceil(Math.min(y[a], y[b], y[c]) - 0.5), 0),
      bottom = Math.min(Math.max(y[a], y[b], y[c]) - 0.5, height - 1);
    const ux = x[b] - x[a],
      uy = y[b] - y[a],
      uz = depth[b] - depth[a];
    const vx = x[c] - x[a],
      vy = y[c] - y[a],
      vz = depth[c] - depth[a];
    const nx = uy * vz - uz * vy,
      ny = uz * vx - ux * vz,
      nz = ux * vy - uy * vx;
    if (left > right || top > bottom || nz === 0) continue;
    // The lamp is up and to the left. Either side of a face is lit, however it is wound.
    const facing =
      ((-0.35 * nx - 0.45 * ny + 0.82 * nz) * Math.sign(nz)) / Math.sqrt(nx * nx + ny * ny + nz * nz);
    const shade = isShaded
      ? (((own === NONE ? chosen[a] : chosen[own]) || state.part === NONE ? 120 : 50) *
          (1 - Math.max(facing, 0))) |
        0
      : 0;
    const ab = +(parts[a] === parts[b]),
      bc = +(parts[b] === parts[c]),
      ca = +(parts[c] === parts[a]),
      inverse = 1 / nz;
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        const dx = column + 0.5 - x[a],
          dy = row + 0.5 - y[a],
          at = row * width + column;
        const s = (dx * vy - dy * vx) * inverse,
          t = (ux * dy - uy * dx) * inverse,
          r = 1 - s - t;
        const near = depth[a] + s * uz + t * vz;
        if (r < -1e-4 || s < -1e-4 || t < -1e-4 || near <= depths[at]) continue;
        let owner = own;
        if (own === NONE) {
          // Corners of one part pool their shares, so that borders run straight.
          const ofA = 1.001 * r + ab * s + ca * t,
            ofB = 1.001 * s + ab * r + bc * t,
            ofC = 1.001 * t + ca * r + bc * s;
          owner = ofA >= ofB && ofA >= ofC ? a : ofB >= ofC ? b : c;
          if (onlyChosen && !chosen[owner]) continue;
        }
        depths[at] = near;
        owners[at] = owner;
        pixels[at] = blend(colours[owner], BLACK, shade);
      }
    }
  }
}

// Inks the borders of parts and, where there is room, outlines each cell.
function paintBorders() {
  const [{ width, pixels, owners }, { parts, chosen }] = [frame, looks];
  let [covered, changes] = [0, 0];
  for (let at = 1; at < owners.length; at += 37) {
    covered += +(owners[at] !== NONE);
    changes += +(owners[at] !== owners[at - 1]);
  }
  const isOutlined = covered > 5 * frame.ratio * changes;
  for (
    let at = 0, column = 0;
    at < owners.length - width;
    at++, column = column + 1 === width ? 0 : column + 1
  ) {
    const own = owners[at],
      beside = column + 1 < width ? owners[at + 1] : own,
      below = owners[at + width];
    if (own === NONE || (own === beside && own === below)) continue;
    const other =
      beside !== NONE && parts[beside] !== parts[own]
        ? beside
        : below !== NONE && parts[below] !== parts[own]
          ? below
          : NONE;
    if (other !== NONE)
      pixels[at] = state.part === NONE || chosen[own] || chosen[other] ? INK : blend(pixels[at], GREY, 110);
    else if (isOutlined) pixels[at] = blend(pixels[at], WHITE, 110);
  }
}

// The stretch of an edge that is in view, as shares of its length. It is empty if they cross.
const stretch = new Float64Array(2);
function clip(start, length, size) {
  const first = -start / length,
    second = (size - 1 - start) / length;
  stretch[0] = Math.max(stretch[0], Math.min(first, second));
  stretch[1] = Math.min(stretch[1], Math.max(first, second));
}

// The pixels along an edge in view.
function stepsOf(u, v) {
  const across = scene.x[v] - scene.x[u] || 1e-9,
    down = scene.y[v] - scene.y[u] || 1e-9;
  stretch[0] = 0;
  stretch[1] = 1;
  clip(scene.x[u], across, frame.width - 1);
  clip(scene.y[u], down, frame.height - 1);
  return Math.max(stretch[1] - stretch[0], 0) * Math.max(Math.abs(across), Math.abs(down));
}

// Paints the cut edges or the others, and gives the share of them that it could afford.
function paintEdges(areCut, radius) {
  const [{ width, pixels, depths, ratio }, { x, y, depth }, { colours, parts, chosen }, { from, to }] = [
    frame,
    scene,
    looks,
    data,
  ];
  // A net's own vertex has no part, and its edges are of neither kind.
  const isCut = (u, v) => parts[u] !== parts[v] && parts[u] !== NONE && parts[v] !== NONE;
  // The dots at its ends would hide a shorter edge.
  const shortest = areCut ? 0 : radius * ratio;
  let length = 0;
  for (let edge = 0; edge < from.length; edge++) {
    if (isCut(from[edge], to[edge]) === areCut) length += stepsOf(from[edge], to[edge]);
  }
  // Many long edges are faint, so that together they do not blacken the picture.
  const [stride, cover] = [
    Math.ceil(length / MOST_LENGTH) || 1,
    Math.min(length, MOST_LENGTH) / pixels.length,
  ];
  const strength =
    256 * (areCut ? clamp(0.02 / cover, 0.03, data.about.isMesh ? 1 : 0.6) : clamp(0.12 / cover, 0.04, 0.55));
  const [isWide, slack] = [ratio > 1 && cover < 0.05, (3 + 2 * radius) * ratio];
  for (let edge = 0; edge < from.length; edge += stride) {
    const u = from[edge],
      v = to[edge];
    if (isCut(u, v) !== areCut) continue;
    const steps = stepsOf(u, v);
    if (steps <= shortest) continue;
    const colour = areCut ? INK : state.mode === NONE ? colours[parts[u] === NONE ? v : u] || GREY : GREY;
    const share =
      (state.part === NONE
        ? strength
        : chosen[u] | chosen[v]
          ? Math.min(2 * strength, 256)
          : areCut
            ? strength / 6
            : strength) | 0;
    const dx = x[v] - x[u],
      dy = y[v] - y[u],
      dz = depth[v] - depth[u];
    const beside = Math.abs(dx) > Math.abs(dy) ? width : 1,
      pace = (stretch[1] - stretch[0]) / steps;
    for (let along = stretch[0], end = stretch[1]; along <= end; along += pace) {
      const at = ((y[u] + along * dy) | 0) * width + ((x[u] + along * dx) | 0);
      if (depth[u] + along * dz + slack < depths[at]) continue;
      pixels[at] = blend(pixels[at], colour, share);
      if (isWide) pixels[at + beside] = blend(pixels[at + beside], colour, share);
    }
  }
  return 1 / stride;
}

// Paints the view. The chosen part goes over all else, so that one inside a volume is seen too.
function paint(ratio) {
  clearFrame(ratio);
  project(ratio);
  const [radius, { image, isMesh, needsDots }, hasChoice] = [dotRadius(), data.about, state.part !== NONE];
  frame.edgeShare = 1;
  if (image) {
    paintPixels();
    paintBorders();
  } else if (scene.hasFaces) {
    paintFaces(false);
    if (hasChoice && data.about.basis) {
      frame.depths.fill(FAR);
      paintFaces(true);
    }
    paintBorders();
    if (hasChoice && needsDots) paintDots(Math.max(radius, 1.5), true);
  } else {
    frame.edgeShare = Math.min(paintEdges(false, radius), isMesh ? 1 : paintEdges(true, radius));
    paintDots(radius, false);
    if (isMesh) paintEdges(true, radius);
    if (hasChoice) {
      frame.depths.fill(FAR);
      paintDots(Math.max(radius, level().sizes[state.part] < 300 ? 2.5 : 0), true);
    }
  }
  frame.canvas.getContext("2d").putImageData(frame.image, 0, 0);
}

const pixelAt = (x, y) => Math.floor(y) * frame.width + Math.floor(x);

// Whether a point of the last frame is in view, with nothing in front of it.
function isInSight(point) {
  const [x, y] = [scene.x[point], scene.y[point]];
  if (!(x >= 0 && y >= 0 && x < frame.width && y < frame.height)) return false;
  const at = pixelAt(x, y);
  return frame.owners[at] === point || scene.depth[point] >= frame.depths[at] - 8 * frame.ratio;
}

// The item under a place of the screen. Between dots, it is the nearest within reach.
function itemAt([x, y]) {
  if (!isInView([x, y])) return NONE;
  let point = frame.owners[pixelAt(x * frame.ratio, y * frame.ratio)] ?? NONE;
  if (point === NONE && !scene.hasFaces && !data.about.image) {
    const [cx, cy, xs, ys] = [x * frame.ratio, y * frame.ratio, scene.x, scene.y];
    for (let other = 0, least = (40 * frame.ratio) ** 2; other < xs.length; other++) {
      const square = (xs[other] - cx) ** 2 + (ys[other] - cy) ** 2;
      if (square < least && data.item[other] !== NONE) [point, least] = [other, square];
    }
  }
  return point === NONE ? NONE : data.item[point];
}
