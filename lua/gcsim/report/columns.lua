--- The columns of a comparison's table and the remarks below it, in the terminal and in a report.
local heading = require "gcsim.run.heading"
local rankings = require "gcsim.run.ranking"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"
local units = require "gcsim.format.units"

local columns = {}

local RATIO_MARKS = { noise = "~", untested = "~", same = "=" }

---@class gcsim.Column
---@field title string
---@field figure? string The figure that it shows, as it is.
---@field cell fun(result: gcsim.Result, standing: gcsim.Standing?): string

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
  spread = {
    title = "spread",
    cell = function(result, standing)
      return standing and #result.samples > 1 and "±" .. units.percent(standing.spread) or "-"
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
  mark_cons = {
    title = "marked/alloc",
    cell = function(result)
      local stats = assert(result.stats)
      local is_known = results.has_figure(result, "marked") and stats.allocated > 0
      return is_known and ("%.2f"):format(stats.marked / stats.allocated) or "-"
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
---@field show? fun(value: integer): string Writes a value of the ranked figure.

---@type table<string, gcsim.View>
columns.VIEWS = {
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
  columns = { "collections", "mark_cons", "moved_bytes", "pause_ns", "longest" },
  spare = { "longest", "spread", "mark_cons" },
}

---@param measure string The ranked figure.
---@param varying? string[] The options that tell the rows apart.
---@return gcsim.View
function columns.view(measure, varying)
  local view = columns.VIEWS[measure] or tables.merge(OTHER_VIEW, { name = measure })
  local function show(value)
    return columns.figure(measure, value)
  end
  local of_heap_sizes = tables.contains(varying or {}, "heap_size") and HEAP_SIZE_VIEW or {}
  return tables.merge(view, of_heap_sizes, { show = show })
end

---@param measure string
---@param varying? string[]
---@param list? gcsim.Result[] The rows. A collector in Lua among them adds its own costs.
---@return string[] keys Of all the columns that suit them.
function columns.keys(measure, varying, list)
  local in_bytes = tables.contains(varying or {}, "unit")
  local keys = results.is_time(measure) and { measure, "spread", "ratio" } or { measure, "ratio" }
  local has_lua_collector = tables.map(list or {}, function(result)
    return results.has_figure(result, "reads") or nil
  end)[1]
  local others = tables.merge(columns.view(measure, varying).columns)
  for _, key in ipairs(tables.append(others, has_lua_collector and { "reads", "writes" } or {})) do
    key = key == "peak" and in_bytes and "peak_bytes" or key
    keys[#keys + 1] = columns.BY_KEY[key].figure ~= measure and key or nil
  end
  return keys
end

--- Who won, or why nobody did.
---@param ranking gcsim.Ranking One that has a best.
---@param varying string[]
---@param tally table<gcsim.Placing, integer>
---@return string
local function outcome(ranking, varying, tally)
  local best, figure = assert(ranking.best), columns.view(ranking.measure).name
  local others = tally.same > 0 and " and " .. units.several(tally.same, "other") or ""
  local lowest = heading.choice(best, varying) .. others
  local is_unanimous = tally.noise + tally.untested + tally.slower == 0
  if not ranking.standings[best].ratio and results.is_time(ranking.measure) then
    local who = is_unanimous and "in every row" or "with " .. lowest
    return ("No winner: the %s is 0 %s, so there are no ratios."):format(figure, who)
  elseif ranking.winner then
    return ("Least %s: %s."):format(figure, lowest)
  elseif not results.is_time(ranking.measure) then
    return is_unanimous and ("No winner: %s is the same in every row."):format(figure)
      or ("Least %s: %s, which are equal."):format(figure, lowest)
  end
  local idle = table.concat(ranking.idle, " and ")
  return is_unanimous
      and ("No winner: %s had no effect, so the times differ by noise."):format(idle)
    or ("No single winner: the least %s is that of %s (=), among which %s had no effect."):format(
      figure,
      lowest,
      idle
    )
end

--- The sentences below a table.
---@param ranking gcsim.Ranking
---@param varying string[]
---@return string[]
function columns.verdict(ranking, varying)
  local tally = { best = 0, same = 0, untested = 0, noise = 0, slower = 0 }
  for _, standing in pairs(ranking.standings) do
    tally[standing.verdict] = tally[standing.verdict] + 1
  end
  if not ranking.best then
    return { ("No winner: %s is measured in no row."):format(ranking.measure) }
  elseif tally.same + tally.untested + tally.noise + tally.slower == 0 then
    return {}
  end
  local sentences = { outcome(ranking, varying, tally) }
  if not ranking.standings[ranking.best].ratio then
    return sentences
  elseif tally.untested > 0 then
    local advice = "~ marks a difference that may be noise. To tell, use --repeat %d or more."
    sentences[2] = advice:format(ranking.repeats_needed)
  elseif tally.noise > 0 then
    sentences[2] = "~ marks a difference from it that is within the noise."
  end
  return sentences
end

--- How the times came about.
---@param fewest integer The repeats of any one row.
---@param most integer At least 2.
---@param measure string The ranked figure. Only a time has a spread.
---@return string
function columns.method(fewest, most, measure)
  local runs = fewest < most and fewest .. " to " .. most or most
  local spread = ", and the spread is half the range of "
    .. (most < 10 and "those" or "the middle 80%")
  return ("Times are medians of %s runs%s."):format(runs, results.is_time(measure) and spread or "")
end

--- Says so if half of some row's runs were disturbed, since a median withstands only fewer.
---@param list gcsim.Result[]
---@return string?
function columns.too_busy(list)
  local spoiled = tables.map(results.succeeded(list), function(result)
    return #result.samples > 1 and 2 * (result.disturbed or 0) >= #result.samples or nil
  end)
  return spoiled[1]
    and (
      "The machine was too busy, or the scenario waits: in %s, half the runs or more lost time. "
      .. "Try later, raise --retries, or rank by a counter, as with --rank marked."
    ):format(units.several(#spoiled, "row"))
end

---@param list gcsim.Result[]
---@param budget integer The retries that each may have.
---@return string?
function columns.retries(list, budget)
  local retries = 0
  for _, result in ipairs(list) do
    retries = retries + (result.retries or 0)
  end
  local sentence = "Preempted runs were run again: %d in all, of at most %d for each row."
  return retries > 0 and sentence:format(retries, budget) or nil
end

---@param list gcsim.Result[] All taped, or none.
---@return string?
function columns.taped(list)
  return list[1].taped and "The scenario was replayed from a tape, so no time is the script's."
    or nil
end

--- What the times of a heap of a given size leave out.
---@param list gcsim.Result[]
---@param varying string[]
---@return string?
function columns.placed(list, varying)
  if rankings.bears_on_whole_run(varying) and traits.are_placed(list) then
    return "Pauses leave out what allocators, barriers and counts cost between them. Elapsed time "
      .. "has that, but with a heap_size much of it is the simulator's."
  end
end

--- What the multiples in a table are multiples of.
---@param list gcsim.Result[]
---@return string?
function columns.base(list)
  local bases = tables.distinct(list, function(result)
    return result.base_heap and units.exact_bytes(result.base_heap)
  end)
  local sentence = "A heap of 1x is %s, the smallest in which %s runs."
  return bases[1] and sentence:format(table.concat(bases, " or "), traits.compactor())
end

---@param conflicts string[] Why combinations have no row.
---@return string?
function columns.left_out(conflicts)
  return conflicts[1] and ("Left out: %s."):format(table.concat(conflicts, "; "))
end

return columns
