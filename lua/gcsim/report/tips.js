// Shows the values of the mark nearest to the pointer, or of the one that the keys reach.
// Without this script, the browser shows the same titles in its own way.
const MOST_TOGETHER = 4;
const box = Object.assign(document.createElement("div"), {
  id: "tip",
  role: "status",
  hidden: true,
});
document.body.append(box);
let lit;

function hide() {
  lit?.classList.remove("lit");
  box.hidden = true;
}

function show(mark, texts) {
  hide();
  lit = mark;
  lit.classList.add("lit");
  const more = texts.length - MOST_TOGETHER;
  const shown = [...texts.slice(0, MOST_TOGETHER), ...(more > 0 ? [`and ${more} more`] : [])];
  box.replaceChildren(
    ...shown.map((textContent) => Object.assign(document.createElement("p"), { textContent })),
  );
  box.hidden = false;
  const { left, top, width, bottom } = mark.getBoundingClientRect();
  const room = document.documentElement.clientWidth - box.offsetWidth - 8;
  const above = top - box.offsetHeight - 6;
  box.style.left = `${scrollX + Math.max(8, Math.min(left + (width - box.offsetWidth) / 2, room))}px`;
  box.style.top = `${scrollY + (above < 0 ? bottom + 6 : above)}px`;
}

// The tips that are on show, each with its place in the window. Most layouts of badges are hidden.
function placed(tips) {
  const all = tips.map((tip) => ({ ...tip, place: tip.mark.getBoundingClientRect() }));
  return all.filter(({ place }) => place.width + place.height > 0);
}

const least = (list, cost) => list.reduce((best, item) => (cost(item) < cost(best) ? item : best));

// A bar is as near as its nearest part, and a round mark as near as its centre.
function distance({ mark, place }, x, y) {
  const reach = mark.tagName === "circle" ? 0 : place.height / 2;
  const down = Math.max(Math.abs(place.top + place.height / 2 - y) - reach, 0);
  return Math.hypot(place.left + place.width / 2 - x, down);
}

// Marks that lie on one another show together.
function pointAt(tips, { clientX, clientY }) {
  const nearest = least(tips, (tip) => distance(tip, clientX, clientY));
  const together = tips.filter(
    ({ place }) => Math.hypot(place.x - nearest.place.x, place.y - nearest.place.y) < 0.5,
  );
  show(nearest.mark, [...new Set([nearest, ...together].map((tip) => tip.text))]);
  return nearest.mark;
}

// Where each key leads from the tip at `index`, along a chart or down a list.
function destinations(tips, index, isList) {
  const highest = tips.indexOf(least(tips, (tip) => tip.place.top));
  const lowest = tips.indexOf(least(tips, (tip) => -tip.place.top));
  return {
    ArrowLeft: index - 1,
    ArrowRight: index + 1,
    ArrowUp: isList ? index - 1 : highest,
    ArrowDown: isList ? index + 1 : lowest,
    Home: 0,
    End: tips.length - 1,
  };
}

function pressKey(all, current, event, isList) {
  // A badge repeats the tip of its point.
  const tips = all.filter(({ mark }) => !mark.closest(".badge"));
  tips.sort((a, b) => (isList ? 0 : a.place.x - b.place.x));
  const from = tips.findIndex(({ mark }) => mark === current);
  const to = destinations(tips, from, isList)[event.key];
  if (to === undefined) return current;
  event.preventDefault();
  const { mark, text } = tips[Math.max(0, Math.min(to, tips.length - 1))];
  show(mark, [text]);
  return mark;
}

document.addEventListener("pointerdown", hide, { capture: true });

for (const area of document.querySelectorAll(".plot, .bars")) {
  const tips = [...area.querySelectorAll(".tip")].map((mark) => ({
    mark,
    text: mark.removeChild(mark.firstChild).textContent,
  }));
  if (tips.length === 0) continue;
  const isList = area.matches(".bars");
  let current;
  const point = (event) => {
    const row = event.target.closest("li") ?? area;
    current = pointAt(placed(tips.filter(({ mark }) => row.contains(mark))), event);
  };
  area.tabIndex = 0;
  area.addEventListener("pointermove", point);
  area.addEventListener("pointerdown", point);
  // A finger leaves as soon as it lifts, which is when its owner can read.
  area.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hide());
  area.addEventListener("blur", () => area.contains(lit) && hide());
  area.addEventListener("keydown", (event) => {
    current = pressKey(placed(tips), current, event, isList);
  });
}
