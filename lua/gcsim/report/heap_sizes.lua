--- What more memory buys: each cost against the size of the heap, with one curve for each
--- collector. A run that failed, as in too small a heap, is a gap in its curve.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local columns = require "gcsim.report.columns"
local groups = require "gcsim.report.group"
local page = require "gcsim.format.page"
local rankings = require "gcsim.run.ranking"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local heap_sizes = {}

local element, size_of = page.element, groups.heap_size

local MOST_SETS = 8 -- of charts, one for each choice of the options that have no symbol
local MAIN_HEIGHT = 380 -- pixels, so that nine curves stay apart
local LANE, STAGGER = 14, 4 -- pixels

---@class gcsim.Cost
---@field caption gcsim.Caption
---@field axis string
---@field quantity gcsim.Quantity
---@field figure string
---@field unless? string A figure that says more, where the results have it.

---@param figure string
---@param quantity gcsim.Quantity
---@param title string
---@param text string
---@return gcsim.Cost
local function new_cost(figure, quantity, title, text)
  local caption = { class = figure, title = title, text = text }
  return { figure = figure, quantity = quantity, axis = title:lower(), caption = caption }
end

--- Each has a chart if some run had any of it.
---@type gcsim.Cost[]
local COSTS = {
  new_cost("tracing_cost", axes.COUNT, "Tracing cost", "The work of all pauses. Lower is better."),
  tables.merge(
    new_cost("marked", axes.COUNT, "Objects marked", "Fewer collections mark less."),
    { unless = "tracing_cost" }
  ),
  new_cost("collections", axes.COUNT, "Collections", "Minor ones count too."),
  new_cost("moved_bytes", axes.BYTES, "Bytes moved", "Those of objects whose address changed."),
  new_cost("barrier_hits", axes.COUNT, "Barrier hits", "This work lies between the pauses."),
  new_cost("pause_ns", axes.TIME, "Time in pauses", "The median of the runs."),
}

---@param list gcsim.Result[]
---@return gcsim.Axis
local function size_axis(list)
  local base = tables.distinct(list, function(result)
    return result.base_heap
  end)
  local sizes = tables.map(list, size_of)
  if #base ~= 1 then
    return axes.around("heap size", axes.BYTES.suffixes, sizes)
  end
  local multiples = tables.map(sizes, function(size)
    return size / base[1]
  end)
  local title = "heap size, in multiples of " .. units.bytes(base[1])
  return axes.mapped(axes.around(title, { "x" }, multiples), base[1], 0)
end

---@class gcsim.Curve
---@field name string
---@field series? integer
---@field results gcsim.Result[] From the smallest heap up.

