--- The columns of a comparison's table and the remarks below it, in the terminal and in a report.
local results = require "gcsim.run.result"
local units = require "gcsim.format.units"

local columns = {}

---@class gcsim.Column
---@field title string
---@field cell fun(result: gcsim.Result, standing: gcsim.Standing): string

---@param title string
---@param name string
---@return gcsim.Column
local function time_column(title, name)
  return {
    title = title,
    cell = function(result)
      return units.time(results.median(result, name))
    end,
  }
end

---@param title string
---@param name string
---@param show fun(value: integer): string
---@return gcsim.Column
local function stats_column(title, name, show)
  return {
    title = title,
    cell = function(result)
      return show(result.stats[name])
    end,
  }
end

---@param title string
---@param name string
---@param show fun(value: integer): string
---@return gcsim.Column
local function space_column(title, name, show)
  return {
    title = title,
    cell = function(result)
      return results.knows_space(result) and show(result.stats[name]) or "-"
    end,
  }
end

---@type table<string, gcsim.Column>
columns.BY_KEY = {
  mark_ns = time_column("mark time", "mark_ns"),
  sweep_ns = time_column("sweep time", "sweep_ns"),
  pause_ns = time_column("all pauses", "pause_ns"),
  elapsed_ns = time_column("elapsed", "elapsed_ns"),
  p99 = time_column("p99 pause", "pause_p99_ns"),
  longest = time_column("max pause", "pause_max_ns"),
  collections = stats_column("collections", "collections", units.count),
  pauses = stats_column("pauses", "pauses", units.count),
  worklist = space_column("worklist", "worklist_peak", units.count),
  scratch = space_column("scratch", "scratch_bytes", units.bytes),
  spread = {
    title = "spread",
    cell = function(result, standing)
      return #result.samples > 1 and "±" .. units.percent(standing.spread) or "-"
    end,
  },
  ratio = {
    title = "vs best",
    cell = function(_, standing)
      local ratio = standing.ratio
      return ratio and (standing.verdict == "noise" and "~" or "") .. units.ratio(ratio) or "-"
    end,
  },
  per_object = {
    title = "per object",
    cell = function(result, standing)
      return result.stats.marked > 0 and units.time(standing.median / result.stats.marked) or "-"
    end,
  },
  peak = {
    title = "peak heap",
    cell = function(result)
      return result.options.unit == "bytes" and units.bytes(result.stats.peak_bytes)
        or units.count(result.stats.peak_objects)
    end,
  },
}

--- For each measure of the ranking: its name in a sentence, the columns that follow its own, and
--- the order in which columns give way when the table is too wide.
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

---@param measure string
---@return string[] keys Of all the columns that suit it.
function columns.keys(measure)
  return { measure, "spread", "ratio", table.unpack(columns.VIEWS[measure].columns) }
end

--- How the times came about.
---@param fewest integer The repeats of any one row.
---@param most integer At least 2.
---@return string
function columns.method(fewest, most)
  return ("Times are medians of %s runs, and the spread is half the range of %s."):format(
    fewest < most and fewest .. " to " .. most or most,
    most < 10 and "those" or "the middle 80%"
  )
end

---@param conflicts string[] Why combinations have no row.
---@return string?
function columns.left_out(conflicts)
  return conflicts[1] and ("Left out: %s."):format(table.concat(conflicts, "; "))
end

return columns
