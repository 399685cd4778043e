// Plays all the panes together, and answers the buttons, the keys and the address.
const STEP_MS = 1200;
const ADDRESS_MS = 150; // browsers refuse to change the address much more often
const READABLE_SCALE = 0.75; // below it, the picture can be enlarged
const PAN_PIXELS = 120;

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

// Each stretch of frames in which some pane is in a pause.
const pauses = [];
frames.forEach(({ counts }, index) => {
  for (const [pane, timeline] of timelines.entries()) timeline.seek(counts[pane]);
  const isPaused = ({ state }) => state.status.has("paused") && !state.status.has("failed");
  if (!timelines.some(isPaused)) return;
  if (pauses.at(-1)?.stop === index) pauses.at(-1).stop++;
  else pauses.push({ start: index, stop: index + 1 });
});

let position = 0;
let chosen; // the id of the object whose life is shown
let timer = null;
let addressTimer = null;

const stepInAddress = () => Number(location.hash.match(/^#step=(\d+)$/)?.[1] ?? 0);

function writeAddress() {
  if (addressTimer !== null || stepInAddress() === position) return;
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
  const own = panes.find((pane) => !pane.waits && pane.timeline.place())?.timeline.place();
  const lines = own ? [own, ...places] : places;
  byId("where").textContent = lines.map((line) => line.replace(/.*\//, "")).join(" ← ");
  source.show(lines);
}

function show(wanted) {
  position = Math.max(0, Math.min(last, wanted));
  draw();
  const failed = panes.find((pane, at) => {
    const isNew = frames[position].counts[at] !== frames[position - 1]?.counts[at];
    return isNew && pane.timeline.culprit();
  });
  if (failed && !byId("zoom").hidden) setEnlarged(true);
  for (const pane of panes) pane.follow();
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
  for (const pane of panes) pane.follow();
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
function choose(element) {
  const id = Number(element?.dataset.id);
  chosen = id === chosen ? undefined : id;
  const pane = element?.closest(".pane");
  draw();
  pane?.querySelector(".life")?.scrollIntoView({ block: "nearest" });
}

const actions = {
  back: () => go(position - 1),
  forward: () => go(position + 1),
  previous: () => go(pauses.findLast(({ start }) => start < position)?.start ?? 0),
  next: () => go(pauses.find(({ start }) => start > position)?.start ?? last),
  play: () => setPlaying(timer === null),
  zoom: () => setEnlarged(!isEnlarged()),
};
const keys = {
  ArrowLeft: actions.back,
  ArrowRight: actions.forward,
  PageUp: actions.previous,
  PageDown: actions.next,
  Home: () => go(0),
  End: () => go(last),
  " ": actions.play,
  Escape: () => choose(),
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
byId("step").addEventListener("change", (event) => go(Math.round(Number(event.target.value))));
byId("speed").addEventListener("change", () => setPlaying(timer !== null));
byId("panes").addEventListener("click", ({ target }) => {
  if (target.closest("[data-id], .picture")) choose(target.closest("[data-id]"));
});
addEventListener("keydown", (event) => {
  const { key, target } = event;
  const action = keys[event.shiftKey ? `Shift+${key}` : key];
  if (key === "Enter" && target.matches("[data-id]")) choose(target);
  if (key === "Enter" && target.matches("#step")) target.blur();
  const isTheirs = target.matches(key === " " ? "button, select" : "#step");
  if (!action || isTheirs || event.altKey || event.ctrlKey || event.metaKey) return;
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
