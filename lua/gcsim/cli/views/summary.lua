--- The figures of one run, for people.
local heading = require "gcsim.run.heading"
local layout = require "gcsim.format.layout"
local remarks = require "gcsim.report.remarks"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local summary = {}

local count, time = units.count, units.time

---@param stats gcsim.Stats
---@return string[][]
local function heap_rows(stats)
  return {
    { "allocated", count(stats.allocated), "objects, " .. units.bytes(stats.allocated_bytes) },
    { "freed", count(stats.freed), "" },
    { "left", count(stats.objects), units.bytes(stats.bytes) },
    { "peak heap", count(stats.peak_objects), units.bytes(stats.peak_bytes) },
  }
end

--- The address space at the end of the run.
---@param stats gcsim.Stats
---@param heap_size? integer
---@return string[][]
local function space_rows(stats, heap_size)
  local rows = {}
  if heap_size and stats.occupied_bytes then
    local share, padding = stats.occupied_bytes / heap_size, stats.occupied_bytes - stats.bytes
    local remark = ("%s of the heap, with %s of padding"):format(
      units.percent(share),
      units.bytes(padding)
    )
    table.insert(rows, { "occupied", units.bytes(stats.occupied_bytes), remark })
  end
  if heap_size and stats.largest_hole then
    local free = ("of %s free"):format(units.bytes(heap_size - stats.occupied_bytes))
    table.insert(rows, { "largest hole", units.bytes(stats.largest_hole), free })
  end
  return rows
end

---@param result gcsim.Result
---@return string[][]
local function work_rows(result)
  local stats = assert(result.stats)
  local minor = stats.minor_collections > 0 and count(stats.minor_collections) .. " of them minor"
  local sliced = stats.pauses ~= stats.collections and "in " .. units.several(stats.pauses, "pause")
  local rows = { { "collections", count(stats.collections), minor or sliced or "" } }
  if stats.pauses > 0 and results.has_figure(result, "marked") then
    local size = (stats.marked_bytes or 0) > 0 and ", " .. units.bytes(stats.marked_bytes) or ""
    table.insert(
      rows,
      { "marked", count(stats.marked), units.several(stats.edges, "edge") .. size }
    )
  end
  if stats.pauses > 0 and results.knows_space(result) then
    local worklist = ("worklist peak %s"):format(count(stats.worklist_peak))
    table.insert(rows, { "scratch", units.bytes(stats.scratch_bytes), worklist })
  end
  if stats.moved > 0 then
    table.insert(rows, { "moved", count(stats.moved), units.bytes(stats.moved_bytes) })
  end
  if (stats.promoted_bytes or 0) > 0 then
    table.insert(rows, { "promoted", units.bytes(stats.promoted_bytes), "" })
  end
  if
    stats.pauses > 0
    and result.options.heap_size
    and results.has_figure(result, "tracing_cost")
  then
    table.insert(rows, { "tracing cost", count(stats.tracing_cost), "in objects traced" })
  end
  if stats.fallbacks > 0 then
    table.insert(rows, { "fell back", count(stats.fallbacks), "of the cycles, to a full pause" })
  end
  for _, name in ipairs { "barrier_hits", "remembered_peak", "count_changes", "reads", "writes" } do
    if (stats[name] or 0) > 0 then
      table.insert(rows, { name:gsub("_", " "), count(stats[name]), "" })
    end
  end
  return rows
end

---@param result gcsim.Result
---@return string[][]
local function time_rows(result)
  local stats = assert(result.stats)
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
  local phases = {
    { "mark time", time(stats.mark_ns), per_object or "" },
    { "sweep time", time(stats.sweep_ns), "" },
  }
  return tables.append(results.has_figure(result, "marked") and phases or {}, {
    { "all pauses", time(stats.pause_ns), share },
    { "longest pause", time(stats.pause_max_ns), percentiles },
    elapsed,
  })
end

---@param result gcsim.Result One that has no `error`.
---@return string
function summary.render(result)
  local stats, rows = assert(result.stats), {}
  local heap = tables.append(heap_rows(stats), space_rows(stats, result.options.heap_size))
  for _, section in ipairs { heap, work_rows(result), time_rows(result) } do
    table.insert(rows, {})
    tables.append(rows, section)
  end
  local notes = { remarks.taped(result) }
  notes[#notes + 1] = remarks.base { result }
  local footer = notes[1] and "\n" .. table.concat(tables.map(notes, layout.paragraph)) or ""
  return heading.of({ result }, {}) .. layout.columns(rows, "lrl") .. footer
end

return summary
