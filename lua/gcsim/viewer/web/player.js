// Plays all the panes together, and answers the buttons, the keys and the address.
const STEP_MS = 1200;
const ADDRESS_MS = 150; // browsers refuse to change the address much more often
const READABLE_SCALE = 0.75; // below it, the picture can be enlarged
const PAN_PIXELS = 120;

const isFramed = parent !== window;
document.documentElement.classList.toggle("framed", isFramed);

const data = JSON.parse(byId("data").textContent);
const timelines = data.panes.map((pane) => new Timeline(pane));

// A frame has the call that the program is in, and how many steps each pane has taken.
const frames = [];
for (const [code, places, steps] of data.stretches) {
  const before = frames.at(-1)?.counts ?? steps.map(() => 0);
  for (let step = 1; step <= Math.max(...steps); step++) {
    const counts = before.map((count, pane) => count + Math.min(step, steps[pane]));
    frames.push({ code, places, counts });
  }
}
const last = frames.length - 1;

const source = new Source(data.sources);
const panes = data.panes.map((pane, at) => {
  const frameOf = (step) => frames.findIndex(({ counts }) => counts[at] >= step);
  return new Pane(pane, timelines[at], frameOf);
});

// Each stretch of frames in which some pane is in a pause, and each frame in which a phase begins.
const pauses = [];
const turns = [];
let phases = panes.map(() => "running");
frames.forEach(({ counts }, index) => {
  for (const [at, pane] of panes.entries()) pane.rehearse(counts[at]);
  const earlier = phases;
  phases = panes.map((pane) => pane.phaseName());
  const begun = panes.filter((_, at) => phases[at] !== earlier[at]);
  const names = new Set(begun.filter((pane) => pane.isPaused()).map((pane) => pane.phaseName()));
  if (begun.length > 0) turns.push({ start: index, names: [...names] });
  if (!panes.some((pane) => pane.isPaused())) return;
  if (pauses.at(-1)?.stop === index) pauses.at(-1).stop++;
  else pauses.push({ start: index, stop: index + 1 });
});

let position = 0;
let chosen; // the id of the object whose life is shown
let favourite; // the pane whose code is shown, where several have run some
let timer = null;
let addressTimer = null;

