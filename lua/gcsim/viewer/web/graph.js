// The picture of a heap: objects where the layout put them, their pointers, and their roots.
const SMALLEST_PICTURE = { width: 380, height: 260 };
const BADGES = { overflow: "overflow", wrong: "error" };

// A slot's box, relative to the middle of its object's top. Slots fill the lower rows.
function slotBox(place, slots, slot) {
  const width = place.width / Math.min(slots, NODE.slotsInRow);
  const [row, column] = [Math.floor((slot - 1) / NODE.slotsInRow), (slot - 1) % NODE.slotsInRow];
  return { x: column * width - place.width / 2, y: NODE.height + (row - 1) * NODE.slot, width };
}

function arrow(course, classes) {
  const [start] = course[0];
  const [, , before, end] = course.at(-1);
  const angle = Math.atan2(end.y - before.y, end.x - before.x);
  const neck = moved(end, -7 * Math.cos(angle), -7 * Math.sin(angle));
  const points = course
    .flatMap((curve) => curve.slice(1))
    .slice(0, -1)
    .concat(neck);
  const d = `M${start.x} ${start.y}C${points.map(({ x, y }) => `${x} ${y}`).join(" ")}`;
  const transform = `translate(${end.x} ${end.y}) rotate(${(angle * 180) / Math.PI})`;
  return svg(
    "g",
    { class: `edge ${classes}` },
    svg("path", { class: "shaft", d }),
    svg("path", { class: "tip", d: "M-1 0l-10 4.5v-9z", transform }),
  );
}

// A word in a capsule, which ends at x, or starts there.
function capsule(text, x, y, classes, endsThere) {
  const width = widthOf(text, 11.5) + 12;
  const left = endsThere ? Math.max(x - width, 2) : x;
  return svg(
    "g",
    { class: classes },
    svg("rect", { x: left, y, width, height: 17, rx: 8.5 }),
    svg("text", { x: left + width / 2, y: y + 12.5 }, text),
  );
}

class Graph {
  constructor(timeline, layout) {
    Object.assign(this, { timeline, layout });
    const width = Math.max(layout.width, SMALLEST_PICTURE.width);
    const height = Math.max(layout.height, SMALLEST_PICTURE.height);
    const viewBox = `${(layout.width - width) / 2} ${(layout.height - height) / 2} ${width} ${height}`;
    // Long pointers pass behind the objects, unless the step is about them.
    this.layers = {
      far: svg("g", {}),
      objects: svg("g", {}),
      near: svg("g", {}),
      tags: svg("g", {}),
    };
    this.element = svg("svg", { viewBox, role: "img", "aria-label": "The heap" });
    this.element.append(...Object.values(this.layers));
    this.drawn = new Map();
  }

  // Draws a part again only when its description has changed.
  keep(key, layer, description, draw) {
    const look = JSON.stringify([layer, description]);
    let part = this.drawn.get(key);
    if (part?.look !== look) {
      part?.element.remove();
      part = { look, element: this.layers[layer].appendChild(draw(description)) };
    }
    this.kept.set(key, part);
  }

  drawObject({ id, colour, label, note, targets, looks, focus, isChosen }) {
    const place = this.layout.places.get(id);
    const shape = this.timeline.shapes[id];
    const { width, height } = place;
    const box = { x: -width / 2, y: 0, width, height, rx: shape.kind === "int" ? 20 : 6 };
    const halo = { x: box.x - 5, y: -5, width: width + 10, height: height + 10, rx: box.rx + 5 };
    const name = svg(
      "text",
      { y: shape.kind === "int" ? 16 : 19 },
      svg("tspan", { class: "id" }, `#${id}`),
    );
    name.append(` ${captionOf(shape, label)}`);
    const parts = [svg("title", {}, [shape.kind, `#${id}`, label, shape.value].join(" ").trim())];
    if (isChosen) parts.push(svg("rect", { class: "chosen", ...halo }));
    if (focus) parts.push(svg("rect", { class: `halo ${focus}`, ...halo }));
    parts.push(svg("rect", { class: "body", ...box }), name);
    if (shape.kind === "int") {
      parts.push(svg("text", { class: "value", y: 35 }, shape.value));
    }
    targets.forEach((target, index) => {
      const { x, y, width } = slotBox(place, targets.length, index + 1);
      const wall = index % NODE.slotsInRow ? `v${NODE.slot}m0 ${-NODE.slot}` : "";
      parts.push(svg("path", { class: "wall", d: `M${x} ${y}${wall}h${width}` }));
      const [cx, cy, extra] = [x + width / 2, y + NODE.slot / 2, looks[index]];
      const dot = svg("circle", { class: `dot ${extra}`, cx, cy, r: 3.4 });
      parts.push(
        target ? dot : svg("path", { class: `slash ${extra}`, d: `M${cx - 4} ${cy + 4}l8 -8` }),
      );
    });
    const transform = `translate(${place.x} ${place.y})`;
    return svg(
      "g",
      { class: `object ${colour} ${note ?? ""}`, "data-id": id, transform },
      ...parts,
    );
  }

