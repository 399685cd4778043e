--- Results as JSON and CSV, for programs to read.
local configurations = require "gcsim.run.configuration"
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

--- The columns do not depend on which runs succeeded, so that files can be joined.
---@param first gcsim.Result
---@return string[]
local function csv_columns(first)
  local columns = tables.keys(first.options, configurations.ORDER)
  table.insert(columns, 1, "scenario")
  for _, name in ipairs(tables.keys(first.params)) do
    table.insert(columns, "param." .. tostring(name))
  end
  table.insert(columns, "seed")
  table.insert(columns, "repeats")
  local vm <close> = core.new {}
  for _, name in ipairs(tables.keys(vm:stats())) do
    table.insert(columns, name)
  end
  for _, name in ipairs(SPREAD_OF) do
    table.insert(columns, name .. ".lowest")
    table.insert(columns, name .. ".highest")
  end
  table.insert(columns, "error")
  return columns
end

---@param result gcsim.Result
---@return table
local function csv_row(result)
  local row = tables.merge(result, result.options, result.stats or {})
  for name, value in pairs(result.params) do
    row["param." .. tostring(name)] = value
  end
  if result.samples then
    row.repeats = #result.samples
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
