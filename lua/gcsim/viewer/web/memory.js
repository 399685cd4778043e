// The rows that show where each object lies. Every address at which an object ever starts or ends
// cuts a row into pieces. The pieces are the same in all steps, so only a move makes an object jump.
const MOST_NUMBERED_PIECES = 80;
// In units of a typical object's size. A longer piece is drawn short, with a break.
const LONGEST_PIECE = 32;
const SHORTENED_PIECE = 5;
const CAPTION_UNITS = 3;
const MOST_UNUSED_LINES = 16; // in a block of more, only the lines that are ever used are told apart

// Each place that any object ever has.
function placesEver(timeline) {
  return timeline
    .changesOf("address")
    .map(([id, from]) => ({ from, to: from + timeline.shapes[id].bytes }));
}

// Cuts a stretch of a region at the ends of the places, and of the lines that they lie in.
function piecesOf({ from, to, whole }, places, lineSize) {
  const inside = places.filter((place) => place.from >= from && place.from < to);
  const cuts = [from, whole ? to : from, ...inside.flatMap(Object.values)];
  const lined = to - from <= MOST_UNUSED_LINES * lineSize ? [{ from, to }] : inside;
  for (const place of lineSize ? lined : []) {
    const first = place.from - ((place.from - from) % lineSize);
    for (let cut = first; cut < place.to + lineSize; cut += lineSize) cuts.push(cut);
  }
  const sorted = [...new Set(cuts)].sort((a, b) => a - b);
  return sorted.slice(1).map((end, at) => ({ from: sorted[at], to: end }));
}

// The pieces of each block of a region, or of all of it. Blocks beyond the last in use are left out.
function partsOf(region, places) {
  const { from, to, block_size: size, line_size: lineSize } = region;
  if (!size) return [piecesOf(region, places)].filter((pieces) => pieces.length > 0);
  const starts = places.map((place) => place.from).filter((start) => start >= from && start < to);
  const used = Math.floor((Math.max(from, ...starts) - from) / size) + 1;
  return Array.from({ length: to > from ? used : 0 }, (_, block) => {
    const start = from + block * size;
    return piecesOf({ from: start, to: start + size, whole: true }, places, lineSize);
  });
}

class Memory {
  constructor(timeline, { kind, regions }) {
    Object.assign(this, { timeline, showsHoles: kind === "space" });
    const places = placesEver(timeline);
    const sizes = places.map(({ from, to }) => to - from).sort((a, b) => a - b);
    this.unit = sizes[sizes.length >> 1] ?? 8;
    this.regions = regions
      .map((region) => ({ ...region, parts: partsOf(region, places) }))
      .filter(({ parts }) => parts.length > 0);
    const rows = this.regions.map(({ parts }) => parts.flat());
    this.isDense = rows.some((pieces) => pieces.length > MOST_NUMBERED_PIECES);
    this.units = Math.max(1, ...rows.map((pieces) => this.lengthOf(pieces)));
  }

  isShortened({ from, to }) {
    return to - from > LONGEST_PIECE * this.unit;
  }

  lengthOf(pieces) {
    const units = pieces.map((piece) =>
      this.isShortened(piece) ? SHORTENED_PIECE : (piece.to - piece.from) / this.unit,
    );
    return units.reduce((sum, length) => sum + length, 0);
  }

  // The objects of this step, by address. Where holes show, what was freed or left joins them at once.
  objects(subject) {
    const { state, shapes } = this.timeline;
    const objects = new Map();
    const add = (id, from, classes) => {
      const isGone = classes === "former" || state.colour.get(id) === "freed";
      if (isGone && this.showsHoles && id !== subject) return;
      objects.set(from, { id, from, to: from + shapes[id].bytes, classes });
    };
    for (const [id, from] of state.former) add(id, from, "former");
    for (const [id, from] of state.address)
      add(id, from, `${state.colour.get(id)} ${state.note.get(id) ?? ""}`);
    return objects;
  }

