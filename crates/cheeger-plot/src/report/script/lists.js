// The search, the legend, the parts and their members. The user's text only ever becomes text nodes.

const PAGE = 100;
const MOST_PRINTED = 20000;
const lists = { members: [], rows: { parts: PAGE, members: PAGE }, isPrinting: false };

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function partButton(part, text = partName(part)) {
  const swatch = element("i");
  swatch.style.background = level().colours[part];
  const button = element("button", { className: "link" }, swatch, text);
  button.dataset.part = part;
  button.ariaPressed = part === state.part;
  return button;
}

function itemButton(item) {
  const button = element("button", { className: "link" }, clipped(idOf(item), 200));
  button.dataset.item = item;
  return button;
}

function fillTable(table, head, rows) {
  const row = (name) => (cells) => element("tr", {}, ...cells.map((cell) => element(name, {}, cell)));
  table.replaceChildren(element("thead", {}, row("th")(head)), element("tbody", {}, ...rows.map(row("td"))));
}

// Fills a long table with its first rows, and offers more.
function fillPages(name, head, count, rowOf) {
  const shown = Math.min(count, lists.isPrinting ? MOST_PRINTED : lists.rows[name]);
  fillTable(
    byId(name),
    head,
    Array.from({ length: shown }, (_, index) => rowOf(index)),
  );
  const more = byId(`more-${name}`);
  more.hidden = shown === count;
  more.firstChild.textContent = `The first ${shown} of ${count}. `;
}

function showLegend() {
  const [legend, { modes, ramp, modeSteps }] = [byId("legend"), data.about];
  if (state.mode !== NONE) {
    const bar = element("span", { className: "ramp" });
    bar.style.background = `linear-gradient(to right, ${ramp[0]}, ${ramp[100]}, ${ramp[200]})`;
    const [low, high] = [-modeSteps, modeSteps].map((steps) => entryText(state.mode, steps));
    return legend.replaceChildren(
      element("span", {}, modes[state.mode].name),
      element("span", {}, low, bar, high),
    );
  }
  const count = level().sizes.length;
  const keys =
    count <= 10
      ? level().sizes.map((_, part) => partButton(part, partTitle(part)))
      : ["Colours may repeat, but parts that touch differ."];
  const stars = representatives().length && count <= MOST_MARKED ? ["☆ representative"] : [];
  const cut = data.from.length && count > 1 ? [`— ${data.about.cut}`] : [];
  legend.replaceChildren(...[...keys, ...stars, ...cut].map((key) => element("span", {}, key)));
}

function showParts() {
  const [{ sizes, weights, cuts }, { title, noun, cut }, stars] = [level(), data.about, representatives()];
  const kinds = weights.map((_, kind) => (weights.length > 1 ? `weight ${kind + 1}` : "weight"));
  const rowOf = (part) => [
    partButton(part),
    String(sizes[part]),
    ...weights.map((kind) => kind[part]),
    cuts[part],
    ...(stars.length ? [stars[part] >= 0 ? itemButton(stars[part]) : ""] : []),
  ];
  fillPages(
    "parts",
    [title, noun[1], ...kinds, cut, ...(stars.length ? ["representative"] : [])],
    sizes.length,
    rowOf,
  );
}

// Up to three members from one end of the list, and how many more are their equals.
function extremes(members) {
  const shown = members.slice(0, clamp(members.length >> 1, 1, 3));
  const score = scores()[shown.at(-1)];
  const equals = members.reduce(
    (count, item, index) => count + (index >= shown.length && scores()[item] === score),
    0,
  );
  const entries = shown.flatMap((item, index) => [
    index ? ", " : "",
    itemButton(item),
    ` (${scoreOf(item)})`,
  ]);
  return [...entries, equals ? `, and ${equals} more at ${scoreOf(shown.at(-1))}` : ""];
}

