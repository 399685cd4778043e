// docs/viewer.png: the stack holds what waits, while reversal keeps its way back in the heap.
const path = require("node:path");
const { gcsim, root, visit } = require("./harness");

const viewport = { width: 1280, height: 720 };

gcsim("show", "tour", "--strategy", "stack,reversal", "--html", "tour.html");
visit(
  "tour.html",
  async (page) => {
    await page.keyboard.press("PageDown");
    while ((await page.locator(".edge.reversed").count()) === 0)
      await page.keyboard.press("ArrowRight");
    await page.screenshot({ path: path.join(root, "docs/viewer.png") });
  },
  { viewport, deviceScaleFactor: 1.25 },
);
