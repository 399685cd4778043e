--- Where the user's code is, on the stack of the running coroutine.
local getinfo, sub = debug.getinfo, string.sub

local places = {}

local LIBRARY = getinfo(1, "S").source:match("^(.*/)run/guard/")
local NEAR, DEEP = 20, 100 -- frames from the top

---@class gcsim.Place
---@field source string
---@field line integer

--- Nil if that frame is C's or gcsim's.
---@param level integer As the caller would give it to `debug.getinfo`.
---@param thread? thread Another coroutine.
---@return gcsim.Place?
function places.at(level, thread)
  local frame = thread and getinfo(thread, level, "Sl") or getinfo(level + 1, "Sl")
  if frame and frame.currentline > 0 and sub(frame.source, 1, #LIBRARY) ~= LIBRARY then
    return { source = frame.short_src, line = frame.currentline }
  end
end

---@return gcsim.Place?
function places.innermost()
  for level = 2, NEAR do
    local place = places.at(level)
    if place then
      return place
    end
  end
end

--- The recursive call, if the stack is deep. The top frames are anywhere in the loop's body, so it
--- is the first line among those well below them.
---@return gcsim.Place?
function places.recursion()
  local first
  for level = NEAR, getinfo(DEEP, "") and 2 * NEAR or 0 do
    local place = places.at(level)
    if place and (not first or place.line < first.line) then
      first = place
    end
  end
  return first
end

--- The start of a message about that place.
---@param place? gcsim.Place
---@return string
function places.prefix(place)
  return place and ("%s:%d: "):format(place.source, place.line) or ""
end

return places
