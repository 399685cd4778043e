--- The regions of memory in which a VM's objects lie, as its spaces describe them. They may grow,
--- or come and go, so a map keeps all that it has seen of each.
local core = require "gcsim.core"
local tables = require "gcsim.tables"
local timelines = require "gcsim.viewer.timeline"

local regions = {}

---@class gcsim.Region
---@field name string
---@field from integer
---@field to integer
---@field base integer The address that a reader calls 0.
---@field whole? boolean Whether to draw all of it, or only as much as is used.
---@field is_reserve? boolean It is empty for now, and kept to copy into.
---@field block_size? integer
---@field line_size? integer

---@class gcsim.MemoryMap
---@field kind "cells"|"space"|"words" Where there are no spaces, addresses are those of cells.
---@field regions gcsim.Region[] In order of address.
---@field size? integer The words of a collector written in Lua, which has no regions.
local Map = {}
Map.__index = Map

--- Without `heap_size` the regions lie very far apart, so each has its own addresses from 0.
---@param vm gcsim.VM
---@return gcsim.Region[]
local function present_regions(vm)
  local space = core.space(vm)
  if not space then
    local origin, stop = core.cell_range(vm)
    local first = origin + timelines.WORD_BYTES -- cell 0 holds nothing
    return { { name = "memory", from = first, to = stop, base = origin } }
  end
  return tables.map(space.regions, function(region)
    local whole = region.from < (space.size or 0)
    return tables.merge(region, { whole = whole, base = space.size and 0 or region.from })
  end)
end

---@param vm gcsim.VM
function Map:update(vm)
  local known = {}
  for _, region in ipairs(self.regions) do
    known[region.from] = region
  end
  for _, region in ipairs(self.kind ~= "words" and present_regions(vm) or {}) do
    region.to = math.max(region.to, (known[region.from] or region).to)
    known[region.from] = region
  end
  self.regions = tables.map(timelines.keys(known), function(from)
    return known[from]
  end)
  for index, region in ipairs(self.kind == "cells" and self.regions[2] and self.regions or {}) do
    region.name = "space " .. index
  end
end

---@param address integer
---@return gcsim.Region
---@return integer index
function Map:region_at(address)
  local index = #self.regions
  while index > 1 and self.regions[index].from > address do
    index = index - 1
  end
  return self.regions[index], index
end

--- Blocks and lines have numbers from the start of their region.
---@param address integer
---@return integer? block Nil if the region has none.
function Map:block_at(address)
  local region = self:region_at(address)
  return region.block_size and (address - region.from) // region.block_size
end

--- The lines that so many bytes from an address lie in: none, if their region has none.
---@param address integer
---@param size integer
---@return integer[]
function Map:lines(address, size)
  local region, covered = self:region_at(address), {}
  local offset, line_size = address - region.from, region.line_size
  if line_size then
    for line = offset // line_size, (offset + size - 1) // line_size do
      table.insert(covered, line)
    end
  end
  return covered
end

--- Whether it has several regions, or blocks.
---@return boolean
function Map:is_divided()
  return self.regions[2] ~= nil or self.regions[1].block_size ~= nil
end

--- What a sentence calls the part of memory that has this address.
---@param address integer
---@return string
function Map:part_at(address)
  local block = self:block_at(address)
  return block and "block " .. block or self:region_at(address).name
end

--- Likewise, the address itself.
---@param address integer
---@return string
function Map:place(address)
  local region = self:region_at(address)
  local form = region.base ~= 0 and "address %d of %s"
    or self:is_divided() and "address %d, in %s"
    or "address %d"
  return form:format(address - region.base, self:part_at(address))
end

--- Rising numbers as a phrase, such as "lines 0 to 2 and 5".
---@param noun string
---@param numbers integer[]
---@return string
function regions.numbered(noun, numbers)
  local parts, at = {}, 1
  while numbers[at] do
    local last = at
    while numbers[last + 1] == numbers[last] + 1 do
      last = last + 1
    end
    last = last > at + 1 and last or at
    table.insert(parts, last > at and numbers[at] .. " to " .. numbers[last] or numbers[at])
    at = last + 1
  end
  local list = table.concat(parts, ", "):gsub(", ([^,]*)$", " and %1")
  return noun .. (numbers[2] and "s " or " ") .. list
end

---@param vm gcsim.VM
---@param is_in_lua? boolean Whether its collector is written in Lua.
---@return gcsim.MemoryMap
function regions.map(vm, is_in_lua)
  local kind = is_in_lua and "words" or core.space(vm) and "space" or "cells"
  local size = is_in_lua and core.mirror(vm).size or nil
  local map = setmetatable({ kind = kind, regions = {}, size = size }, Map)
  map:update(vm)
  return map
end

return regions
