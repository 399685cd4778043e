// The open work on the screen: its tabs, the editor and the choices.
import { choosing, isFileName, NO_CHOICES, roleOf } from "../roles.js";
import { ask, byId, drawTabs, element, fillSelect } from "./dom.js";
import { Editor } from "./editor.js";

const TEMPLATES = {
  Scenario: `return function(vm)
  vm:push_pair(1, 2) -- stays on the stack, and so lives
  vm:churn(3)        -- three ints that die at once
  vm:collect()
end
`,
  Marker: `return function(heap)
  for root in heap:roots() do
    heap:mark(root) -- and then its children?
  end
end
`,
  Collector: `return function(mem, size)
  local gc, top = {}, 1
  function gc.alloc(n)
    if top + n > size + 1 then return nil end
    top = top + n
    return top - n
  end
  function gc.collect() -- mem:free what mem:roots() do not reach
  end
  return gc
end
`,
  Module: "return {}\n",
  Script: 'local gcsim = require "gcsim"\nlocal vm = gcsim.new()\nprint(vm:count())\n',
};

const ROLES = ["scenario", "collector", "strategy"];

export class Workbench {
  // `onChange` is called after each change of the work.
  constructor(catalog, onChange) {
    Object.assign(this, { catalog, onChange });
    this.editor = new Editor(byId("editor"), (text) => {
      const hasNewRole = roleOf(text) !== roleOf(this.work.files.get(this.work.tab));
      this.work.files.set(this.work.tab, text);
      if (hasNewRole) this.drawChoices();
      onChange();
    });
    for (const name of Object.keys(NO_CHOICES)) {
      byId(name).oninput = ({ target }) => {
        this.work.choices[name] = target.value;
        if (ROLES.includes(name)) this.drawChoices();
        onChange();
      };
    }
    byId("new").onclick = () => this.askToAdd();
    byId("rename").onclick = () => this.askToRename();
    byId("delete").onclick = () => this.askToDelete();
  }

  show(work) {
    if (work.id !== this.work?.id) this.editor.forget();
    this.work = work;
    const labels = new Map([...work.files.keys()].map((name) => [name, name]));
    drawTabs(byId("tabs"), labels, work.tab, (name) => this.pick(name));
    byId("delete").disabled = work.files.size === 1;
    this.editor.show(work.tab, work.files.get(work.tab));
    this.drawChoices();
  }

  change(changes) {
    this.show(Object.assign(this.work, changes));
    this.onChange();
  }

  // The buttons act on the file that the user looks at.
  pick(tab) {
    this.change({ tab, choices: choosing(this.work.choices, tab, this.work.files.get(tab)) });
  }

  drawChoices() {
    const { files, choices } = this.work;
    const marksForItself = isFileName(choices.collector);
    if (marksForItself) choices.strategy = "";
    for (const role of ROLES) {
      const fits = (name) => name === choices[role] || (roleOf(files.get(name)) ?? role) === role;
      const own = [...files.keys()].filter(fits).map((name) => new Option(name));
      const builtIn = this.catalog
        .filter(({ kind }) => kind === role)
        .map(({ name, summary }) => element("option", { title: summary }, name));
      const usual = role === "scenario" ? [] : [new Option("default", "")];
      const groups = [
        ["", usual],
        ["Your files", own],
        ["Built in", builtIn],
      ];
      fillSelect(byId(role), groups, choices[role]);
    }
    byId("strategy").disabled = marksForItself;
    byId("grading").hidden = !marksForItself && !isFileName(choices.strategy);
    byId("flags").value = choices.flags;
    byId("rules").value = choices.rules;
  }

  // Marks the first `file.lua:line: message` that is about one of the tabs.
  markFault(output) {
    for (const line of output.split("\n")) {
      for (const name of this.work.files.keys()) {
        const [before, after] = line.split(`${name}:`);
        const [, number, message] = after?.match(/^(\d+): (.*)/) ?? [];
        if (!number || !/(^|\s|\.\/)$/.test(before)) continue;
        if (name !== this.work.tab) this.change({ tab: name });
        return this.editor.markFault(Number(number), message);
      }
    }
  }

  // `place` is the viewer's `file.lua:line`, if its step has one.
  markStep(place) {
    const [, name, number] = `${place}`.match(/(.*):(\d+)$/) ?? [];
    if (name === this.work.tab) this.editor.markStep(Number(number));
    else this.editor.clearStep();
  }

  freeName(typed) {
    const name = `${typed.trim().replace(/\.lua$/i, "")}.lua`;
    if (!isFileName(name)) throw new Error("A name has no comma, and starts with no dot or dash.");
    if (this.work.files.has(name)) throw new Error(`There is a ${name} already.`);
    return name;
  }

  // The choices with `name` in place of the open file. An empty name unchooses it.
  choicesRenamed(name) {
    const renamed = { ...this.work.choices };
    for (const role of ROLES) {
      if (renamed[role] === this.work.tab) renamed[role] = name || NO_CHOICES[role];
    }
    return renamed;
  }

  askToAdd() {
    const name = element("input", { required: true, placeholder: "mine.lua" });
    const kind = element("select", {}, ...Object.keys(TEMPLATES).map((kind) => new Option(kind)));
    const content = [element("label", {}, "Name", name), element("label", {}, "Kind", kind)];
    ask("A new file", content, "Add", () => {
      const added = this.freeName(name.value);
      this.work.files.set(added, TEMPLATES[kind.value]);
      this.pick(added);
    });
  }

  askToRename() {
    const { tab, files } = this.work;
    const name = element("input", { required: true, value: tab });
    ask(`Rename ${tab}`, [element("label", {}, "Name", name)], "Rename", () => {
      const renamed = this.freeName(name.value);
      const entries = [...files].map(([name, text]) => [name === tab ? renamed : name, text]);
      this.change({ files: new Map(entries), tab: renamed, choices: this.choicesRenamed(renamed) });
    });
    name.select();
  }

  askToDelete() {
    const { tab, files } = this.work;
    ask(`Delete ${tab}?`, [], "Delete", () => {
      files.delete(tab);
      this.change({ tab: [...files.keys()][0], choices: this.choicesRenamed("") });
    });
  }
}
