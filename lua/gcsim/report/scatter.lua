--- One cost against another, with a point for each configuration and the best trade-offs marked.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local labels = require "gcsim.report.labels"
local page = require "gcsim.format.page"
local tables = require "gcsim.tables"

local scatter = {}

local element = page.element

local HEIGHT = 300
local FARTHEST_SPREAD = 1.25 -- times the median; a wilder one may run off the top of the chart

---@class gcsim.Plane
---@field caption gcsim.Caption
---@field x_title string
---@field quantity gcsim.Quantity
---@field y_title string
---@field y_quantity? gcsim.Quantity By default a time.

---@class gcsim.Point: gcsim.Labelled
---@field series? integer
---@field is_aside? boolean The chart leaves out most of its work, so it is never a best one.
---@field low integer `y` is the median, and this and `high` are its spread.
---@field high integer

--- Sets `best` on each point that no other beats on one cost and at least matches on the other.
---@param points gcsim.Point[]
---@return gcsim.Point[] frontier Those points, from left to right.
local function mark_frontier(points)
  local last
  local sorted = tables.filter(points, function(point)
    return not point.is_aside
  end)
  table.sort(sorted, function(a, b)
    return a.x < b.x or a.x == b.x and a.y < b.y
  end)
  return tables.filter(sorted, function(point)
    point.best = not last or point.y < last.y or point.x == last.x and point.y == last.y
    last = point.best and point or last
    return point.best
  end)
end

---@param point gcsim.Point
---@param plane gcsim.Plane
---@return string[]
local function tip_of(point, plane)
  local show = (plane.y_quantity or axes.TIME).show
  local range = (" (%s to %s)"):format(show(point.low), show(point.high))
  return {
    ("%d. %s"):format(point.number, point.name),
    ("%s: %s%s"):format(plane.y_title, show(point.y), point.low < point.high and range or ""),
    ("%s: %s"):format(plane.x_title:match("^[^,]*"), plane.quantity.show(point.x)),
    point.best and "a best trade-off" or nil,
  }
end

---@param plane gcsim.Plane
---@param points gcsim.Point[]
---@return gcsim.Chart
local function new_chart(plane, points)
  local xs, ys = {}, {}
  for _, point in ipairs(points) do
    table.insert(xs, point.x)
    tables.append(ys, { point.low, math.min(point.high, point.y * FARTHEST_SPREAD) })
  end
  local x = axes.around(plane.x_title, plane.quantity.suffixes, xs)
  return charts.new(
    x,
    axes.fit(plane.y_title, (plane.y_quantity or axes.TIME).suffixes, ys),
    HEIGHT
  )
end

--- Also sets `best` on the points that are best trade-offs.
---@param plane gcsim.Plane
---@param points gcsim.Point[]
---@param symbols? gcsim.Symbols For the legend.
---@return gcsim.Markup
function scatter.figure(plane, points, symbols)
  local chart, frontier, has_spread = new_chart(plane, points), mark_frontier(points), false
  chart:draw(
    "line frontier",
    tables.map(frontier, function(point)
      return { point.x, point.y }
    end)
  )
  for _, point in ipairs(points) do
    if point.low < point.high then
      has_spread = true
      local whisker = { { point.x, point.low }, { point.x, point.high } }
      chart:draw("whisker " .. charts.colour(point.series), whisker)
    end
    point.tip = tip_of(point, plane)
    chart:pin(point.x, point.y, charts.symbol(point.series))
    chart:tip(point.x, point.y, point.tip)
  end
  local text, crowded = plane.caption.text, #points > labels.MOST
  labels.add(chart, crowded and { table.unpack(frontier, 1, labels.MOST) } or points)
  if crowded then
    text = ("%s Of so many points, only the best trade-offs have their numbers."):format(text)
  end

  for _, point in ipairs(points) do
    if point.is_aside then
      text = text .. " Reference counting works between the pauses, so it is never marked as best."
      break
    end
  end

  if symbols then
    symbols:explain(chart)
  end
  local filled = element("g", { class = "badge filled", element("circle", { r = 7 }) })
  chart:key(filled, has_spread and "best trade-off, by medians" or "best trade-off")
  if has_spread then
    chart:key(element("path", { class = "whisker", d = "M0-8V8" }), "spread")
  end
  return chart:figure(tables.merge(plane.caption, { text = text }))
end

return scatter
