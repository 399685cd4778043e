// What the tests of pages with charts share.
const assert = require("node:assert/strict");
const { gcsim, looks, write } = require("./harness");

const windows = {
  ...looks,
  phone: { ...looks.phone, viewport: { width: 390, height: 800 } },
  lecture: { viewport: { width: 1280, height: 600 } },
};

// Runs the command with --html, and returns its results.
function report(name, line) {
  const saved = gcsim(...line.split(" "), "--format=json", `--html=${name}.html`);
  write(`${name}.json`, saved);
  return saved.trim().split("\n").map(JSON.parse);
}

// Draws results as a page, and returns its name.
function draw(name, results) {
  write(`${name}.json`, JSON.stringify(results));
  gcsim("report", `${name}.json`, `--html=${name}.html`);
  return `${name}.html`;
}

// The value at each mark, read off a linear axis as a reader would: from where its labels stand.
// A bar is read at its top.
function readOff(page, figure, marks, axis) {
  return page.locator(figure).evaluate(
    (chart, [marks, axis]) => {
      const SCALES = { k: 1e3, M: 1e6, " µs": 1e3, " ms": 1e6, " s": 1e9, " kB": 1e3, " MB": 1e6 };
      const position = (element) => {
        const box = element.getBoundingClientRect();
        const down = element.matches("line.tip") ? 0 : box.height / 2;
        return axis === "x" ? box.x + box.width / 2 : box.y + down;
      };
      const labels = [...chart.querySelectorAll(`.grid text.${axis}`)];
      const [first, last] = [labels[0], labels.at(-1)].map((label) => {
        const [, digits, suffix] = label.textContent.match(/([\d.]+)(.*)/);
        return { at: position(label.previousSibling), value: digits * (SCALES[suffix] ?? 1) };
      });
      const perPixel = (last.value - first.value) / (last.at - first.at);
      const values = [...chart.querySelectorAll(marks)].map(
        (mark) => first.value + (position(mark) - first.at) * perPixel,
      );
      return { values, pixel: Math.abs(perPixel) };
    },
    [marks, axis],
  );
}

function assertDrawn({ values, pixel }, expected) {
  assert.equal(values.length, expected.length);
  for (const [at, value] of values.entries()) {
    assert.ok(Math.abs(value - expected[at]) <= pixel, `${value} at ${at}`);
  }
}

// The boxes of the elements that are on show, in the window.
function boxesOf(locator) {
  return locator.evaluateAll((all) =>
    all
      .map((one) => ({ ...one.getBoundingClientRect().toJSON(), text: one.textContent }))
      .filter((box) => box.width + box.height > 0),
  );
}

// Letters leave a little of their boxes free above and below, which `slack` allows for.
function overlap(a, b, slack = 0) {
  return (
    a.left < b.right && b.left < a.right && a.top + slack < b.bottom && b.top + slack < a.bottom
  );
}

function assertApart(boxes, slack) {
  const clashing = (a, at) => boxes.slice(0, at).some((b) => overlap(a, b, slack));
  assert.deepEqual(boxes.filter(clashing), []);
}

module.exports = { windows, report, draw, readOff, assertDrawn, boxesOf, overlap, assertApart };
