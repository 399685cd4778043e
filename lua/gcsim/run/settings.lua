--- The table of settings that a public function takes last.
local failure = require "gcsim.failure"
local tables = require "gcsim.tables"

local settings = {}

--- An integer's default, lowest and highest; some words, the default first; a boolean, which
--- has no default; or any value, which the caller checks.
---@alias gcsim.SettingKind [integer, integer, integer]|string[]|"boolean"|"any"

---@param name string
---@param value any
---@param kind gcsim.SettingKind
---@return any
local function check(name, value, kind)
  if type(kind) == "string" then
    if kind == "boolean" and value ~= nil and type(value) ~= "boolean" then
      failure.usage("%s must be true or false, not %s", name, value)
    end
    return value
  elseif type(kind[1]) == "string" then
    if value ~= nil and not tables.contains(kind, value) then
      failure.usage("%s must be one of %s, not %s", name, table.concat(kind, ", "), value)
    end
    return value or kind[1]
  end
  local default, lowest, highest = table.unpack(kind)
  value = value == nil and default or value
  local integer = math.type(value) and math.tointeger(value)
  if not integer or value < lowest or value > highest then
    local given = type(value) == "string" and ("the string '%s'"):format(value) or value
    failure.usage("%s must be an integer from %d to %d, not %s", name, lowest, highest, given)
  end
  return integer
end

--- Checks the settings that were given, and fills in the rest.
---@param given? table
---@param known table<string, gcsim.SettingKind>
---@return table<string, any>
function settings.complete(given, known)
  given = failure.optional_table(given, "settings")
  local complete = {}
  for _, name in ipairs(tables.keys(tables.merge(known, given))) do
    if not known[name] then
      local names = table.concat(tables.keys(known), ", ")
      failure.usage("unknown setting '%s': the settings are %s", name, names)
    end
    complete[name] = check(name, given[name], known[name])
  end
  return complete
end

return settings
