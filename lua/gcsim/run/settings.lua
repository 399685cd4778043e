--- The table of integer settings that a public function takes last.
local failure = require "gcsim.failure"
local tables = require "gcsim.tables"

local settings = {}

--- Checks the settings that were given, and fills in the rest.
---@param given? table
---@param known table<string, [integer, integer, integer]> Each one's default, lowest and highest.
---@return table<string, integer>
function settings.complete(given, known)
  given = failure.optional_table(given, "settings")
  local complete = {}
  for _, name in ipairs(tables.keys(tables.merge(known, given))) do
    if not known[name] then
      local names = table.concat(tables.keys(known), ", ")
      failure.usage("unknown setting '%s': the settings are %s", name, names)
    end
    local default, lowest, highest = table.unpack(known[name])
    local value = given[name] == nil and default or given[name]
    complete[name] = math.type(value) and math.tointeger(value)
    if not complete[name] or value < lowest or value > highest then
      failure.usage("%s must be an integer from %d to %d, not %s", name, lowest, highest, value)
    end
  end
  return complete
end

return settings
