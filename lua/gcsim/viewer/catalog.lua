--- What the core says of a collector, a strategy or a barrier. Nil for one that is written in Lua.
local core = require "gcsim.core"

local catalog = core.catalog()

---@param kind "collectors"|"strategies"|"barriers"
---@param name any
---@return any
return function(kind, name)
  for _, entry in ipairs(catalog[kind]) do
    if entry.name == name then
      return entry
    end
  end
end
