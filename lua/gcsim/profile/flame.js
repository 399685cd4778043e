// Names the box that the pointer or the keys reach, and widens the one that is chosen.
const FLAME_HINT =
  "Click a box to widen it, or use the arrow keys and Enter. The top box goes back.";

for (const figure of document.querySelectorAll(".flame")) {
  const graph = figure.querySelector("ol");
  const status = figure.querySelector(".pointed");
  const boxes = [...graph.children];
  const place = (box, name) => Number(box.style.getPropertyValue(`--${name}`));
  let current = boxes[0];

  function point(box) {
    current.classList.remove("lit");
    current = box;
    box.classList.add("lit");
    status.textContent = box.title;
  }

  function widen(box) {
    graph.style.setProperty("--from", place(box, "left"));
    graph.style.setProperty("--span", place(box, "width"));
  }

  // The boxes are in the order of a walk, so a caller comes before its callees.
  function neighbour(key) {
    const index = boxes.indexOf(current);
    const inRow = (step) => (box) => place(box, "row") === place(current, "row") + step;
    return {
      ArrowUp: boxes.slice(0, index).findLast(inRow(-1)),
      ArrowDown: boxes.slice(index + 1, index + 2).find(inRow(1)),
      ArrowLeft: boxes.slice(0, index).findLast(inRow(0)),
      ArrowRight: boxes.slice(index + 1).find(inRow(0)),
    }[key];
  }

  status.textContent = FLAME_HINT;
  graph.tabIndex = 0;
  graph.addEventListener("pointerover", ({ target }) => target !== graph && point(target));
  graph.addEventListener("click", ({ target }) => target !== graph && widen(target));
  graph.addEventListener("keydown", (event) => {
    if (event.key === "Enter") widen(current);
    else if (event.key === "Escape") widen(boxes[0]);
    else if (event.key.startsWith("Arrow")) point(neighbour(event.key) ?? current);
    else return;
    event.preventDefault();
  });
}
