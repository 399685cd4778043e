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

local OF_THE_RESULT = {
  "base_heap",
  "heap_multiple",
  "taped",
  "untimed",
  "retries",
  "disturbed",
  "digest",
  "too_small",
  "error",
}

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
  local columns = tables.append(tables.append({ "scenario" }, options), params)
  tables.append(tables.append(columns, { "seed", "repeats", "cpu_ns" }), results.figure_names())
  for _, name in ipairs(SPREAD_OF) do
    tables.append(columns, { name .. ".lowest", name .. ".highest" })
  end
  return tables.append(columns, OF_THE_RESULT)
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
