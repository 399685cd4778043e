// The rows that show the words of a collector written in Lua, each with its address and its value.
// Words that nothing ever touches are left out.
const MOST_DATA_WORDS = 4; // that are drawn of an object for its size alone

// In order of address.
function wordsEver(timeline) {
  const used = new Set(timeline.changesOf("word").map(([address]) => address));
  const [counts, slots] = ["word_count", "slot_count"].map((f) => new Map(timeline.changesOf(f)));
  for (const [id, first] of timeline.changesOf("first_word")) {
    const drawn = Math.min(counts.get(id), 1 + slots.get(id) + MOST_DATA_WORDS);
    for (let offset = 0; offset < drawn; offset++) used.add(first + offset);
  }
  for (const [, , , , range] of timeline.steps) if (range) used.add(range.first);
  return [...used].sort((a, b) => a - b);
}

class Words {
  constructor(timeline, { size }) {
    Object.assign(this, { timeline, size });
    const addresses = wordsEver(timeline);
    this.roots = addresses.filter((address) => address < 0).reverse();
    this.heap = addresses.filter((address) => address > 0 && address <= size);
  }

  word(address, owner) {
    const { state } = this.timeline;
    const value = state.word.get(address) ?? "0";
    const touched = this.timeline.range();
    const isTouched = address >= touched?.first && address < touched.first + touched.count;
    const word = html("i", "word", html("small", "", address), shorten(value, 3.2));
    word.title = `mem[${address}] = ${value}`;
    if (isTouched) word.classList.add(touched.how, "subject");
    if (address < 0) word.title += `, ${state.root_word.get(address) ?? "a root"}`;
    if (owner || (address < 0 && value !== "0")) word.classList.add("white");
    if (!owner) return word;
    word.dataset.id = owner;
    if (state.note.get(owner) === "wrong") word.classList.add("wrong");
    if (state.first_word.get(owner) === address) {
      word.classList.add("header");
      word.firstChild.append(html("b", "", ` #${owner}`));
    }
    return word;
  }

  heapWords() {
    const { first_word: firsts, word_count: counts } = this.timeline.state;
    const starts = new Map([...firsts].map(([id, first]) => [first, id]));
    const gap = () => html("span", "muted", "…");
    const cells = [];
    let [owner, previous] = [undefined, 0];
    for (const address of this.heap) {
      owner = starts.get(address) ?? owner;
      if (address >= firsts.get(owner) + counts.get(owner)) owner = undefined;
      if (address > previous + 1) cells.push(gap());
      cells.push(this.word(address, owner));
      previous = address;
    }
    return previous < this.size ? [...cells, gap()] : cells;
  }

  rows() {
    const roots = this.roots.map((address) => this.word(address));
    return [
      ...[html("dt", "muted", "root words"), html("dd", "words", ...roots)],
      ...[html("dt", "muted", `${this.size} words`), html("dd", "words", ...this.heapWords())],
    ];
  }
}
