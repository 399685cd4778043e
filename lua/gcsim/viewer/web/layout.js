// Gives every object of a run one place, for all steps and all panes, so that nothing jumps.
//
// A spanning forest of all the pointers that ever exist is drawn as tidy trees. A tree that is too
// wide or too deep for the picture is cut into pieces, and the pieces are packed like bricks.
const NODE = { height: 44, slot: 16, slotsInRow: 12, labelEms: 12 };
const GAP = { across: 26, pieces: 40, down: 40, margin: 30 };

// What follows an object's number in its box.
const captionOf = (shape, label) =>
  shorten(label ?? (isWeak(shape) ? shape.kind : ""), NODE.labelEms);

const nameWidth = (id, shape, label) => widthOf(`#${id} ${captionOf(shape, label)}`, 14);

// What the layout needs to know of whole timelines: sizes, pointers, and what was a root when.
function survey(timelines) {
  const objects = new Map();
  const objectOf = (id) => {
    if (!objects.has(id)) objects.set(id, { id, slots: 0, text: 0, targets: [], rooted: -1 });
    return objects.get(id);
  };
  for (const timeline of timelines) {
    for (const [id, shape] of Object.entries(timeline.shapes)) {
      const object = objectOf(Number(id));
      object.slots = Math.max(object.slots, shape.slots.length);
      object.text = Math.max(object.text, widthOf(shape.value ?? "", 16), nameWidth(id, shape));
    }
    for (const [id, label] of timeline.changesOf("label")) {
      objectOf(id).text = Math.max(objectOf(id).text, nameWidth(id, timeline.shapes[id], label));
    }
    for (const [key, target, step] of timeline.changesOf("slot")) {
      const [id, slot] = parseSlot(key);
      timeline.seek(step);
      if (!timeline.state.reversed.has(key)) objectOf(id).targets.push({ slot, id: target });
    }
    for (const [key, , step] of timeline.changesOf("status")) {
      if (key === "paused") noteRoots(timeline, step, objectOf);
    }
    noteRoots(timeline, timeline.steps.length, objectOf);
  }
  for (const object of objects.values()) {
    const rows = Math.ceil(object.slots / NODE.slotsInRow);
    const slotsWidth = Math.min(object.slots, NODE.slotsInRow) * NODE.slot;
    object.width = Math.max(58, slotsWidth, object.text + 16);
    object.height = NODE.height + Math.max(rows - 1, 0) * NODE.slot;
    object.targets.sort((a, b) => a.slot - b.slot);
  }
  return objects;
}

function noteRoots(timeline, step, objectOf) {
  timeline.seek(step);
  for (const id of timeline.rootsByObject().keys()) {
    if (id) objectOf(id).rooted = Math.max(objectOf(id).rooted, step / timeline.steps.length);
  }
}

// Breadth first, from the latest roots, then from what nothing points to, then from the rest.
function spanningForest(objects) {
  const pointedTo = new Set([...objects.values()].flatMap((o) => o.targets.map((t) => t.id)));
  const starts = [...objects.values()].sort(
    (a, b) => b.rooted - a.rooted || pointedTo.has(a.id) - pointedTo.has(b.id) || a.id - b.id,
  );
  const claimed = new Set();
  const claim = (object) => !claimed.has(object) && claimed.add(object);
  return starts.filter((start) => {
    const queue = claim(start) ? [start] : [];
    for (const parent of queue) {
      parent.children = parent.targets.map(({ id }) => objects.get(id)).filter(claim);
      queue.push(...parent.children);
    }
    return queue.length > 0;
  });
}