function showMembers() {
  const { members } = lists;
  fillPages("members", ["id", level().score[0]], members.length, (index) => [
    itemButton(members[index]),
    scoreOf(members[index]),
  ]);
}

function showChosenPart() {
  const { part } = state;
  byId("chosen").hidden = part === NONE;
  byId("unchosen").hidden = part !== NONE;
  for (const button of document.querySelectorAll("[data-part]")) {
    const isOnLevel = !button.closest(".fixed") || state.level === data.about.level;
    button.ariaPressed = isOnLevel && Number(button.dataset.part) === part;
  }
  if (part === NONE) return;
  const [{ sizes, weights, columns, score }, members] = [level(), (lists.members = membersOf(part))];
  const weight = weights.length ? `, weighing ${weights.map((kind) => kind[part]).join(" / ")}` : "";
  const listed =
    members.length < sizes[part] ? ` Only ${members.length} of them are in this page, and in its lists.` : "";
  byId("chosen-name").textContent = partTitle(part);
  byId("chosen-size").textContent = `${counted(sizes[part])}${weight}.${listed}`;
  byId("most").replaceChildren(...(members.length ? extremes(members) : []));
  byId("least").replaceChildren(...(members.length ? extremes([...members].reverse()) : []));
  byId("score-note").textContent = score[1];
  byId("apart").hidden = !columns?.parts[part].length;
  if (columns) fillTable(byId("columns"), ["column", "mean here", "elsewhere", "apart"], columns.parts[part]);
  byId("columns-sampled").hidden = !columns?.sampled;
  byId("copied").textContent = "";
  lists.rows.members = PAGE;
  showMembers();
}

function showChosenItem() {
  if (state.item === NONE) return byId("found").replaceChildren();
  const [id, ...facts] = describe(state.item);
  const undrawn = data.pointOf[state.item] === NONE ? ". It is not in the sample that is drawn." : "";
  byId("found").replaceChildren(element("strong", {}, id), `: ${facts.join(", ")}${undrawn}`);
}

// Offers the ids that hold the text of the search box, and chooses one if there is no doubt.
function find(takesFirst) {
  const [text, most] = [byId("search").value, 8];
  const { items, isExact } = search(text, most + 1);
  const isChosen = items.length > 0 && (isExact || takesFirst || items.length === 1);
  chooseItem(isChosen ? items[0] : NONE);
  const others = items.slice(isChosen ? 1 : 0, most).map(itemButton);
  byId("matches").replaceChildren(...others, items.length > most ? "and more" : "");
  if (!text || items.length) return;
  const { items: listed, total, noun } = data.about;
  const among = listed < total ? ` among the ${listed} of ${total} in this page` : "";
  byId("found").textContent = `No ${noun[0]} has this id${among}.`;
}

// A field of CSV that a spreadsheet keeps as text, as in the command's own outputs.
function field(text) {
  const isNumber = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text);
  const guarded = /^[=+\-@\t\r]/.test(text) && !isNumber ? `'${text}` : text;
  return /[",\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function saveMembers() {
  const name = field(partName(state.part));
  const rows = lists.members.map((item) => `${field(idOf(item))},${name},${scoreOf(item)}\n`);
  const file = new Blob([`id,${data.about.title},${level().score[0]}\n`, rows.join("")], {
    type: "text/csv",
  });
  const link = element("a", {
    href: URL.createObjectURL(file),
    download: `${data.about.title}-${partName(state.part)}.csv`,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

async function copyMembers() {
  try {
    await navigator.clipboard.writeText(lists.members.map((item) => `${field(idOf(item))}\n`).join(""));
    byId("copied").textContent = `Copied ${lists.members.length} ids.`;
  } catch {
    byId("copied").textContent = "The browser allows no copying here; save the list instead.";
  }
}

function setPrinting(isPrinting) {
  lists.isPrinting = isPrinting;
  if (level()) showParts();
  if (state.part !== NONE) showMembers();
}
