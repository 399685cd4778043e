--- One cost against another, with a point for each configuration and the best trade-offs marked.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local groups = require "gcsim.report.group"
local labels = require "gcsim.report.labels"
local page = require "gcsim.format.page"
local results = require "gcsim.run.result"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local scatter = {}

local FARTHEST_SPREAD = 1.25 -- times the median; a wilder one may run off the top of the chart
local RING = page.element("circle", { class = "ring", r = 8.5 })

---@class gcsim.Plane
---@field x_title string
---@field quantity gcsim.Quantity
---@field x_of fun(result: gcsim.Result): integer? Nil leaves the result out.
---@field y_title string
---@field time string The time on the other axis, such as "mark_ns".

---@class gcsim.Point
---@field result gcsim.Result
---@field x integer
---@field y integer The median.
---@field low integer
---@field high integer
---@field best? boolean
---@field label? string

--- Sets `best` on each point that no other beats on one cost and at least matches on the other.
---@param points gcsim.Point[]
---@return number[][] frontier A line through them, from left to right.
local function mark_frontier(points)
  local sorted, line, last = tables.merge(points), {}, nil
  table.sort(sorted, function(a, b)
    return a.x < b.x or a.x == b.x and a.y < b.y
  end)
  for _, point in ipairs(sorted) do
    point.best = not last or point.y < last.y or point.x == last.x and point.y == last.y
    if point.best then
      table.insert(line, { point.x, point.y })
      last = point
    end
  end
  return line
end

--- The first option that varies chooses the symbol, if there are symbols enough. Where it is the
--- only one, labels do better than a legend.
---@param group gcsim.Group
---@param chart gcsim.Chart
---@return fun(result: gcsim.Result): integer series_of
---@return string[] unshown The options that are left for the labels to give.
local function add_series(group, chart)
  local function series_name(result)
    return result.stats and groups.phrase(result, { group.telling[1] })
  end
  local names, number_of = tables.distinct(group.results, series_name), {}
  local has_symbols = #names <= charts.MOST_SERIES
    and (#group.telling > 1 or group.telling[1] == "collector")
  local shown = has_symbols and #group.telling > 1
  for series, name in ipairs(has_symbols and names or {}) do
    number_of[name] = series
    if shown then
      chart:key(charts.symbol(series), name)
    end
  end
  return function(result)
    return number_of[series_name(result)] or 1
  end, { table.unpack(group.telling, shown and 2 or 1) }
end

---@param group gcsim.Group
---@param plane gcsim.Plane
---@return gcsim.Point[]
---@return gcsim.Chart
local function lay_out(group, plane)
  local xs, ys = {}, {}
  local points = tables.map(group.ran, function(result)
    local x, times = plane.x_of(result), results.times(result.samples, plane.time)
    if x then
      local low, high = statistics.usual_range(times)
      local y = statistics.median(times)
      xs[#xs + 1], ys[#ys + 1], ys[#ys + 2] = x, low, math.min(high, y * FARTHEST_SPREAD)
      return { result = result, x = x, y = y, low = low, high = high }
    end
  end)
  local x_axis = axes.fit(plane.x_title, plane.quantity.suffixes, xs)
  return points, charts.new(x_axis, axes.fit(plane.y_title, axes.TIME.suffixes, ys))
end

---@param point gcsim.Point
---@param plane gcsim.Plane
---@param name string
---@return string[]
local function tip_of(point, plane, name)
  local range = (" (%s to %s)"):format(units.time(point.low), units.time(point.high))
  return {
    name,
    ("%s: %s%s"):format(plane.y_title, units.time(point.y), point.low < point.high and range or ""),
    ("%s: %s"):format(plane.x_title:match("^[^,]*"), plane.quantity.show(point.x)),
    point.best and "a best trade-off" or nil,
  }
end

---@param group gcsim.Group
---@param plane gcsim.Plane
---@param caption gcsim.Caption
---@return gcsim.Markup|false figure False if there is nothing to compare.
function scatter.figure(group, plane, caption)
  local points, chart = lay_out(group, plane)
  local timed = tables.map(points, function(point)
    return point.y > 0 and point or nil
  end)
  if #points < 2 or #timed == 0 then
    return false
  end
  local series_of, unshown = add_series(group, chart)
  local bare = #unshown == 1 and #group.telling > 1
  local bests, others, has_spread = {}, {}, false
  chart:draw("line frontier", mark_frontier(points))
  for _, point in ipairs(points) do
    local result, series = point.result, series_of(point.result)
    if point.low < point.high then
      has_spread = true
      chart:draw("whisker s" .. series, { { point.x, point.low }, { point.x, point.high } })
    end
    chart:pin(point.x, point.y, { point.best and RING, charts.symbol(series) })
    chart:tip(point.x, point.y, tip_of(point, plane, group.names[result]))
    local label = bare and units.value(result.options[unshown[1]]) or groups.phrase(result, unshown)
    -- With a legend to tell them apart, the points that are beaten can do without a label.
    local needed = point.best or #unshown == #group.telling
    point.label = needed and table.concat({ label, group.twins[result] }, " ") or nil
    table.insert(point.best and bests or others, point)
  end
  labels.add(chart, tables.append(bests, others))
  chart:key(RING, "best trade-off, by medians")
  if has_spread then
    chart:key(page.element("path", { class = "whisker", d = "M0-8V8" }), "spread")
  end
  local text = bare and ("%s Labels give the %s."):format(caption.text, unshown[1]) or caption.text
  return chart:figure(tables.merge(caption, { text = text }))
end

return scatter
