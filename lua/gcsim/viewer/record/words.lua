--- Reads what a pane draws of a collector written in Lua, besides its events.
local core = require "gcsim.core"
local timelines = require "gcsim.viewer.timeline"
local narration = require "gcsim.viewer.narrate.words"

local words = {}

local TEMPORARY_ROOT = "a temporary root" -- as core.root_words has it

--- Shows what a collector has written while it was set up, before anything was logged.
---@param vm gcsim.VM
---@param timeline gcsim.Timeline
function words.read(vm, timeline)
  for address, value in ipairs((core.words(vm, 1, core.mirror(vm).size))) do
    narration.set(timeline, address, value)
  end
end

--- Says which root each of a collector's root words stands for.
---@param vm gcsim.VM
---@param timeline gcsim.Timeline
function words.name_roots(vm, timeline)
  local names = {}
  for _, root in ipairs(core.root_words(vm)) do
    names[root.address] = math.type(root.via) and "on the VM’s stack"
      or root.via == TEMPORARY_ROOT and root.via
      or timelines.root_phrase(root.via)
  end
  for address = -1, -core.mirror(vm).roots, -1 do
    timeline:set("root_word", address, names[address])
  end
end

return words
