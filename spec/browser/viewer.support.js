// What the viewer's tests do with a page.
async function goTo(page, step) {
  await page.fill("#step", String(step));
  await page.keyboard.press("Enter");
}

const position = async (page) => Number(await page.inputValue("#slider"));

// Steps forward until some pane's sentence matches.
const stepUntil = (page, pattern) =>
  page.evaluate((wanted) => {
    const slider = document.getElementById("slider");
    const matches = ({ textContent }) => new RegExp(wanted).test(textContent);
    while (![...document.querySelectorAll(".sentence")].some(matches)) {
      if (slider.value === slider.max) throw new Error(`no step says ${wanted}`);
      document.getElementById("forward").click();
    }
  }, pattern);

// What `look` returns, in the page, at each step from the first to the last.
const atEveryStep = (page, look) =>
  page.evaluate(`Array.from({ length: Number(document.getElementById("slider").max) + 1 }, () => {
    const seen = (${look})();
    document.getElementById("forward").click();
    return seen;
  })`);

// Whether all that a selector finds lies in the window, and within `frame` too if one is named.
const isInSight = (page, selector, frame = "html") =>
  page.$$eval(
    selector,
    (all, outer) =>
      all.length > 0 &&
      all.every((element) => {
        const box = element.getBoundingClientRect();
        const room = element.closest(outer).getBoundingClientRect();
        return (
          box.left >= Math.max(room.left, 0) - 1 &&
          box.right <= Math.min(room.right, innerWidth) + 1 &&
          box.top >= Math.max(room.top, 0) - 1 &&
          box.bottom <= Math.min(room.bottom, innerHeight) + 1
        );
      }),
    frame,
  );

module.exports = { atEveryStep, goTo, isInSight, position, stepUntil };