  // The number of the line that a piece lies in, if its region has lines.
  lineOf(piece, region) {
    return region.line_size && Math.floor((piece.from - region.from) / region.line_size);
  }

  // Groups the pieces into objects and the gaps between them. A gap in a marked line is no hole.
  runs(pieces, objects, region) {
    const runs = [];
    for (const piece of pieces) {
      const [object, last] = [objects.get(piece.from), runs.at(-1)];
      const gap = this.timeline.state.line.has(this.lineOf(piece, region)) ? "waste" : "hole";
      const goesOn = !object && last && (last.id ? piece.from < last.to : last.classes === gap);
      if (goesOn) last.pieces.push(piece);
      else runs.push({ classes: gap, ...object, pieces: [piece] });
    }
    return runs;
  }

  draw({ id, classes, pieces }, subject, region) {
    const [from, to] = [pieces[0].from, pieces.at(-1).to];
    const cells = pieces.map((piece) => {
      const cell = html("i", `cell ${classes}`);
      cell.classList.toggle("subject", id !== undefined && id === subject);
      cell.classList.toggle("shortened", this.isShortened(piece));
      cell.style.setProperty("--length", this.lengthOf([piece]));
      cell.title = `${id ? `#${id}` : classes}: ${to - from} bytes`;
      if (region) cell.title += ` at address ${from - region.base}`;
      if (region?.line_size) this.drawLine(cell, piece, region);
      if (id) cell.dataset.id = id;
      return cell;
    });
    const hasSize = this.showsHoles && classes !== "waste";
    const caption = html("span", "", id ?? (hasSize ? `${to - from} B` : ""));
    // A run may wrap at any piece, so a size goes on one that can hold it, if there is one.
    const wide = pieces.findIndex((piece) => !id && this.lengthOf([piece]) >= CAPTION_UNITS);
    caption.style.setProperty("--length", this.lengthOf(wide < 0 ? pieces : [pieces[wide]]));
    cells[Math.max(wide, 0)].append(caption);
    cells[0].classList.add("first");
    cells.at(-1).classList.add("last");
    return cells;
  }

  drawLine(cell, piece, region) {
    const [line, range] = [this.lineOf(piece, region), this.timeline.range()];
    const isPointedOut = piece.from >= range?.first && piece.from < range.first + range.count;
    cell.classList.toggle("marked", this.timeline.state.line.has(line));
    cell.classList.toggle("starts-line", (piece.from - region.from) % region.line_size === 0);
    cell.classList.toggle("pointed-out", isPointedOut);
    cell.title += `, line ${line}`;
  }

  // A region of blocks has a name above each.
  drawRegion(region, objects, subject) {
    const parts = region.parts.map((pieces) =>
      this.runs(pieces, objects, region).flatMap((run) => this.draw(run, subject, region)),
    );
    if (!region.block_size) return parts.flat();
    const blocks = parts.map((cells, number) => {
      const use = this.timeline.state.block.get(number) ?? "clean";
      const name = html("small", "", use === "used" ? number : `${number} ${use}`);
      return html("span", `block ${use}`, name, ...cells);
    });
    const rest = Math.floor((region.to - region.from) / region.block_size) - blocks.length;
    return rest > 0 ? [...blocks, html("span", "muted", `${rest} more, clean`)] : blocks;
  }

  row(name, cells) {
    const row = html("dd", "memory", ...cells);
    row.classList.toggle("dense", this.isDense);
    row.style.setProperty("--fill-row", this.showsHoles ? 1 : 0);
    row.style.setProperty("--share", `${99 / this.units}cqw`);
    return [html("dt", "muted", name), row];
  }

  rows(subject) {
    const objects = this.objects(subject);
    const rows = this.regions.map((region) =>
      this.row(region.name, this.drawRegion(region, objects, subject)),
    );
    const wanted = this.timeline.state.status.get("wanted");
    if (wanted) {
      const run = { classes: "wanted", pieces: [{ from: 0, to: wanted }] };
      rows.push(this.row("wanted", this.draw(run)));
    }
    return rows.flat();
  }
}
