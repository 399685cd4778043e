// One configuration's part of the page: the sentence, the picture, the lists and the memory.
const ENTRY_EMS = 4;
const LABEL_EMS = 18;

class Pane {
  // `frameOf` gives the frame in which this pane takes a step.
  constructor({ title, summary, memory, lives }, timeline, frameOf) {
    Object.assign(this, { timeline, lives, frameOf });
    this.memory =
      memory.kind === "words" ? new Words(timeline, memory) : new Memory(timeline, memory);
    this.phase = html("span", "phase");
    this.sentence = html("p", "sentence");
    this.sentence.setAttribute("aria-live", "polite");
    // Unseen, it keeps room for every sentence, so that none is cut and the picture stays still.
    this.longest = html("p", "longest");
    this.picture = html("div", "picture");
    this.lists = html("dl", "lists");
    this.space = html("dl", "lists space");
    const about = html("p", "muted", summary);
    const heading = html("div", "title", html("h2", "", title), this.phase, about);
    const words = html("div", "narration", this.sentence, this.longest);
    const parts = [heading, words, this.picture, this.lists, this.space];
    this.element = html("section", "pane", ...parts);
  }

  // The layout comes late, as it is made to fit the room that the rest leaves for the picture.
  useLayout(layout) {
    this.graph = new Graph(this.timeline, layout);
    this.picture.append(this.graph.element);
  }

  // Goes through a step without drawing it, to learn how much room its sentences take.
  rehearse(count) {
    this.timeline.seek(count);
    const { words } = this.timeline.narration();
    const text = words
      .map((word) => (word.id === undefined ? word : this.nameOf(word.id)))
      .join("");
    if (!this.hasFailed() && text.length > this.longest.textContent.length)
      this.longest.textContent = text;
  }

