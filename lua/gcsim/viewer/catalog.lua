--- What the core says of a collector or of another choice. Nil for one that is written in Lua.
local core = require "gcsim.core"

local catalog = core.catalog()

---@param kind "collectors"|"strategies"|"barriers"|"allocators"
---@param name any
---@return any
return function(kind, name)
  for _, entry in ipairs(catalog[kind]) do
    if entry.name == name then
      return entry
    end
  end
end