--- Failures stand above the chart at their sizes, as hollow symbols, in a lane for each curve.
---@param chart gcsim.Chart
---@param group gcsim.Group
---@param curves gcsim.Curve[]
local function add_failures(chart, group, curves)
  local lanes = 0
  for _, curve in ipairs(curves) do
    local lane = lanes + 1
    for _, result in ipairs(curve.results) do
      if result.error then
        local tip = element("title", { group.names[result], "\n", result.error })
        local spot = element("circle", { class = "tip", r = 7, tip })
        local shift = ("translate(0 %d)"):format(-LANE * lane)
        local mark = { class = "gap", transform = shift, charts.symbol(curve.series), spot }
        chart:pin(assert(size_of(result)), math.huge, element("g", mark))
        lanes = lane
      end
    end
  end
  chart.headroom = lanes * LANE
  if lanes > 0 then
    local label = element(
      "text",
      { ["text-anchor"] = "end", x = -9, y = 4 - LANE * (lanes + 1) // 2, "failed" }
    )
    table.insert(chart.marks, element("g", { class = "grid", label }))
  end
end

--- Collectors often agree exactly, and one symbol would then hide the rest. So each later one at a
--- spot stands a little to the left or the right, in turn.
---@param chart gcsim.Chart
---@param crowds table<string, integer> How many symbols each spot has so far.
---@param size integer
---@param value number
---@param symbol gcsim.Markup
---@return gcsim.Markup
local function staggered(chart, crowds, size, value, symbol)
  local step = chart.height == MAIN_HEIGHT and 2 * STAGGER or STAGGER
  local spot = size .. " " .. chart.y.at(value) * chart.height // step
  local before = crowds[spot] or 0
  crowds[spot] = before + 1
  local shift = (before + 1) // 2 * (before % 2 == 0 and -step or step)
  return element("g", { transform = ("translate(%d)"):format(shift), symbol })
end

---@param group gcsim.Group
---@param curves gcsim.Curve[]
---@param cost gcsim.Cost
---@param x gcsim.Axis
---@return gcsim.Markup
local function figure(group, curves, cost, x)
  local values = {}
  for _, result in ipairs(rankings.contenders(group.results, cost.figure)) do
    values[result] = size_of(result) and results.median(result, cost.figure)
  end
  local function value_of(result)
    return values[result]
  end
  local is_main = cost.figure == group.measure
  local chart = charts.new(
    x,
    axes.fit(cost.axis, cost.quantity.suffixes, tables.map(group.results, value_of)),
    is_main and MAIN_HEIGHT or nil
  )
  local crowds = {}
  for _, curve in ipairs(curves) do
    local lines = { {} }
    for _, result in ipairs(curve.results) do
      local size, value = assert(size_of(result)), value_of(result)
      if value then
        local reading = ("%s: %s"):format(cost.axis, cost.quantity.show(value))
        table.insert(lines[#lines], { size, value })
        chart:pin(size, value, staggered(chart, crowds, size, value, charts.symbol(curve.series)))
        chart:tip(size, value, { curve.name .. " in " .. groups.size_name(result), reading })
      else
        table.insert(lines, {})
      end
    end
    chart:draw("line " .. charts.colour(curve.series), table.unpack(lines))
    local first = results.succeeded(curve.results)[1]
    local why = first and results.has_figure(first, cost.figure) and "works between pauses"
      or "not measured"
    local caveat = first and not value_of(first) and (" (%s)"):format(why) or ""
    chart:key(charts.symbol(curve.series), curve.name .. caveat)
  end
  add_failures(chart, group, curves)
  return chart:figure(
    tables.merge(cost.caption, { class = is_main and cost.figure .. " wide" or nil })
  )
end

--- For each curve with gaps: where they are, and why its largest heap failed.
---@param curves gcsim.Curve[]
---@return gcsim.Content
local function reasons(curves)
  local items = tables.map(curves, function(curve)
    local failed = tables.filter(curve.results, function(result)
      return result.error
    end)
    local sizes, last = table.concat(tables.map(failed, groups.size_name), ", "), failed[#failed]
    local why = last and (#failed > 1 and ". In the last: " or ": ") .. last.error
    return last and element("li", { element("strong", { curve.name }), " failed in ", sizes, why })
  end)
  return #items > 0 and element("ul", { class = "note gaps", items })
end

---@param list gcsim.Result[] They differ only in the option of the symbols, and in size.
---@param symbols gcsim.Symbols
---@return gcsim.Curve[]
local function curves_of(list, symbols)
  local function name_of(result)
    return groups.phrase(result, { symbols.option or "collector" })
  end
  return tables.map(tables.partition(list, name_of), function(alike)
    local ascending = tables.sorted_by(alike, size_of)
    return { name = name_of(alike[1]), series = symbols.of[alike[1]], results = ascending }
  end)
end

---@param group gcsim.Group
---@param symbols gcsim.Symbols
---@return gcsim.Content charts False unless some configuration ran in several sizes of heap.
function heap_sizes.render(group, symbols)
  local sized = tables.filter(group.results, size_of)
  if #group.ran == 0 or not group.is_sweep or #tables.distinct(sized, size_of) < 2 then
    return false
  end
  local others = tables.filter(groups.besides_size(group), function(name)
    return name ~= symbols.option
  end)
  local costs = tables.filter(COSTS, function(cost)
    return columns.any_has(sized, cost.figure, 1)
      and not (cost.unless and columns.any_has(sized, cost.unless, 0))
  end)
  local sets = tables.partition(sized, function(result)
    return groups.phrase(result, others)
  end)
  local x, parts = size_axis(sized), {}
  for index = 1, math.min(#sets, MOST_SETS) do
    local curves = curves_of(sets[index], symbols)
    parts[index] = {
      #others > 0 and element("h3", { class = "alone", groups.phrase(sets[index][1], others) }),
      charts.row(tables.map(costs, function(cost)
        return figure(group, curves, cost, x)
      end)),
      reasons(curves),
    }
  end
  local limit = ("Only the first %d of %d sets of curves are drawn."):format(MOST_SETS, #sets)
  return { parts, #sets > MOST_SETS and element("p", { class = "note", limit }) }
end

return heap_sizes
