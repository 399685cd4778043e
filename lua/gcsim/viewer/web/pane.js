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
    this.picture = html("div", "picture");
    this.lists = html("dl", "lists");
    this.space = html("dl", "lists space");
    const about = html("p", "muted", summary);
    const heading = html("div", "title", html("h2", "", title), this.phase, about);
    const parts = [heading, this.sentence, this.picture, this.lists, this.space];
    this.element = html("section", "pane", ...parts);
  }

  // The layout comes late, as it is made to fit the room that the rest leaves for the picture.
  useLayout(layout) {
    this.graph = new Graph(this.timeline, layout);
    this.picture.append(this.graph.element);
  }

  chip(id, ...prefix) {
    const colour = id ? (this.timeline.state.colour.get(id) ?? "freed") : "nil";
    const chip = html("span", `chip ${colour}`, ...prefix, id ? `#${id}` : "nil");
    chip.classList.toggle("subject", id === this.subject);
    if (id) chip.dataset.id = id;
    return chip;
  }

  // It takes the focus, so that the keyboard can choose an object too.
  mention(id) {
    if (!id) return "nil";
    const label = this.timeline.state.label.get(id);
    const mention = html("b", "", `#${id}`, label ? `\u00a0${shorten(label, LABEL_EMS)}` : "");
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
    const links = this.lives[id].map(([what, step]) => {
      const frame = this.frameOf(step);
      return Object.assign(html("a", "", `${what} ${frame}`), { href: `#step=${frame}` });
    });
    if (this.lives[id].at(-1)[0] !== "freed") links.push(html("span", "muted", "never freed"));
    const [term, life] = this.row(`#${id}`, [html("b", "", name.join(" ")), ...links]);
    life.className = "life";
    return [term, life];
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
    this.waits = waits && !status.has("failed");
    const { words, slots } = timeline.narration();
    const mentioned = this.waits ? [] : words.map((word) => word.id).filter(Boolean);
    this.subject = timeline.culprit() ?? mentioned[0];
    this.phase.textContent = this.phaseName();
    for (const flag of ["paused", "failed"]) this.element.classList.toggle(flag, status.has(flag));
    this.element.classList.toggle("waits", this.waits);
    this.sentence.replaceChildren(
      ...words.map((word) => (word.id === undefined ? word : this.mention(word.id))),
    );
    this.graph?.draw({ subject: this.subject, mentioned, chosen }, this.waits ? [] : slots);
    this.listEms = this.lists.clientWidth / parseFloat(getComputedStyle(this.lists).fontSize);
    this.lists.replaceChildren(...this.worklistRows(), ...this.rootRow(), ...this.lifeRow(chosen));
    this.space.replaceChildren(...this.memory.rows(this.subject));
  }

  // Brings the step's subject into view: in an enlarged picture, and in a long row of memory.
  follow() {
    for (const frame of [this.picture, this.space]) {
      const subject = frame.querySelector(".subject");
      if (subject) scrollWithin(frame, subject);
    }
  }
}
