--- The figures of one run, for people.
local heading = require "gcsim.format.heading"
local layout = require "gcsim.format.layout"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local summary = {}

local count, time = units.count, units.time

---@param stats gcsim.Stats
---@return string[][]
local function heap_rows(stats)
  return {
    { "allocated", count(stats.allocated), "objects" },
    { "freed", count(stats.freed), "" },
    { "left", count(stats.objects), units.bytes(stats.bytes) },
    { "peak heap", count(stats.peak_objects), units.bytes(stats.peak_bytes) },
  }
end

---@param stats gcsim.Stats
---@param knows_space boolean
---@return string[][]
local function work_rows(stats, knows_space)
  local minor = stats.minor_collections > 0 and count(stats.minor_collections) .. " of them minor"
  local sliced = stats.pauses ~= stats.collections and "in " .. units.several(stats.pauses, "pause")
  local rows = { { "collections", count(stats.collections), minor or sliced or "" } }
  if stats.pauses > 0 then
    table.insert(rows, { "marked", count(stats.marked), units.several(stats.edges, "edge") })
  end
  if stats.pauses > 0 and knows_space then
    local worklist = ("worklist peak %s"):format(count(stats.worklist_peak))
    table.insert(rows, { "scratch", units.bytes(stats.scratch_bytes), worklist })
  end
  for _, name in ipairs { "moved", "barrier_hits", "remembered_peak" } do
    if stats[name] > 0 then
      table.insert(rows, { name:gsub("_", " "), count(stats[name]), "" })
    end
  end
  return rows
end

---@param stats gcsim.Stats
---@return string[][]
local function time_rows(stats)
  local elapsed = { "elapsed", time(stats.elapsed_ns), "" }
  if stats.pauses == 0 then
    return { elapsed }
  end
  local per_object = stats.marked > 0 and time(stats.mark_ns / stats.marked) .. " an object"
  local share = units.percent(stats.pause_ns / stats.elapsed_ns) .. " of elapsed"
  local percentiles = ("median %s, p95 %s, p99 %s"):format(
    time(stats.pause_p50_ns),
    time(stats.pause_p95_ns),
    time(stats.pause_p99_ns)
  )
  return {
    { "mark time", time(stats.mark_ns), per_object or "" },
    { "sweep time", time(stats.sweep_ns), "" },
    { "all pauses", time(stats.pause_ns), share },
    { "longest pause", time(stats.pause_max_ns), percentiles },
    elapsed,
  }
end

---@param result gcsim.Result One that has no `error`.
---@return string
function summary.render(result)
  local stats, rows = assert(result.stats), {}
  local work = work_rows(stats, results.knows_space(result))
  for _, section in ipairs { heap_rows(stats), work, time_rows(stats) } do
    table.insert(rows, {})
    tables.append(rows, section)
  end
  return heading.of({ result }, {}) .. layout.columns(rows, "lrl")
end

return summary
