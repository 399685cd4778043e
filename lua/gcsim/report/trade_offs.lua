--- The charts of one cost against another that suit what varies. Each has a letter, by which the
--- table marks its best trade-offs.
local axes = require "gcsim.report.axis"
local rankings = require "gcsim.run.ranking"
local results = require "gcsim.run.result"
local scatter = require "gcsim.report.scatter"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"

local trade_offs = {}

---@class gcsim.TradeOff: gcsim.Plane
---@field x_of fun(result: gcsim.Result): integer? Nil leaves the result out.
---@field figure string That on the other axis, such as "mark_ns".

---@param group gcsim.Group
---@return gcsim.TradeOff
local function scratch_plane(group)
  local text = "Scratch is the most memory that a pause took beyond the mark bits."
  local function scratch(result)
    return results.has_figure(result, "scratch_bytes") and result.stats.scratch_bytes or nil
  end
  if #tables.map(group.ran, scratch) < #group.ran then
    text = text .. " It is not measured for a marker in Lua, which has no point here."
  end
  return {
    caption = { class = "scratch", title = "Mark time against scratch memory", text = text },
    x_title = "scratch memory",
    quantity = axes.BYTES,
    x_of = scratch,
    y_title = "mark time",
    figure = "mark_ns",
  }
end

---@param group gcsim.Group
---@param plane table The rest of it.
---@return gcsim.TradeOff
local function against_heap(group, plane)
  local unit = tables.contains(group.varying, "unit") and "bytes" or results.unit(group.ran[1])
  return tables.merge(plane, {
    x_title = unit == "bytes" and "peak heap, in simulated bytes" or "peak heap, in objects",
    quantity = axes[unit:upper()],
    x_of = function(result)
      return result.stats["peak_" .. unit]
    end,
  })
end

local THROUGHPUT = {
  caption = {
    class = "trade-off",
    title = "Time in pauses against peak heap",
    text = "Lower left is better. Barriers and counts cost further time, between the pauses.",
  },
  y_title = "time in pauses",
  figure = "pause_ns",
}

local FOOTPRINT = {
  caption = {
    class = "footprint",
    title = "Longest pause against peak heap",
    text = "Short pauses usually cost some memory. Lower left is better.",
  },
  y_title = "longest pause",
  figure = "pause_max_ns",
}

---@type gcsim.TradeOff
local LATENCY = {
  caption = {
    class = "latency",
    title = "Longest pause against elapsed time",
    text = "Short pauses usually cost some throughput. Lower left is better.",
  },
  x_title = "elapsed time",
  quantity = axes.TIME,
  x_of = function(result)
    return results.median(result, "elapsed_ns")
  end,
  y_title = "longest pause",
  figure = "pause_max_ns",
}

--- The tracing cost against work that it weighs only roughly, or not at all.
---@param figure string
---@param title string
---@param quantity gcsim.Quantity
---@param text string
---@return gcsim.TradeOff
local function cost_against(figure, title, quantity, text)
  return {
    caption = { class = "cost", title = "Tracing cost against " .. title, text = text },
    x_title = title,
    quantity = quantity,
    x_of = function(result)
      return result.stats[figure]
    end,
    y_title = "tracing cost",
    y_quantity = axes.COUNT,
    figure = "tracing_cost",
  }
end

local COST_PLANES = {
  cost_against(
    "moved_bytes",
    "bytes moved",
    axes.BYTES,
    "A VM that cannot move objects must choose at the far left."
  ),
  cost_against(
    "barrier_hits",
    "barrier hits",
    axes.COUNT,
    "The cost leaves out the barrier, which runs between the pauses."
  ),
}

--- The figures that the varying options bear on, each option taken alone. So a merged page keeps
--- what each of its comparisons showed.
---@param group gcsim.Group
---@return table<string, true?>
function trade_offs.measures(group)
  local measures = { pause_ns = #group.telling == 0 or nil }
  for _, name in ipairs(group.telling) do
    measures[rankings.measure({ name }, group.results)] = true
  end
  return measures
end

---@param group gcsim.Group
---@param plane gcsim.TradeOff
---@param symbols gcsim.Symbols
---@return gcsim.Point[]? points Nil if there is nothing to compare.
local function points_of(group, plane, symbols)
  local any_work = false
  local aside = select(2, rankings.contenders(group.ran, plane.figure))
  local points = tables.map(group.ran, function(result)
    local is_aside = tables.contains(aside, result)
    local is_shown = results.has_figure(result, plane.figure)
      and not (is_aside and plane.y_quantity)
    local x = is_shown and plane.x_of(result) or nil
    local values = results.is_time(plane.figure) and results.times(result.samples, plane.figure)
      or { result.stats[plane.figure] or 0 }
    local y, low, high = statistics.median(values), statistics.usual_range(values)
    any_work = any_work or x ~= nil and y > 0
    return x
      and {
        x = x,
        y = y,
        low = low,
        high = high,
        is_aside = is_aside,
        number = group.numbers[result],
        name = group.names[result],
        series = symbols.of[result],
      }
  end)
  return any_work and #points > 1 and points or nil
end

---@param group gcsim.Group One in which something ran.
---@param symbols gcsim.Symbols
---@return gcsim.Markup[] figures
---@return table<gcsim.Result, string[]?> letters Of the charts in which a result is a best one.
function trade_offs.figures(group, symbols)
  local measures, planes = trade_offs.measures(group), {}
  planes[1] = measures.mark_ns and scratch_plane(group)
  if measures.pause_ns or measures.elapsed_ns then
    tables.append(planes, { against_heap(group, THROUGHPUT), against_heap(group, FOOTPRINT) })
  end
  planes[#planes + 1] = measures.elapsed_ns and LATENCY
  for _, plane in ipairs(measures.tracing_cost and COST_PLANES or {}) do
    local has_any = tables.filter(group.ran, function(result)
      return (plane.x_of(result) or 0) > 0
    end)[1]
    planes[#planes + 1] = has_any and plane
  end

  local figures, letters = {}, {}
  for _, plane in ipairs(planes) do
    local points, letter = points_of(group, plane, symbols), string.char(("A"):byte() + #figures)
    if points then
      local caption = tables.merge(plane.caption, { title = letter .. ". " .. plane.caption.title })
      table.insert(
        figures,
        scatter.figure(tables.merge(plane, { caption = caption }), points, symbols)
      )
      for _, point in ipairs(points) do
        local result = group.results[point.number]
        letters[result] = tables.append(letters[result] or {}, { point.best and letter or nil })
      end
    end
  end
  return figures, letters
end

return trade_offs
