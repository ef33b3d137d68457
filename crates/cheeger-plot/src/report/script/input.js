// The mouse, fingers and the keyboard.

const canvas = byId("picture");
// The pointers that are down, each with its last place, and how far they have travelled.
const grip = { pointers: new Map(), travel: 0 };

function placeOfEvent(event) {
  const box = canvas.getBoundingClientRect();
  return [event.clientX - box.left - view.left, event.clientY - box.top];
}

function pointAt(place) {
  const [item, tip] = [place ? itemUnder(place) : NONE, byId("tip")];
  tip.hidden = byId("ring").hidden = item === NONE;
  if (item === NONE) return;
  const put = ({ style }, [x, y]) => Object.assign(style, { left: `${x + view.left}px`, top: `${y}px` });
  put(byId("ring"), screenOf(placeOf(data.pointOf[item])));
  put(tip, place);
  tip.textContent = describe(item)
    .map((text) => clipped(text, 200))
    .join("\n");
  const inwards = (axis) =>
    place[axis] > [view.width, view.height][axis] / 2 ? "calc(-100% - 12px)" : "12px";
  tip.style.transform = `translate(${inwards(0)}, ${inwards(1)})`;
}

function drag(event) {
  const [before, now] = [grip.pointers.get(event.pointerId), placeOfEvent(event)];
  const other = [...grip.pointers].find(([id]) => id !== event.pointerId)?.[1];
  const [right, down] = [now[0] - before[0], now[1] - before[1]];
  grip.pointers.set(event.pointerId, now);
  grip.travel += Math.hypot(right, down);
  if (other) {
    const gap = ([x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
    pan(right / 2, down / 2);
    zoomBy(gap(now) / gap(before), [(now[0] + other[0]) / 2, (now[1] + other[1]) / 2]);
  } else if (data.about.basis && !event.shiftKey && event.buttons === 1) turn(right / 130, down / 130);
  else pan(right, down);
  moved();
}

function release(event) {
  const isTap = grip.pointers.delete(event.pointerId) && event.type === "pointerup" && grip.travel < 6;
  if (!isTap || event.button !== 0) return;
  const item = itemUnder(placeOfEvent(event));
  if (item === NONE) clearChoice();
  else chooseItem(item);
}

// The wheel alone scrolls the page. A touchpad's pinch arrives as a wheel with the control key.
function wheel(event) {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomBy(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -40, 40) / 100), placeOfEvent(event));
  moved();
}

// Goes on to another member of the chosen part. With none, it starts at the middle of the view.
function stepItem(step) {
  if (state.part !== NONE && lists.members.length) {
    const at = lists.members.indexOf(state.item);
    return chooseItem(lists.members.at(at < 0 ? Math.min(step, 0) : (at + step) % lists.members.length));
  }
  const middle = state.item === NONE ? itemUnder([view.width / 2, view.height / 2]) : NONE;
  chooseItem(
    middle === NONE ? (Math.max(state.item + step, -1) + data.about.items) % data.about.items : middle,
  );
}

function stepPart(step) {
  const count = level()?.sizes.length;
  if (!count) return;
  choosePart((Math.max(state.part + step, -1) + count) % count);
  byId("found").textContent = `${partTitle(state.part)}: ${counted(level().sizes[state.part])}`;
}

const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEYS = {
  "+": () => zoomBy(2),
  "=": () => zoomBy(2),
  "-": () => zoomBy(0.5),
  0: () => resetView(),
  n: () => stepItem(1),
  p: () => stepItem(-1),
  "]": () => stepPart(1),
  "[": () => stepPart(-1),
  Enter: () => chooseItem(itemUnder([view.width / 2, view.height / 2])),
  Escape: () => clearChoice(),
  "/": () => byId("search").select(),
};

function press(event) {
  const arrow = ARROWS[event.key];
  // Some keyboards need AltGr, which counts as both Control and Alt, for a bracket.
  if (event.ctrlKey !== event.altKey || event.metaKey || !(arrow || KEYS[event.key])) return;
  event.preventDefault();
  if (!arrow) KEYS[event.key]();
  else if (event.shiftKey && data.about.basis) turn(...arrow.map((way) => -0.2 * way));
  else pan(...arrow.map((way) => 60 * way));
  moved();
}

function click({ target }) {
  const button = target.closest("button");
  const { part, item, id, more } = button?.dataset ?? {};
  if (more) {
    lists.rows[more] *= 4;
    return more === "parts" ? showParts() : showMembers();
  }
  if (!part && !item && id === undefined) return;
  // The tables that came with the page are of the answer's own level.
  const isBelow = button.closest(".fixed");
  if (isBelow) chooseLevel(data.about.level);
  if (part) choosePart(Number(part) === state.part ? NONE : Number(part));
  else if (item) chooseItem(Number(item));
  else {
    byId("search").value = id;
    find(false);
  }
  if (isBelow) byId("map").scrollIntoView({ block: "nearest" });
}

function listen() {
  const on = (id, type, act) => byId(id)?.addEventListener(type, act, { passive: false });
  const moving = (act) => () => (act(), moved());
  on("picture", "pointerdown", (event) => {
    grip.travel = grip.pointers.size ? Infinity : 0;
    grip.pointers.set(event.pointerId, placeOfEvent(event));
    canvas.setPointerCapture(event.pointerId);
  });
  on("picture", "pointermove", (event) =>
    grip.pointers.has(event.pointerId) ? drag(event) : pointAt(placeOfEvent(event)),
  );
  on("picture", "pointerup", release);
  on("picture", "pointercancel", release);
  on("picture", "pointerleave", () => pointAt(null));
  // Two fingers belong to the picture, even where one scrolls the page.
  on(
    "picture",
    "touchmove",
    (event) => event.touches.length > 1 && event.cancelable && event.preventDefault(),
  );
  on("picture", "dblclick", (event) => (zoomBy(2, placeOfEvent(event)), moved()));
  on("picture", "wheel", wheel);
  on("picture", "keydown", press);
  on(
    "in",
    "click",
    moving(() => zoomBy(2)),
  );
  on(
    "out",
    "click",
    moving(() => zoomBy(0.5)),
  );
  on("reset", "click", moving(resetView));
  on(
    "zoom-part",
    "click",
    moving(() => zoomToPart(state.part)),
  );
  on("clear", "click", clearChoice);
  on("copy", "click", copyMembers);
  on("save", "click", saveMembers);
  on("search", "input", () => find(false));
  on("search", "keydown", (event) => event.key === "Enter" && find(true));
  on("level", "change", ({ target }) => chooseLevel(Number(target.value)));
  on("finer", "click", () => chooseLevel(Math.max(state.level - 1, 0)));
  on("coarser", "click", () => chooseLevel(Math.min(state.level + 1, data.about.levels.length - 1)));
  on("mode", "change", ({ target }) => chooseMode(Number(target.value)));
  document.addEventListener("click", click);
  addEventListener("beforeprint", () => (setPrinting(true), redraw()));
  addEventListener("afterprint", () => setPrinting(false));
  new ResizeObserver(resize).observe(byId("map"));
}