  drawTags({ id, roots, rootLook, badges }) {
    const { x, y, width } = this.layout.places.get(id);
    const group = svg("g", {});
    if (roots) {
      const tip = x - width / 2 + 12;
      group.append(
        svg("path", { class: rootLook, d: `M${tip - 6} ${y - 10}h12l-6 10z` }),
        capsule(shorten(roots, 9), tip + 14, y - 26, rootLook, true),
      );
    }
    if (badges) group.append(capsule(badges, x + width / 2 - 10, y - 13, "badge"));
    return group;
  }

  drawPointer(key, target, classes) {
    const [id, slot] = parseSlot(key);
    const [from, to] = [id, target].map((end) => this.layout.places.get(end));
    const shape = this.timeline.shapes[id];
    const isNear = Math.hypot(to.x - from.x, to.y - from.y) < 260;
    if (isWeak(shape)) classes += " weak";
    this.keep(`${key} ${classes}`, isNear || classes.trim() ? "near" : "far", target, () => {
      const box = slotBox(from, shape.slots.length, slot);
      const start = { x: from.x + box.x + box.width / 2, y: from.y + box.y + NODE.slot / 2 };
      return arrow(route(start, from, to, this.layout), isNear ? classes : `${classes} long`);
    });
  }

  // The step is about `subject` and names `mentioned`, and `slots` are the keys of its slots.
  draw({ subject, mentioned, chosen }, slots) {
    const { state, shapes } = this.timeline;
    const roots = this.timeline.rootsByObject();
    const lookOf = (key) => ["reversed", "faulty"].filter((look) => state[look].has(key)).join(" ");
    this.kept = new Map();
    for (const [id, colour] of state.colour) {
      const keys = colour === "freed" ? [] : shapes[id].slots.map((_, at) => `${id}.${at + 1}`);
      const object = {
        id,
        colour,
        label: state.label.get(id),
        note: state.note.get(id),
        targets: keys.map((key) => state.slot.has(key)),
        looks: keys.map(lookOf),
        focus: id === subject ? "subject" : mentioned.includes(id) && "mentioned",
        isChosen: id === chosen,
      };
      this.keep(id, "objects", object, (description) => this.drawObject(description));
      const badges = [
        state.count.has(id) && `×${state.count.get(id)}`,
        state.old.has(id) && "old",
        state.age.has(id) && `age ${state.age.get(id)}`,
        state.finalizer.has(id) && "fin",
        BADGES[object.note],
      ];
      const tags = {
        id,
        roots: [...(roots.get(id) ?? [])].join(", "),
        rootLook: state.faulty.get("root") === id ? "root faulty" : "root",
        badges: badges.filter(Boolean).join(" "),
      };
      this.keep(`tags ${id}`, "tags", tags, (description) => this.drawTags(description));
    }
    for (const [key, target] of state.reversed) {
      if (target) this.drawPointer(key, target, "ghost");
    }
    for (const [key, target] of state.slot) {
      const classes = `${lookOf(key)} ${slots.includes(key) ? "focus" : ""}`;
      if (state.colour.has(target)) this.drawPointer(key, target, classes);
    }
    for (const [key, part] of this.drawn) {
      if (!this.kept.has(key)) part.element.remove();
    }
    this.drawn = this.kept;
  }
}
