--- The part of a report that shows one run.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local columns = require "gcsim.report.columns"
local document = require "gcsim.report.document"
local groups = require "gcsim.report.group"
local heap = require "gcsim.report.heap"
local labels = require "gcsim.report.labels"
local pauses = require "gcsim.report.pauses"
local results = require "gcsim.run.result"
local space = require "gcsim.report.space"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"
local utilisation = require "gcsim.report.utilisation"

local run = {}

local PERCENTILES = {
  { "median", "pause_p50_ns", "Half of the pauses took at most " },
  { "95th", "pause_p95_ns", "95% of the pauses took at most " },
  { "99th", "pause_p99_ns", "99% of the pauses took at most " },
  { "longest", "pause_max_ns", "No pause took more than " },
}

--- A heap that only its size in bytes limits is shown in bytes.
---@param result gcsim.Result
---@return gcsim.Result
local function in_telling_unit(result)
  local by_size = groups.heap_size(result) and result.options.threshold == math.huge
  local options = tables.merge(result.options, { unit = by_size and "bytes" or nil })
  return tables.merge(result, { options = options })
end

--- The main figures.
---@param result gcsim.Result
---@return gcsim.Markup
function run.figures(result)
  local stats, unit = assert(result.stats), results.unit(in_telling_unit(result))
  local peak = unit == "bytes" and units.bytes(stats.peak_bytes) or units.count(stats.peak_objects)
  local tiles = {
    { "objects allocated", units.count(stats.allocated) },
    { unit == "bytes" and "peak heap" or "objects at the peak", peak },
    { "collections", units.count(stats.collections) },
    { "mark time", units.time(stats.mark_ns) },
    { "sweep time", units.time(stats.sweep_ns) },
    { "scratch memory", columns.BY_KEY.scratch.cell(result, nil, "scratch_bytes") },
  }
  for _, key in ipairs { "tracing_cost", "count_changes", "fallbacks" } do
    local column = columns.BY_KEY[key]
    if
      columns.any_has({ result }, key, 1) and (key ~= "tracing_cost" or groups.heap_size(result))
    then
      table.insert(tiles, { column.title, column.cell(result, nil, key) })
    end
  end
  return document.tiles(tiles)
end

---@param stats gcsim.Stats
---@return gcsim.Markup
local function percentiles(stats)
  local ticks, times, line = {}, {}, {}
  for index, percentile in ipairs(PERCENTILES) do
    ticks[index], times[index] = { value = index, text = percentile[1] }, stats[percentile[2]]
    line[index] = { index, times[index] }
  end
  local function at(index)
    return (index - 0.5) / #ticks
  end
  local x = { title = "percentile", ticks = ticks, at = at }
  local chart = charts.new(x, axes.fit("pause", axes.TIME.suffixes, times))
  chart:draw("line " .. charts.colour(), line)
  for index, time in ipairs(times) do
    chart:pin(index, time, { charts.symbol(), labels.above(units.time(time), true) })
    chart:tip(index, time, { PERCENTILES[index][3] .. units.time(time) })
  end
  local text = ("Over %s, each figure to within 1%%."):format(units.several(stats.pauses, "pause"))
  return chart:figure { class = "percentiles", title = "Pause percentiles", text = text }
end

---@param result gcsim.Result
---@return gcsim.Markup
function run.charts(result)
  local paused = #result.timeline > 0
  return charts.row {
    heap.figure(in_telling_unit(result)),
    paused and pauses.figure(result),
    result.space_map ~= nil and space.figure(result),
    paused and { percentiles(result.stats), utilisation.of_run(result) },
  }
end

return run
