--- The flag --format, and rows in the two formats that programs read.
local console = require "gcsim.cli.console"
local csv = require "gcsim.format.csv"
local json = require "gcsim.format.json"
local tables = require "gcsim.tables"

local output = {}

---@param command table An argparse command.
function output.add_format(command)
  command
    :option("--format", "table for people, json (an object a line) or csv.", "table")
    :choices { "table", "json", "csv" }
    :argname("NAME")
end

--- Writes rows to standard output.
---@param format "json"|"csv"
---@param keys string[] The columns, in order. JSON has these first, then the row's other keys.
---@param rows table<string, any>[]
function output.rows(format, keys, rows)
  if format == "json" then
    console.write_data(table.concat(tables.map(rows, function(row)
      return json.encode(row, keys) .. "\n"
    end)))
  else
    console.write_data(csv.encode(keys, rows))
  end
end

return output
