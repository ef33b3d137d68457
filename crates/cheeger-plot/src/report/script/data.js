"use strict";
// The data, whose format data.rs describes, and what the reader has chosen of it.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const NONE = -1;

const data = {};
// `part` and `item` are chosen or NONE. `mode` colours the picture, or is NONE for the parts.
const state = { level: 0, part: NONE, item: NONE, mode: NONE };

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function integers(bytes) {
  let at = 0;
  const next = () => {
    for (let value = 0, shift = 0; ; shift += 7) {
      value |= (bytes[at] & 0x7f) << shift;
      if (bytes[at++] < 0x80) return value;
    }
  };
  const values = new Int32Array(next());
  for (let index = 0, value = 0; index < values.length; index++) {
    const step = next();
    values[index] = value = (value + ((step >>> 1) ^ -(step & 1))) | 0;
  }
  return values;
}

async function load() {
  const unpack = async ([name, text]) => {
    const bytes = await inflate(text);
    const isJson = name === "about" || name === "ids";
    data[name] = isJson ? JSON.parse(new TextDecoder().decode(bytes)) : integers(bytes);
  };
  await Promise.all(Object.entries(JSON.parse(byId("pack").textContent)).map(unpack));
  data.pointOf = new Int32Array(data.about.items).fill(NONE);
  data.item.forEach((item, point) => item !== NONE && (data.pointOf[item] = point));
  state.level = data.about.level;
  state.mode = data.about.mode;
}

// The level on show, which a result without parts lacks.
const level = () => data.about.levels[state.level];
const labels = () => data[`labels${state.level}`];
const scores = () => data[`scores${state.level}`];
const representatives = () => (state.level === data.about.level ? data.about.representatives : []);

const idOf = (item) => (data.ids ? data.ids[item] : String(data.numbers[item]));
const partName = (part) => level().names?.[part] ?? String(part);
const partTitle = (part) => `${data.about.title} ${partName(part)}`;
const scoreOf = (item) => (scores()[item] / 100).toFixed(2);
const counted = (count) => `${count} ${data.about.noun[count === 1 ? 0 : 1]}`;

// An entry of a mode, with the digits that its steps hold.
function entryText(mode, steps) {
  const { peak } = data.about.modes[mode];
  const value = (steps / data.about.modeSteps) * peak;
  const decimals = 2 - Math.floor(Math.log10(peak));
  return decimals >= 0 && decimals <= 9 ? value.toFixed(decimals) : value.toExponential(2);
}

// The lines that say what an item is.
function describe(item) {
  const [lines, point, { image, modes }] = [[idOf(item)], data.pointOf[item], data.about];
  if (image && point !== NONE)
    lines.push(`row ${image.height - 1 - coordinate(point, 1)}, column ${coordinate(point, 0)}`);
  if (level()) lines.push(partTitle(labels()[item]), `${level().score[0]} ${scoreOf(item)}`);
  const mode = Math.max(state.mode, 0);
  if (modes.length && point !== NONE)
    lines.push(`${entryText(mode, data[`mode${mode}`][point])} in ${modes[mode].name}`);
  return lines;
}

// Where a point lies, in the input's units.
const coordinate = (point, axis) =>
  data.about.bounds[axis][0] + data["xyz"[axis]][point] * data.about.units[axis];

// The items of a part, from the most typical to the least. Its representative leads its equals.
function membersOf(part) {
  const [own, score, buckets] = [labels(), scores(), Array.from({ length: 101 }, () => [])];
  const first = representatives()[part];
  for (let item = 0; item < own.length; item++) {
    if (own[item] === part)
      buckets[100 - clamp(score[item], 0, 100)][item === first ? "unshift" : "push"](item);
  }
  return buckets.flat();
}

// The first items whose ids hold a text, in any case. The id itself comes first.
function search(text, most) {
  const wanted = text.trim().toLowerCase();
  if (!text) return { items: [], isExact: false };
  if (!data.ids) {
    const item = /^\d+$/.test(wanted) ? data.numbers.indexOf(Number(wanted)) : NONE;
    const isExact = item !== NONE && idOf(item) === wanted;
    return { items: isExact ? [item] : [], isExact };
  }
  data.folded ??= data.ids.map((id) => id.toLowerCase());
  const exact = [data.ids.indexOf(text), data.ids.indexOf(text.trim()), data.folded.indexOf(wanted)].find(
    (item) => item !== NONE,
  );
  const items = exact === undefined ? [] : [exact];
  for (let item = 0; wanted && item < data.folded.length && items.length < most; item++) {
    if (item !== exact && data.folded[item].includes(wanted)) items.push(item);
  }
  return { items, isExact: exact !== undefined };
}
