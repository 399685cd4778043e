// Winds one timeline (see timeline.lua) to any step. `state` has a Map for each field, made on first use.
class Timeline {
  constructor({ shapes, phrases, steps }) {
    this.shapes = shapes;
    this.phrases = phrases;
    this.steps = steps;
    this.state = new Proxy({}, { get: (maps, field) => (maps[field] ??= new Map()) });
    this.undo = []; // for each step that is applied, the entries that it replaced
  }

  put(field, key, value) {
    if (value === false) this.state[field].delete(key);
    else this.state[field].set(key, value);
  }

  // Leaves the first `count` steps applied.
  seek(count) {
    while (this.undo.length > count) {
      for (const entry of this.undo.pop().reverse()) this.put(...entry);
    }
    while (this.undo.length < count) {
      const changes = this.steps[this.undo.length][1];
      const replaced = [];
      for (let at = 0; at < changes.length; at += 3) {
        const [field, key] = [this.phrases[changes[at]], changes[at + 1]];
        replaced.push([field, key, this.state[field].get(key) ?? false]);
        this.put(field, key, changes[at + 2]);
      }
      this.undo.push(replaced);
    }
  }

  // Every key and value that any step gives a field, with the number of that step.
  changesOf(field) {
    const found = [];
    for (const [index, [, changes]] of this.steps.entries()) {
      for (let at = 0; at < changes.length; at += 3) {
        const [name, key, value] = changes.slice(at, at + 3);
        if (this.phrases[name] === field && value !== false) found.push([key, value, index + 1]);
      }
    }
    return found;
  }

  firstLabel(id) {
    return this.changesOf("label").find(([key]) => key === id)?.[1];
  }

  // The object that the present step's error is about.
  culprit() {
    return [...this.state.note].find(([, note]) => note === "wrong")?.[0];
  }

  // The line of a collector written in Lua that the present step ran, or that raised its error.
  place() {
    return this.steps[this.undo.length - 1][3];
  }

  // The words of such a collector, or the bytes, that the present step points out.
  range() {
    return this.steps[this.undo.length - 1][4];
  }

  // A field's values, in the order of its numeric keys.
  list(field) {
    return [...this.state[field]].sort((a, b) => a[0] - b[0]).map((entry) => entry[1]);
  }

  // The present step's words, as strings and { id }, and the slots that it points out.
  narration() {
    const [sentences, , slots] = this.steps[this.undo.length - 1];
    const words = sentences.flatMap(([template, ...values]) =>
      `${this.phrases[template]} `.split(/([@$])/).map((part) => {
        if (part === "@") return { id: values.shift() };
        return part === "$" ? String(values.shift()) : part;
      }),
    );
    return { words, slots };
  }

  // The names of the roots that hold each object.
  rootsByObject() {
    const names = new Map();
    const add = (id, name) => names.set(id, (names.get(id) ?? new Set()).add(name));
    for (const [at, id] of this.state.root) add(id, this.state.root_name.get(at));
    for (const id of this.state.stack.values()) add(id, "stack");
    return names;
  }
}

// "3.1" is slot 1 of object 3.
const parseSlot = (key) => key.split(".").map(Number);

const isWeak = (shape) => shape.kind === "weak" || shape.kind === "ephemeron";
