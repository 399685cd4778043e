--- Where the user's code is: its lines on the call stack of the running coroutine.
local bundled = require "gcsim.bundled"

local places = {}

local LIBRARY = "@" .. bundled.path("")

---@class gcsim.Place
---@field file string The whole path.
---@field source string The file as Lua's own messages name it.
---@field line integer

--- Whether a chunk is gcsim's own.
---@param name string The `source` of `debug.getinfo`.
---@param part? string The start of a path below the library, to ask for that part alone.
---@return boolean
function places.is_library(name, part)
  local start = LIBRARY .. (part or "")
  return name:sub(1, #start) == start
end

--- The user's lines, the innermost first. They end where the library called the user's code.
---@param between string The part of the library that may lie among them, such as "viewer/".
---@param most integer
---@param skipped? integer Frames to pass over first.
---@return gcsim.Place[]
function places.find(between, most, skipped)
  local found = {}
  for level = 2 + (skipped or 0), math.maxinteger do
    local frame = #found < most and debug.getinfo(level, "Sl")
    if not frame then
      break
    elseif not places.is_library(frame.source) and frame.currentline > 0 then
      local file = frame.source:match("^@(.*)") or frame.short_src
      found[#found + 1] = { file = file, source = frame.short_src, line = frame.currentline }
    elseif places.is_library(frame.source) and not places.is_library(frame.source, between) then
      break
    end
  end
  return found
end

--- The start of a message about that place.
---@param place? gcsim.Place
---@return string
function places.prefix(place)
  return place and ("%s:%d: "):format(place.source, place.line) or ""
end

--- An error points at the nearest Lua line. If that is gcsim's own, it tells the user nothing, so
--- this puts another place there, or none.
---@param message string
---@param place? gcsim.Place
---@return string
function places.relocate(message, place)
  local source, text = message:match("^([^\n]-):%d+: (.*)")
  local below = source and source:match("^.*gcsim/(.*)")
  -- Lua shortens a long path, so let it shorten the library's in the same way.
  local own = below and debug.getinfo(assert(load("", LIBRARY .. below)), "S").short_src
  return own and own == source and places.prefix(place) .. text or message
end

return places
