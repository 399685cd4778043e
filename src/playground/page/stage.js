// The side that shows what a command drew, the lesson or the manual.
import { byId, drawTabs, element, fillSelect } from "./dom.js";

const HELP = "playground.md";

export class Stage {
  // Lessons and the manual are HTML from the build. Nothing that a link or a command gave is.
  constructor(manual, { onCommand, onStep }) {
    this.manual = manual;
    const pages = manual.toSorted((a, b) => a.title.localeCompare(b.title));
    fillSelect(
      byId("pages"),
      [["", pages.map(({ name, title }) => new Option(title, name))]],
      HELP,
    );
    this.turnTo(HELP);
    byId("pages").onchange = ({ target }) => this.turnTo(target.value);
    byId("widen").onclick = ({ target }) => {
      target.setAttribute("aria-pressed", document.body.classList.toggle("wide"));
    };
    addEventListener("message", ({ source, data }) => {
      if (source === this.frame?.contentWindow) onStep(data?.place);
    });
    byId("stage").onclick = (event) => {
      const { to, command } = event.target.closest("a, button")?.dataset ?? {};
      if (command) onCommand(command);
      if (to === undefined) return;
      event.preventDefault();
      this.select("manual");
      this.turnTo(...to.split("#"));
      byId("manual").focus();
    };
  }

  select(view) {
    const labels = new Map([
      ["result", this.resultLabel],
      ["lesson", "Lesson"],
      ["manual", "Manual"],
    ]);
    for (const name of labels.keys()) byId(name).hidden = name !== view;
    if (!byId("lesson").hasChildNodes()) labels.delete("lesson");
    drawTabs(byId("views"), labels, view, (name) => this.select(name));
    byId("pages").hidden = view !== "manual";
  }

  turnTo(name, anchor) {
    const page = this.manual.find((page) => page.name === (name || byId("pages").value));
    byId("pages").value = page.name;
    byId("manual").innerHTML = page.html;
    const heading = byId("manual").querySelector(`[data-anchor="${CSS.escape(anchor)}"]`);
    byId("manual").scrollTop = heading?.offsetTop ?? 0;
  }

  begin(lesson) {
    byId("lesson").innerHTML = lesson ?? "";
    this.clear("Press Watch, Check or Compare, and the result appears here.");
    this.select(lesson ? "lesson" : "result");
    byId("lesson").scrollTop = 0;
  }

  clear(message) {
    this.resultLabel = "Viewer";
    byId("result").replaceChildren(element("p", { className: "empty" }, message));
  }

  // Users' Lua can write any page, so its frame has no way to this one or to the saved work.
  draw(html, label, address) {
    URL.revokeObjectURL(this.address);
    this.address = URL.createObjectURL(new Blob([html], { type: "text/html" }));
    this.resultLabel = label;
    this.select("result");
    this.frame = element("iframe", { title: label, sandbox: "allow-scripts" });
    this.frame.src = this.address + address;
    byId("result").replaceChildren(this.frame);
  }
}
