// Elements, and text that fits the room it has.
function html(name, className, ...children) {
  const element = Object.assign(document.createElement(name), { className });
  element.append(...children);
  return element;
}

function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

function stepLink(name, step) {
  const link = Object.assign(html("a", "", `${name} ${step}`), { href: `#step=${step}` });
  link.dataset.step = step;
  return link;
}

const byId = (id) => document.getElementById(id);

const ruler = document.createElement("canvas").getContext("2d");
const FONTS = getComputedStyle(document.body).fontFamily;

// In pixels, for bold text of that size.
function widthOf(text, size) {
  ruler.font = `600 ${size}px ${FONTS}`;
  return ruler.measureText(text).width;
}

// Text cut to a width in ems. It loses its middle, as labels often differ only at the end.
const shortened = new Map();
function shorten(text, ems) {
  const key = `${ems} ${text}`;
  if (!shortened.has(key)) shortened.set(key, withoutMiddle(text, ems));
  return shortened.get(key);
}

function withoutMiddle(text, ems) {
  const fits = (candidate) => widthOf(candidate, 16) <= ems * 16;
  if (fits(text)) return text;
  const letters = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  const ends = (kept) => `${letters.slice(0, kept).join("")}…${letters.slice(-kept).join("")}`;
  let kept = 1;
  while (fits(ends(kept + 1))) kept++;
  return ends(kept);
}

// Scrolls `frame`, and never the page, to centre an element that is near its edge or beyond.
function scrollWithin(frame, element) {
  const [box, room] = [element, frame].map((each) => each.getBoundingClientRect());
  const across = (box.left + box.right - room.left - room.right) / 2;
  const down = (box.top + box.bottom - room.top - room.bottom) / 2;
  if (Math.abs(across) > room.width / 3 || Math.abs(down) > room.height / 3) {
    frame.scrollBy(across, down);
  }
}
