--- The part of a report that compares configurations: charts that suit what varies, and the table.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local columns = require "gcsim.format.columns"
local page = require "gcsim.format.page"
local ranking = require "gcsim.report.ranking"
local results = require "gcsim.run.result"
local scatter = require "gcsim.report.scatter"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"
local utilisation = require "gcsim.report.utilisation"

local comparison = {}

local element = page.element

---@param group gcsim.Group
---@return gcsim.Markup|false
local function scratch_figure(group)
  local text = "Scratch is the most memory that a pause took beyond the mark bits."
  local function scratch(result)
    return results.knows_space(result) and result.stats.scratch_bytes or nil
  end
  if #tables.map(group.ran, scratch) < #group.ran then
    text = text .. " It is not measured for a marker in Lua, which has no point here."
  end
  return scatter.figure(group, {
    x_title = "scratch memory",
    quantity = axes.BYTES,
    x_of = scratch,
    y_title = "mark time",
    time = "mark_ns",
  }, { class = "scratch", title = "Time against scratch memory", text = text })
end

---@param group gcsim.Group
---@return gcsim.Markup|false
local function heap_figure(group)
  local unit = tables.contains(group.varying, "unit") and "bytes" or results.unit(group.ran[1])
  local text = "Lower left is better."
  if group.measure == "elapsed_ns" then
    text = text .. " Barriers and counts cost further time, between the pauses."
  end
  return scatter.figure(group, {
    x_title = unit == "bytes" and "peak heap, in simulated bytes" or "peak heap, in objects",
    quantity = axes[unit:upper()],
    x_of = function(result)
      return result.stats["peak_" .. unit]
    end,
    y_title = "time in pauses",
    time = "pause_ns",
  }, { class = "trade-off", title = "Collector time against peak heap", text = text })
end

---@param group gcsim.Group
---@return gcsim.Markup|false
local function latency_figure(group)
  local text = "Short pauses usually cost some throughput. Lower left is better."
  return scatter.figure(group, {
    x_title = "elapsed time",
    quantity = axes.TIME,
    x_of = function(result)
      return results.median(result, "elapsed_ns")
    end,
    y_title = "longest pause",
    time = "pause_max_ns",
  }, { class = "latency", title = "Longest pause against elapsed time", text = text })
end

---@param group gcsim.Group
---@return gcsim.Markup|false
function comparison.charts(group)
  local slowest = group.ran[#group.ran]
  if #group.ran < 2 or group.ranking.standings[slowest].median == 0 then
    return false
  end
  local of_marking = group.measure == "mark_ns"
  local of_collectors = group.measure == "elapsed_ns"
  local in_order = results.succeeded(group.results)
  return element("div", {
    class = "charts",
    ranking.figure(group),
    (of_marking or tables.contains(group.telling, "strategy")) and scratch_figure(group),
    not of_marking and heap_figure(group),
    of_collectors and latency_figure(group),
    of_collectors and #in_order <= charts.MOST_SERIES and utilisation.figure(in_order, group.names),
  })
end

--- The columns that say which result a row is, each a title and a function that gives the cell.
---@param group gcsim.Group
---@return { [1]: string, [2]: fun(result: gcsim.Result): string? }[]
local function naming_columns(group)
  local list = tables.map(group.varying, function(name)
    return {
      name,
      function(result)
        return units.value(result.options[name])
      end,
    }
  end)
  local function twin(result)
    return group.twins[result]
  end
  local function file(result)
    return result.file
  end
  list[#list + 1] = next(group.twins) and { "result", twin } or nil
  list[#list + 1] = #tables.distinct(group.results, file) > 1 and { "file", file } or nil
  return list
end

---@param group gcsim.Group
---@return gcsim.Markup
function comparison.table(group)
  local naming, keys = naming_columns(group), columns.keys(group.measure)
  local head = element("tr", {
    tables.map(naming, function(column)
      return element("th", { scope = "col", class = "name", column[1] })
    end),
    tables.map(keys, function(key)
      return element("th", { scope = "col", columns.BY_KEY[key].title })
    end),
  })
  local rows = tables.map(group.results, function(result)
    local names = tables.map(naming, function(column)
      return element("th", { scope = "row", class = "name", column[2](result) or "" })
    end)
    local cells = result.error
        and element(
          "td",
          { class = "failed", colspan = #keys, element("div", { "failed: " .. result.error }) }
        )
      or tables.map(keys, function(key)
        return element("td", { columns.BY_KEY[key].cell(result, group.ranking.standings[result]) })
      end)
    return element("tr", { class = result == group.ranking.best and "best", names, cells })
  end)
  local whole = element("table", { element("thead", { head }), element("tbody", rows) })
  return element("div", { class = "table", tabindex = 0, whole })
end

return comparison