  // The objects that have this number, or ever have a label with this text, and when they get it.
  search(text) {
    const wanted = text.trim().toLowerCase();
    const number = Number(wanted.replace(/^#/, ""));
    const byNumber = this.timeline.changesOf("colour").filter(([id]) => id === number);
    const byLabel = this.timeline
      .changesOf("label")
      .filter(([, label]) => label.toLowerCase().includes(wanted))
      .sort((a, b) => (b[1].length === wanted.length) - (a[1].length === wanted.length));
    return [...byNumber.slice(0, 1), ...byLabel].map(([id, , step]) => ({
      id,
      frame: this.frameOf(step),
    }));
  }

  chip(id, ...prefix) {
    const colour = id ? (this.timeline.state.colour.get(id) ?? "freed") : "nil";
    const chip = html("span", `chip ${colour}`, ...prefix, id ? `#${id}` : "nil");
    chip.classList.toggle("subject", id === this.subject);
    if (id) chip.dataset.id = id;
    return chip;
  }

  nameOf(id) {
    const label = this.timeline.state.label.get(id);
    return id ? `#${id}${label ? `\u00a0${shorten(label, LABEL_EMS)}` : ""}` : "nil";
  }

  // It takes the focus, so that the keyboard can choose an object too.
  mention(id) {
    if (!id) return "nil";
    const mention = html("b", "", this.nameOf(id));
    Object.assign(mention, { tabIndex: 0, role: "button" }).dataset.id = id;
    return mention;
  }

  // A row of the table of lists.
  row(name, entries, empty = "empty") {
    const content = entries.length > 0 ? entries : [html("span", "muted", empty)];
    return [html("dt", "muted", name), html("dd", "", ...content)];
  }

  // A long list loses its middle, as the work is at its ends.
  abridge(entries) {
    const atEachEnd = Math.max(Math.floor((this.listEms / ENTRY_EMS - 3) / 2), 2);
    const hidden = entries.length - 2 * atEachEnd;
    if (hidden > 2) entries.splice(atEachEnd, hidden, html("span", "muted", `${hidden} more`));
    return entries;
  }

  chips(field) {
    return this.abridge(this.timeline.list(field).map((id) => this.chip(id)));
  }

  worklistRows() {
    if (this.memory instanceof Words) return [];
    const { state, shapes, phrases } = this.timeline;
    const name = state.status.get("worklist");
    const rows = name
      ? this.row(name, this.chips("work"))
      : this.row("worklist", [], "kept in Lua, out of sight");
    if (phrases.includes("fetched")) rows.push(...this.row("prefetched", this.chips("fetched")));
    if (phrases.includes("old")) {
      const entries = [...state.remembered.keys()].sort().map((key) => {
        const [id, slot] = parseSlot(key);
        const chip = this.chip(id);
        chip.append(`[${shorten(shapes[id].slots[slot - 1], 8)}]`);
        return chip;
      });
      rows.push(...this.row("remembered", this.abridge(entries)));
    }
    return rows;
  }

  rootRow() {
    const names = this.timeline.list("root_name");
    const named = this.timeline
      .list("root")
      .map((id, at) => this.chip(id, `${shorten(names[at], 12)} → `));
    const stack = this.chips("stack");
    if (stack.length > 0) stack.unshift(html("span", "muted", "VM’s stack:"));
    return this.row("roots", [...this.abridge(named), ...stack], "none");
  }

  // The whole label of the chosen object, and a link to each step of its life.
  lifeRow(id) {
    const { shapes, state } = this.timeline;
    if (!shapes[id]) return [];
    const label = state.label.get(id) ?? this.timeline.firstLabel(id);
    const name = [shapes[id].kind, shapes[id].value, label && `‘${label}’`].filter(Boolean);
    const links = this.lives[id].map(([what, step]) => stepLink(what, this.frameOf(step)));
    if (this.lives[id].at(-1)[0] !== "freed") links.push(html("span", "muted", "never freed"));
    const [term, life] = this.row(`#${id}`, [html("b", "", name.join(" ")), ...links]);
    life.className = "life";
    return [term, life];
  }

  hasFailed() {
    return this.timeline.state.status.has("failed");
  }

  isPaused() {
    return this.timeline.state.status.has("paused") && !this.hasFailed();
  }

  phaseName() {
    const { status } = this.timeline.state;
    if (status.has("failed")) return "error";
    if (status.has("paused")) return status.get("phase") ?? "collecting";
    if (status.has("ended")) return "ended";
    return status.has("phase") ? "mid-cycle" : "running";
  }

  // Shows the state after `count` steps. A pane that waits for the others took its last step earlier.
  show(count, waits, chosen) {
    const { timeline } = this;
    timeline.seek(count);
    const { status } = timeline.state;
    this.waits = waits;
    const isDimmed = waits && !this.hasFailed();
    const { words, slots } = timeline.narration();
    const mentioned = isDimmed ? [] : words.map((word) => word.id).filter(Boolean);
    this.subject = timeline.culprit() ?? mentioned[0];
    this.phase.textContent = this.phaseName();
    for (const flag of ["paused", "failed"]) this.element.classList.toggle(flag, status.has(flag));
    this.element.classList.toggle("waits", isDimmed);
    this.sentence.replaceChildren(
      ...words.map((word) => (word.id === undefined ? word : this.mention(word.id))),
    );
    this.graph?.draw({ subject: this.subject, mentioned, chosen }, isDimmed ? [] : slots);
    this.listEms = this.lists.clientWidth / parseFloat(getComputedStyle(this.lists).fontSize);
    this.lists.replaceChildren(...this.worklistRows(), ...this.rootRow(), ...this.lifeRow(chosen));
    this.space.replaceChildren(...this.memory.rows(this.subject));
  }

  // Brings an object into view: in an enlarged picture, and in a long row of memory.
  follow(selector) {
    for (const frame of [this.picture, this.space]) {
      const object = frame.querySelector(selector) ?? frame.querySelector(".pointed-out");
      if (object) scrollWithin(frame, object);
    }
  }
}
