--- Where the user's code is: its lines on the call stack, as "FILE:LINE".
local bundled = require "gcsim.bundled"

local places = {}

local MOST_CALLERS = 12

local LIBRARY, VIEWER = "@" .. bundled.path(""), "@" .. bundled.path("viewer/")

---@param source string A chunk's name.
---@return boolean
function places.is_library(source)
  return source:sub(1, #LIBRARY) == LIBRARY
end

--- The innermost first. They end where the library called the scenario.
---@return string[]
function places.now()
  local found = {}
  for level = 2, math.huge do
    local frame = debug.getinfo(level --[[@as integer]], "Sl")
    if not frame or #found > MOST_CALLERS then
      break
    elseif frame.currentline > 0 and frame.source:sub(1, #VIEWER) ~= VIEWER then
      if places.is_library(frame.source) then
        break
      end
      local file = frame.source:match("^@(.*)") or frame.short_src
      table.insert(found, file .. ":" .. frame.currentline)
    end
  end
  return found
end

return places
