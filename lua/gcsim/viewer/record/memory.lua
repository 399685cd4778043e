--- The ranges of addresses that a pane draws.
local memory = {}

local CELL_BYTES = 8
local SPACE_BYTES = 1 << 32 -- from one space of cells to the next

--- A region holds the addresses `from` up to `to`. It is drawn up to `end`, or as far as used.
---@alias gcsim.Region { name: string, from: integer, to?: integer, end?: integer }
---@alias gcsim.MemoryMap { regions: gcsim.Region[], showsHoles?: boolean }

---@param traits gcsim.CollectorEntry
---@return gcsim.MemoryMap
function memory.map(traits)
  local regions = {}
  for space = 1, traits.spaces do
    regions[space] = {
      name = traits.spaces > 1 and "space " .. space or "memory",
      from = (space - 1) * SPACE_BYTES + CELL_BYTES, -- cell 0 holds nothing
      to = space * SPACE_BYTES,
    }
  end
  return { regions = regions }
end

return memory
