// The course of a pointer: of a few that might do, the one that crosses the fewest objects.
// A course is a list of cubic Bézier curves, each of four points.
const SAMPLES = 16; // on each curve
const REACH = 200; // how far a course may stray from the straight way
const MOST_OBSTACLES = 50; // no course avoids more, so none is sought

function pointOn([a, b, c, d], t) {
  const u = 1 - t;
  const mix = (axis) =>
    u ** 3 * a[axis] + 3 * u * t * (u * b[axis] + t * c[axis]) + t ** 3 * d[axis];
  return { x: mix("x"), y: mix("y") };
}

const clamp = (value, limit) => Math.max(-limit, Math.min(limit, value));
const moved = (point, x, y) => ({ x: point.x + x, y: point.y + y });
const sideOf = (box, side) => ({ x: box.x + (side * box.width) / 2, y: box.y + NODE.height * 0.4 });

function downOntoTop(start, to, swing) {
  const end = { x: to.x + clamp((start.x - to.x) / 4, to.width / 2 - 24), y: to.y };
  const bend = Math.min((to.y - start.y) / 2, 70);
  const lean = clamp((start.x - end.x) / 5, 22);
  return [[start, moved(start, swing, bend), moved(end, lean + swing, -bend), end]];
}

function acrossOntoSide(start, to) {
  const side = start.x < to.x ? -1 : 1;
  const end = sideOf(to, side);
  const out = side * Math.min(Math.abs(end.x - start.x) / 2 + 16, 70);
  return [[start, moved(start, -out * 0.6, 40), moved(end, out, 8), end]];
}

function underOntoBottom(start, to) {
  const end = { x: to.x + Math.sign(start.x - to.x) * (to.width / 2 - 8), y: to.y + to.height };
  return [[start, moved(start, 0, 44), moved(end, clamp((start.x - end.x) / 4, 20), 30), end]];
}

// Round the corner of its own object, up a lane at `x`, and in at the side that faces the lane.
function upALane(start, from, to, x) {
  const end = sideOf(to, x < to.x ? -1 : 1);
  const rise = Math.max(start.y - end.y, 0);
  const turn = { x, y: start.y - Math.min(rise / 2, 24) };
  const dip = Math.abs(start.x - x) > Math.abs(from.x - x) - from.width / 2 + 30 ? 34 : 16;
  const inward = clamp(x - end.x, 50);
  return [
    [start, moved(start, clamp(x - start.x, 10), dip), moved(turn, 0, dip + 20), turn],
    [turn, moved(turn, 0, -(turn.y - end.y) * 0.7), moved(end, inward, 0), end],
  ];
}

// The first is the plainest.
function candidates(start, from, to) {
  if (to.y > start.y + 12) {
    const straight = [0, -90, 90].map((swing) => downOntoTop(start, to, swing));
    return [...straight, acrossOntoSide(start, to)];
  }
  const lanes = [-1, 1].flatMap((side) =>
    [18, 36, 64].flatMap((out) => [from, to].map((box) => sideOf(box, side).x + side * out)),
  );
  const courses = lanes
    .filter((x) => Math.abs(x - to.x) > to.width / 2 + 14)
    .map((x) => upALane(start, from, to, x));
  const isAside = Math.abs(from.x - to.x) > (from.width + to.width) / 2;
  return isAside ? [acrossOntoSide(start, to), underOntoBottom(start, to), ...courses] : courses;
}

// Its length, and much more for each stretch that lies on an object or outside the picture.
function costOf(course, obstacles, layout) {
  const [start, end] = [course[0][0], course.at(-1)[3]];
  const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  let cost = 0;
  let previous = start;
  for (const curve of course) {
    for (let sample = 1; sample <= SAMPLES; sample++) {
      const point = pointOn(curve, sample / SAMPLES);
      const { x, y } = point;
      const margin = distance(point, end) < 14 || distance(point, start) < 30 ? -1 : 4;
      const covers = (box) =>
        Math.abs(x - box.x) < box.width / 2 + margin &&
        y > box.y - margin &&
        y < box.y + box.height + margin;
      const isOutside = x < 0 || x > layout.width || y > layout.height;
      const isBlocked = isOutside || (distance(point, start) > 16 && obstacles.some(covers));
      cost += distance(point, previous) * (isBlocked ? 12 : 1);
      previous = point;
    }
  }
  return cost;
}

// From `start`, a slot of the object at `from`, to the object at `to`.
function route(start, from, to, layout) {
  const isBetween = (value, a, b) =>
    value > Math.min(a, b) - REACH && value < Math.max(a, b) + REACH;
  const obstacles = [...layout.places.values()].filter(
    (box) => isBetween(box.x, from.x, to.x) && isBetween(box.y, from.y, to.y),
  );
  const courses = candidates(start, from, to);
  if (obstacles.length > MOST_OBSTACLES) return courses[0];
  const costs = courses.map((course, index) => {
    const leavesAcrossItsOwner =
      (course[0][3].x - from.x) * (start.x - from.x) < 0 && course.length > 1;
    return costOf(course, obstacles, layout) * (index ? 1.5 : 1) * (leavesAcrossItsOwner ? 1.6 : 1);
  });
  return courses[costs.indexOf(Math.min(...costs))];
}
