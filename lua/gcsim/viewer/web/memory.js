// The rows that show where each object lies. Every address at which a block ever starts or ends
// cuts a row into pieces. The pieces are the same in all steps, so only a move makes a block jump.
const MOST_NUMBERED_PIECES = 80;
// In units of a typical block's size. A longer piece is drawn short, with a break.
const LONGEST_PIECE = 32;
const SHORTENED_PIECE = 5;

// Each place that any object ever has.
function blocksEver(timeline) {
  return timeline
    .changesOf("address")
    .map(([id, from]) => ({ from, to: from + timeline.shapes[id].bytes }));
}

function piecesOf(region, blocks) {
  const inside = blocks.filter(({ from }) => from >= region.from && from < region.to);
  const cuts = [
    region.from,
    region.whole ? region.to : region.from,
    ...inside.flatMap(Object.values),
  ];
  const sorted = [...new Set(cuts)].sort((a, b) => a - b);
  return sorted.slice(1).map((to, at) => ({ from: sorted[at], to }));
}

class Memory {
  constructor(timeline, { kind, regions }) {
    Object.assign(this, { timeline, showsHoles: kind === "space" });
    const blocks = blocksEver(timeline);
    const sizes = blocks.map(({ from, to }) => to - from).sort((a, b) => a - b);
    this.unit = sizes[sizes.length >> 1] ?? 8;
    this.regions = regions
      .map((region) => ({ name: region.name, pieces: piecesOf(region, blocks) }))
      .filter(({ pieces }) => pieces.length > 0);
    this.isDense = this.regions.some(({ pieces }) => pieces.length > MOST_NUMBERED_PIECES);
    this.units = Math.max(1, ...this.regions.map(({ pieces }) => this.lengthOf(pieces)));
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

  // The blocks of this step, by address. Where holes show, what was freed or left joins them at once.
  blocks(subject) {
    const { state, shapes } = this.timeline;
    const blocks = new Map();
    const add = (id, from, classes) => {
      const isGone = classes === "former" || state.colour.get(id) === "freed";
      if (isGone && this.showsHoles && id !== subject) return;
      blocks.set(from, { id, from, to: from + shapes[id].bytes, classes });
    };
    for (const [id, from] of state.former) add(id, from, "former");
    for (const [id, from] of state.address)
      add(id, from, `${state.colour.get(id)} ${state.note.get(id) ?? ""}`);
    return blocks;
  }

  // Groups the pieces into blocks and the holes between them.
  runs(pieces, blocks) {
    const runs = [];
    for (const piece of pieces) {
      const [block, last] = [blocks.get(piece.from), runs.at(-1)];
      const goesOn = !block && last && (!last.id || piece.from < last.to);
      if (goesOn) last.pieces.push(piece);
      else runs.push({ classes: "hole", ...block, pieces: [piece] });
    }
    return runs;
  }

  draw({ id, classes, pieces }, subject) {
    const [from, to] = [pieces[0].from, pieces.at(-1).to];
    const cells = pieces.map((piece) => {
      const cell = html("i", `cell ${classes}`);
      cell.classList.toggle("subject", id !== undefined && id === subject);
      cell.classList.toggle("shortened", this.isShortened(piece));
      cell.style.setProperty("--length", this.lengthOf([piece]));
      cell.title = `${id ? `#${id}` : classes}: ${to - from} bytes`;
      if (classes !== "wanted") cell.title += ` at address ${from}`;
      if (id) cell.dataset.id = id;
      return cell;
    });
    const caption = html("span", "", id ?? (this.showsHoles ? `${to - from} B` : ""));
    caption.style.setProperty("--length", this.lengthOf(pieces));
    cells[0].append(caption);
    cells[0].classList.add("first");
    cells.at(-1).classList.add("last");
    return cells;
  }

  row(name, cells) {
    const row = html("dd", "memory", ...cells);
    row.classList.toggle("dense", this.isDense);
    row.style.setProperty("--fill-row", this.showsHoles ? 1 : 0);
    row.style.setProperty("--share", `${99 / this.units}cqw`);
    return [html("dt", "muted", name), row];
  }

  rows(subject) {
    const blocks = this.blocks(subject);
    const rows = this.regions.map(({ name, pieces }) => {
      const cells = this.runs(pieces, blocks).flatMap((run) => this.draw(run, subject));
      return this.row(name, cells);
    });
    const wanted = this.timeline.state.status.get("wanted");
    if (wanted) {
      const block = { classes: "wanted", pieces: [{ from: 0, to: wanted }] };
      rows.push(this.row("wanted", this.draw(block)));
    }
    return rows.flat();
  }
}
