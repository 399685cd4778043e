--- What a user's function keeps in tables from one call to the next, such as a stack that its file
--- made as it loaded. A measure of what Lua allocates during a call would miss that.
local places = require "gcsim.places"

local ENTRY_BYTES = 16

--- A lower bound, from the entries of the tables that its upvalues lead to. Modules that are
--- installed do not count.
---@param code function
---@param owns_globals boolean Whether its globals are its own, as those of a file are.
---@return integer bytes
return function(code, owns_globals)
  local seen, pending, entries = {}, {}, 0
  local function reach(value)
    if (type(value) == "table" or type(value) == "function") and not seen[value] then
      seen[value], pending[#pending + 1] = true, value
    end
  end
  for _, module in pairs(package.loaded) do
    seen[module] = true
  end
  reach(code)
  while pending[1] do
    local holder = table.remove(pending)
    if type(holder) == "table" then
      reach(getmetatable(holder))
      for key, value in next, holder do
        entries = entries + 1
        reach(key)
        reach(value)
      end
    elseif not places.is_library(debug.getinfo(holder, "S").source) then
      for index = 1, debug.getinfo(holder, "u").nups do
        local name, value = debug.getupvalue(holder, index)
        reach((owns_globals or name ~= "_ENV") and value)
      end
    end
  end
  return ENTRY_BYTES * entries
end
