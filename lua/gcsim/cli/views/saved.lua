--- Results as JSON and CSV, for programs to read.
local core = require "gcsim.core"
local json = require "gcsim.format.json"
local output = require "gcsim.cli.output"
local results = require "gcsim.run.result"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"

local saved = {}

-- What a person looks for comes first on the line, and the long lists last.
local JSON_ORDER = {
  "format",
  "scenario",
  "options",
  "params",
  "error",
  "stats",
  "seed",
  "version",
  "machine",
  "command",
}

local SPREAD_OF = { "mark_ns", "pause_ns", "elapsed_ns" }

---@param names string
---@return string[]
local function words(names)
  local list = {}
  for name in names:gmatch("%S+") do
    list[#list + 1] = name
  end
  return list
end

-- Programs find these columns by their places, so any new one goes after them.
local BEFORE_PARAMS = words [[
  scenario collector strategy barrier policy threshold growth max_depth max_heap nursery step
  stress threads unit verify worklist]]
local AFTER_PARAMS = words [[
  seed repeats allocated barrier_hits bytes collections edges elapsed_ns freed height mark_ns marked
  minor_collections moved next_threshold objects pause_max_ns pause_ns pause_p50_ns pause_p95_ns
  pause_p99_ns pauses peak_bytes peak_height peak_objects remembered_peak scratch_bytes sweep_ns
  worklist_peak mark_ns.lowest mark_ns.highest pause_ns.lowest pause_ns.highest elapsed_ns.lowest
  elapsed_ns.highest error]]

local OF_THE_RESULT =
  words "base_heap heap_multiple too_small taped cpu_ns retries disturbed digest"

--- The columns do not depend on which runs succeeded, so that files can be joined.
---@param first gcsim.Result
---@return string[]
local function csv_columns(first)
  local params = tables.map(tables.keys(first.params), function(name)
    return "param." .. tostring(name)
  end)
  local options = tables.map(core.option_list(), function(option)
    return option.name
  end)
  local columns = {}
  for _, part in ipairs {
    BEFORE_PARAMS,
    params,
    AFTER_PARAMS,
    options,
    results.figure_names(),
    OF_THE_RESULT,
  } do
    tables.append(columns, part)
  end
  return tables.distinct(columns, tostring)
end

---@param result gcsim.Result
---@return table
local function csv_row(result)
  local row = tables.merge(result, result.options, result.stats or {})
  for name, value in pairs(result.params) do
    row["param." .. tostring(name)] = value
  end
  if result.samples then
    row.repeats, row.cpu_ns = #result.samples, results.median(result, "cpu_ns")
    for _, name in ipairs(SPREAD_OF) do
      local times = results.times(result.samples, name)
      row[name .. ".lowest"], row[name .. ".highest"] = statistics.range(times)
    end
  end
  return row
end

---@param format "json"|"csv"
---@param list gcsim.Result[]
---@param command_line string
function saved.write(format, list, command_line)
  if format == "csv" then
    return output.rows(format, csv_columns(list[1]), tables.map(list, csv_row))
  end
  for _, result in ipairs(list) do
    local row =
      tables.merge(result, { params = json.object(result.params), command = command_line })
    output.rows(format, JSON_ORDER, { row })
  end
end

return saved