const stepInAddress = () => Number(location.hash.match(/^#step=(\d+)$/)?.[1] ?? 0);

// A page in a frame has no address that the reader can see, and may not be allowed to change it.
function writeAddress() {
  if (isFramed || addressTimer !== null || stepInAddress() === position) return;
  history.replaceState(null, "", `#step=${position}`);
  addressTimer = setTimeout(() => {
    addressTimer = null;
    writeAddress();
  }, ADDRESS_MS);
}

function draw() {
  const { code, places, counts } = frames[position];
  const earlier = frames[position - 1]?.counts ?? [];
  for (const [at, pane] of panes.entries()) {
    pane.show(counts[at], counts[at] === earlier[at], chosen);
  }
  byId("code").textContent = code;
  byId("slider").value = position;
  byId("step").value = position;
  drawPhases();
  const acting = [favourite, ...panes].filter((pane) => pane && !pane.waits);
  const failed = position === last ? panes.find((pane) => pane.hasFailed()) : undefined;
  const shown = failingPane() ?? failed ?? acting.find((pane) => pane.timeline.place());
  const own = shown?.timeline.place();
  const lines = own && own !== places[0] ? [own, ...places] : places;
  byId("where").textContent = lines.map((line) => line.replace(/.*\//, "")).join(" ← ");
  source.show(lines);
  if (isFramed) parent.postMessage({ place: lines[0] }, "*"); // the playground marks that line
}

// The pane that meets an error in this very step.
const failingPane = () => [favourite, ...panes].find((pane) => pane?.hasFailed() && !pane.waits);

function drawPhases() {
  const pause = pauses.find(({ start, stop }) => start <= position && position < stop);
  const inside = turns.filter(({ start }) => start >= pause?.start && start < pause.stop);
  const links = inside.flatMap(({ start, names }) => names.map((name) => stepLink(name, start)));
  if (links.map((link) => link.textContent).join("") === byId("phases").textContent) return;
  byId("phases").replaceChildren(...links);
}

function show(wanted) {
  position = Math.max(0, Math.min(last, wanted));
  draw();
  const failed = failingPane()?.timeline.culprit() ? failingPane() : undefined;
  if (failed && !byId("zoom").hidden) setEnlarged(true);
  for (const pane of panes) pane.follow(".subject");
  failed?.picture.scrollIntoView({ block: "nearest" });
  writeAddress();
}

function setPlaying(playing) {
  clearInterval(timer);
  timer = null;
  if (playing) {
    show(position === last ? 0 : position + 1);
    timer = setInterval(() => {
      show(position + 1);
      if (position === last) setPlaying(false);
    }, STEP_MS / byId("speed").value);
  }
  const title = playing ? "Pause (Space)" : "Play (Space)";
  Object.assign(byId("play"), { title, ariaLabel: title, className: playing ? "playing" : "" });
}

function go(wanted) {
  setPlaying(false);
  show(wanted);
}

const isEnlarged = () => byId("panes").classList.contains("enlarged");

function setEnlarged(enlarged) {
  byId("panes").classList.toggle("enlarged", enlarged);
  byId("zoom").textContent = enlarged ? "Fit" : "Enlarge";
  fitPicture();
  for (const pane of panes) pane.follow(".subject");
}

function fitPicture() {
  const { offsetWidth, offsetHeight } = panes[0].picture;
  const scale = Math.min(offsetWidth / layout.width, offsetHeight / layout.height);
  byId("panes").style.setProperty("--fitted-pen", `${Math.max(1, 0.45 / scale)}px`);
  byId("zoom").hidden = scale >= READABLE_SCALE && !isEnlarged();
}

function pan(across, down) {
  for (const { picture } of panes) picture.scrollBy(across * PAN_PIXELS, down * PAN_PIXELS);
}

// Choosing an object again, or none, puts its life away.
function choose(id, pane) {
  chosen = id === chosen ? undefined : id;
  draw();
  pane?.querySelector(".life")?.scrollIntoView({ block: "nearest" });
}

// The sentence is drawn afresh, so the focus has to be given back.
function chooseFocused(mention) {
  const [id, pane] = [Number(mention.dataset.id), mention.closest(".pane")];
  choose(id, pane);
  pane.querySelector(`.sentence [data-id="${id}"]`).focus();
}

// Chooses the next object that answers to the box's text. If it is not there yet, or any more, goes
// to the step that labels it.
function find(box) {
  const found = panes.flatMap((pane) => pane.search(box.value));
  const ids = [...new Set(found.map(({ id }) => id))];
  box.setCustomValidity(ids.length > 0 ? "" : "No object has that label or number.");
  if (!box.reportValidity()) return;
  chosen = ids[(ids.indexOf(chosen) + 1) % ids.length];
  const isDrawn = timelines.some(({ state }) => state.colour.has(chosen));
  go(isDrawn ? position : found.find(({ id }) => id === chosen).frame);
  if (!byId("zoom").hidden) setEnlarged(true);
  for (const pane of panes) pane.follow(".chosen");
}

const goBackTo = (stops) => go(stops.findLast(({ start }) => start < position)?.start ?? 0);
const goOnTo = (stops) => go(stops.find(({ start }) => start > position)?.start ?? last);

const actions = {
  back: () => go(position - 1),
  forward: () => go(position + 1),
  previous: () => goBackTo(pauses),
  next: () => goOnTo(pauses),
  play: () => setPlaying(timer === null),
  zoom: () => setEnlarged(!isEnlarged()),
};
const keys = {
  ArrowLeft: actions.back,
  ArrowRight: actions.forward,
  PageUp: actions.previous,
  PageDown: actions.next,
  "Shift+PageUp": () => goBackTo(turns),
  "Shift+PageDown": () => goOnTo(turns),
  Home: () => go(0),
  End: () => go(last),
  " ": actions.play,
  Escape: () => choose(),
  "/": () => byId("find").select(),
  "Shift+ArrowLeft": () => pan(-1, 0),
  "Shift+ArrowRight": () => pan(1, 0),
  "Shift+ArrowUp": () => pan(0, -1),
  "Shift+ArrowDown": () => pan(0, 1),
};

for (const [id, action] of Object.entries(actions)) {
  byId(id).addEventListener("click", (event) => {
    if (event.detail > 0) event.currentTarget.blur(); // or Space would press it again
    action();
  });
}
byId("slider").max = byId("step").max = byId("last").textContent = last;
byId("slider").addEventListener("input", (event) => go(Number(event.target.value)));
byId("step").addEventListener("focus", () => setPlaying(false));
byId("step").addEventListener("click", ({ target }) => target.select());
byId("find").addEventListener("input", ({ target }) => target.setCustomValidity(""));
byId("step").addEventListener("change", (event) => go(Math.round(Number(event.target.value))));
byId("speed").addEventListener("change", () => setPlaying(timer !== null));
addEventListener("click", (event) => {
  const { target } = event;
  const pane = panes.find(({ element }) => element.contains(target));
  if (target.matches("a[data-step]")) {
    event.preventDefault();
    go(Number(target.dataset.step));
  } else if (pane) {
    favourite = pane;
    const part = target.closest("[data-id], .picture");
    if (part) choose(Number(part.dataset.id) || undefined, pane.element);
    else if (getSelection().isCollapsed) draw();
  }
});

function actionFor({ key, shiftKey, target }) {
  if (target.matches("[data-id]") && ["Enter", " "].includes(key))
    return () => chooseFocused(target);
  if (target.matches("#find") && key === "Enter") return () => find(target);
  if (target.matches("#step, #find"))
    return ["Enter", "Escape"].includes(key) && (() => target.blur());
  if (target.matches("button, select") && key === " ") return;
  return keys[shiftKey && key !== "/" ? `Shift+${key}` : key];
}
addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", () => go(stepInAddress()));

for (const { start, stop } of pauses) {
  const mark = byId("pauses").appendChild(html("i", ""));
  mark.style.left = `${(100 * start) / last}%`;
  mark.style.width = `${(100 * (stop - start)) / last}%`;
}
byId("panes").append(...panes.map((pane) => pane.element));
draw();

const layout = layOut(timelines, panes[0].picture.clientWidth / panes[0].picture.clientHeight || 1);
for (const pane of panes) pane.useLayout(layout);
byId("panes").style.setProperty("--full-width", `${layout.width * 0.9}px`);
new ResizeObserver(() => requestAnimationFrame(fitPicture)).observe(panes[0].picture);
fitPicture();
show(stepInAddress());