// The tree under `object`, as places relative to it and the outline of each level. Children that
// would make it deeper than `levels` or wider than `width` go to `cut`, to start pieces of their own.
function tidyTree(object, levels, width, cut) {
  const half = object.width / 2;
  const below = { places: [], outline: [] };
  const offsets = [];
  for (const child of object.children) {
    const childsCut = [];
    const tree = levels > 1 && tidyTree(child, levels - 1, width, childsCut);
    const gaps = below.outline
      .slice(0, tree.outline?.length)
      .map((edge, level) => tree && edge.right + GAP.across - tree.outline[level].left);
    const shift = Math.max(0, ...gaps);
    const outline = tree && joinOutlines(below.outline, tree.outline, shift);
    if (!tree || (offsets.length > 0 && span(outline) > width)) {
      cut.push(child);
      continue;
    }
    cut.push(...childsCut);
    offsets.push(shift);
    below.outline = outline;
    below.places.push(...tree.places.map((place) => ({ ...place, x: place.x + shift })));
  }
  const middle = offsets.length > 0 ? offsets.at(-1) / 2 : 0;
  const drop = object.height + GAP.down;
  return {
    places: [
      { object, x: 0, y: 0 },
      ...below.places.map((place) => ({ ...place, x: place.x - middle, y: place.y + drop })),
    ],
    outline: [{ left: -half, right: half }, ...joinOutlines([], below.outline, -middle)],
  };
}

function joinOutlines(first, second, shift) {
  return Array.from({ length: Math.max(first.length, second.length) }, (_, level) => ({
    left: first[level]?.left ?? second[level].left + shift,
    right: second[level] ? second[level].right + shift : first[level].right,
  }));
}

const leftEnd = (outline) => Math.min(...outline.map((edge) => edge.left));
const span = (outline) => Math.max(...outline.map((edge) => edge.right)) - leftEnd(outline);

// Sets each piece as high up, and then as far left, as the pieces before it allow.
function pack(pieces, width) {
  const UNIT = 10;
  const skyline = new Array(Math.ceil((width + GAP.pieces) / UNIT)).fill(0);
  const places = new Map();
  const size = { width: 1, height: 1 };
  for (const piece of pieces) {
    const units = Math.ceil((span(piece.outline) + GAP.pieces) / UNIT);
    let best = { at: 0, top: Infinity };
    for (let at = 0; at === 0 || at + units <= skyline.length; at++) {
      if (at > 0 && skyline[at] === skyline[at - 1]) continue;
      const top = Math.max(...skyline.slice(at, at + units));
      if (top < best.top) best = { at, top };
    }
    const left = GAP.margin + best.at * UNIT - leftEnd(piece.outline);
    let bottom = 0;
    for (const { object, x, y } of piece.places) {
      const { id, width, height } = object;
      places.set(id, { x: left + x, y: GAP.margin + best.top + y, width, height });
      size.width = Math.max(size.width, left + x + width / 2 + GAP.margin);
      bottom = Math.max(bottom, best.top + y + height);
    }
    size.height = Math.max(size.height, GAP.margin + bottom + GAP.down / 2);
    skyline.fill(bottom + GAP.down, best.at, best.at + units);
  }
  return { places, ...size };
}

// Spreads a narrow drawing over the width that it is given anyway, which leaves room for curves.
function widen({ places, width, height }, aspect) {
  const factor = Math.max(1, Math.min((height * aspect) / width, 1.4));
  for (const place of places.values()) place.x *= factor;
  return { places, width: width * factor, height };
}

// Tries frames of growing size, and keeps the drawing that fills the picture best. A cut edge is
// long and hard to follow, so each one counts against a drawing.
function layOut(timelines, aspect) {
  const objects = survey(timelines);
  const forest = spanningForest(objects);
  let best = { cost: Infinity };
  for (let levels = 2; levels <= 40; levels += Math.ceil(levels / 8)) {
    const width = levels * (NODE.height + GAP.down) * Math.max(aspect, 1.3);
    const starts = [...forest];
    const pieces = [];
    while (starts.length > 0) {
      const cut = [];
      pieces.push(tidyTree(starts.shift(), levels, width, cut));
      starts.unshift(...cut);
    }
    const drawing = pack(pieces, width);
    const cuts = (pieces.length - forest.length) / Math.max(objects.size, 1);
    const cost = Math.max(drawing.width / aspect, drawing.height) * (1 + Math.sqrt(cuts) * 2);
    if (cost < best.cost) best = { ...drawing, cost };
  }
  return widen(best, aspect);
}
