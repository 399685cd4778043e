--- The columns of a comparison's table, in the terminal and in a report.
local results = require "gcsim.run.result"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local columns = {}

local RATIO_MARKS = { noise = "~", untested = "~", same = "=" }

---@class gcsim.Column
---@field title string
---@field figure? string The figure that it shows, as it is.
---@field cell fun(result: gcsim.Result, standing: gcsim.Standing?, measure: string): string

--- A figure in the unit that its name implies.
---@param name string
---@param value integer
---@return string
function columns.figure(name, value)
  local is_size = name:find("bytes$") or name == "largest_hole"
  return (results.is_time(name) and units.time or is_size and units.bytes or units.count)(value)
end

---@param title string
---@param name string
---@return gcsim.Column
local function figure_column(title, name)
  return {
    title = title,
    figure = name,
    cell = function(result)
      return results.has_figure(result, name) and columns.figure(name, results.median(result, name))
        or "-"
    end,
  }
end

--- Any figure of the stats is also a key, for a column under its own name.
---@type table<string, gcsim.Column>
columns.BY_KEY = setmetatable({
  mark_ns = figure_column("mark time", "mark_ns"),
  sweep_ns = figure_column("sweep time", "sweep_ns"),
  pause_ns = figure_column("all pauses", "pause_ns"),
  elapsed_ns = figure_column("elapsed", "elapsed_ns"),
  p99 = figure_column("p99 pause", "pause_p99_ns"),
  longest = figure_column("max pause", "pause_max_ns"),
  worklist = figure_column("worklist", "worklist_peak"),
  scratch = figure_column("scratch", "scratch_bytes"),
  peak_bytes = figure_column("peak heap", "peak_bytes"),
  moved_bytes = figure_column("moved", "moved_bytes"),
  tracing_cost = figure_column("tracing cost", "tracing_cost"),
  barrier_hits = figure_column("barrier hits", "barrier_hits"),
  count_changes = figure_column("count changes", "count_changes"),
  fallbacks = {
    title = "fell back",
    figure = "fallbacks",
    cell = function(result)
      local fallbacks, cycles = result.stats.fallbacks or 0, result.stats.collections
      return fallbacks > 0 and units.count(fallbacks) .. " of " .. units.count(cycles) or "-"
    end,
  },
  spread = {
    title = "spread",
    cell = function(result, _, measure)
      local times = results.has_figure(result, measure) and results.times(result.samples, measure)
      return times and #times > 1 and "±" .. units.percent(statistics.spread(times)) or "-"
    end,
  },
  ratio = {
    title = "vs best",
    cell = function(_, standing)
      local ratio = standing and standing.ratio
      return standing and ratio and (RATIO_MARKS[standing.verdict] or "") .. units.ratio(ratio)
        or "-"
    end,
  },
  per_object = {
    title = "per object",
    cell = function(result, standing)
      local marked = result.stats.marked
      return standing and marked > 0 and units.time(standing.median / marked) or "-"
    end,
  },
  peak = {
    title = "peak heap",
    cell = function(result)
      return result.options.unit == "bytes" and units.bytes(result.stats.peak_bytes)
        or units.count(result.stats.peak_objects)
    end,
  },
}, {
  __index = function(_, name)
    return figure_column(name, name)
  end,
})

---@class gcsim.View
---@field name string What a sentence calls the ranked figure.
---@field columns string[] Those that follow its own.
---@field spare string[] The order in which they give way when the table is too wide.

---@type table<string, gcsim.View>
local VIEWS = {
  mark_ns = {
    name = "mark time",
    columns = { "per_object", "worklist", "scratch", "sweep_ns", "longest", "elapsed_ns" },
    spare = { "elapsed_ns", "longest", "per_object", "worklist" },
  },
  pause_ns = {
    name = "time in pauses",
    columns = { "collections", "p99", "longest", "peak", "scratch", "elapsed_ns" },
    spare = { "p99", "scratch", "elapsed_ns" },
  },
  elapsed_ns = {
    name = "elapsed time",
    columns = { "pause_ns", "pauses", "p99", "longest", "peak", "scratch" },
    spare = { "scratch", "pauses", "p99", "pause_ns" },
  },
}

local OTHER_VIEW = {
  columns = { "collections", "pause_ns", "longest", "peak", "elapsed_ns" },
  spare = { "longest", "elapsed_ns", "peak" },
}

local HEAP_SIZE_VIEW = {
  columns = { "collections", "tracing_cost", "moved_bytes", "barrier_hits", "pause_ns", "longest" },
  spare = { "longest", "spread", "pause_ns", "tracing_cost", "collections" },
}

-- Work that only some collectors do. Each has a column if any row did some.
local OCCASIONAL = { "count_changes", "fallbacks", "reads", "writes" }

---@param measure string The ranked figure.
---@param varying? string[] The options that tell the rows apart.
---@return gcsim.View
function columns.view(measure, varying)
  local is_of_heaps = measure == "tracing_cost" or tables.contains(varying or {}, "heap_size")
  local name = measure == "tracing_cost" and "tracing cost" or measure
  local view = VIEWS[measure] or tables.merge(OTHER_VIEW, { name = name })
  return tables.merge(view, is_of_heaps and HEAP_SIZE_VIEW or {})
end

---@param list gcsim.Result[]
---@param figure string
---@param least integer
---@return boolean
function columns.any_has(list, figure, least)
  return tables.filter(list, function(result)
    return results.has_figure(result, figure) and results.median(result, figure) >= least
  end)[1] ~= nil
end

---@param measure string
---@param varying string[]
---@param list gcsim.Result[] The rows.
---@return string[] keys Of all the columns that suit them.
function columns.keys(measure, varying, list)
  local keys = results.is_time(measure) and { measure, "spread", "ratio" } or { measure, "ratio" }
  local function add(key, least)
    local figure = columns.BY_KEY[key].figure
    if not figure or figure ~= measure and columns.any_has(list, figure, least) then
      table.insert(keys, key)
    end
  end
  for _, key in ipairs(columns.view(measure, varying).columns) do
    add(key == "peak" and tables.contains(varying, "unit") and "peak_bytes" or key, 0)
  end
  for _, key in ipairs(OCCASIONAL) do
    add(key, 1)
  end
  return keys
end

return columns
