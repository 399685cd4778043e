// The user's own code, with the line that caused a step and the lines that called it.
class Source {
  constructor(files) {
    this.listings = new Map();
    for (const { name, text } of files) {
      const lines = text
        .trimEnd()
        .split(/\r\n|\n\r|\r|\n/)
        .map((line) => html("li", "", line));
      this.listings.set(name, html("ol", "", ...lines));
    }
    this.marked = [];
    byId("source").hidden = this.listings.size === 0;
    if (this.listings.size > 0) this.open(files[0].name);
  }

  // Lua gives a long name as "..." and its end.
  fullName(file) {
    const isItsEnd = (name) => file.startsWith("...") && name.endsWith(file.slice(3));
    return [...this.listings.keys()].find(isItsEnd) ?? file;
  }

  open(name) {
    if (this.name === name) return;
    this.name = name;
    byId("file").textContent = name;
    byId("listing").replaceChildren(this.listings.get(name));
  }

  // `places` are such as "tour.lua:3", the innermost first.
  show(places) {
    for (const { element } of this.marked) element.className = "";
    this.marked = places
      .map((place) => {
        const [, file, number] = place.match(/^(.*):(\d+)$/s);
        const name = this.fullName(file);
        return { place, name, element: this.listings.get(name)?.children[number - 1] };
      })
      .filter(({ element }) => element);
    const [current, ...callers] = this.marked;
    const callerRow = ({ place, element }) =>
      html("li", "", html("span", "muted", `from ${place} `), element.textContent.trim());
    byId("callers").replaceChildren(...callers.map(callerRow));
    if (!current) return;
    for (const { element } of callers) element.className = "caller";
    current.element.className = current.place === places[0] ? "current" : "caller";
    this.open(current.name);
    scrollWithin(byId("listing"), current.element);
  }
}
