--- What a pane draws as memory: the heap's cells, the address space of `heap_size`, or the words of
--- a collector written in Lua.
local core = require "gcsim.core"
local tables = require "gcsim.tables"
local timelines = require "gcsim.viewer.timeline"
local words = require "gcsim.viewer.narrate.words"

local memory = {}

local TEMPORARY_ROOT = "a temporary root" -- as core.root_words has it
local SPACE_BYTES = 1 << 32 -- from one space of cells to the next

--- It holds the addresses `from` up to `to`. One that is not `whole` is drawn as far as it is used.
--- A reader counts its addresses from `base`.
---@alias gcsim.Region { name: string, from: integer, to: integer, base?: integer, whole?: boolean }

---@class gcsim.MemoryMap
---@field kind "cells"|"space"|"words"
---@field regions? gcsim.Region[]
---@field size? integer In words.

---@param traits gcsim.CollectorEntry
---@return gcsim.MemoryMap
local function map_cells(traits)
  local regions = {}
  for space = 1, traits.spaces do
    regions[space] = {
      name = traits.spaces > 1 and "space " .. space or "memory",
      base = (space - 1) * SPACE_BYTES,
      from = (space - 1) * SPACE_BYTES + timelines.WORD_BYTES, -- cell 0 holds nothing
      to = space * SPACE_BYTES,
    }
  end
  return { kind = "cells", regions = regions }
end

---@param vm gcsim.VM
---@param traits? gcsim.CollectorEntry Nil for a collector written in Lua.
---@return gcsim.MemoryMap
function memory.map(vm, traits)
  local space = core.space(vm)
  if not traits then
    return { kind = "words", size = core.mirror(vm).size }
  elseif not space then
    return map_cells(traits)
  end
  local regions = tables.map(space.regions, function(region)
    return tables.merge(region, { whole = region.from < (space.size or 0) })
  end)
  return { kind = "space", regions = regions }
end

--- Shows what a collector has written while it was set up, before anything was logged.
---@param vm gcsim.VM
---@param timeline gcsim.Timeline
function memory.read_words(vm, timeline)
  for address, value in ipairs((core.words(vm, 1, core.mirror(vm).size))) do
    words.set(timeline, address, value)
  end
end

--- Says which root each of a collector's root words stands for.
---@param vm gcsim.VM
---@param timeline gcsim.Timeline
function memory.name_root_words(vm, timeline)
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

--- The core logs moves between cells, and gives out the addresses of `heap_size` after the pause.
---@param events gcsim.Event[]
---@param snapshot gcsim.Snapshot
function memory.use_addresses(events, snapshot)
  local addresses = {}
  for _, seen in ipairs(snapshot.objects) do
    addresses[seen.id] = seen.address
  end
  for _, event in ipairs(events) do
    if event.type == "move" or event.type == "copy" then
      event.other = addresses[event.id]
    end
  end
end

return memory
