---@meta _

---A drawn part of a space.
---@class gcsim.SpaceRegion
---@field name string
---@field from integer
---@field to integer
---@field is_reserve boolean
---@field block_size? integer
---@field line_size? integer

---The address space at its worst. Each list has the bytes of that use in each bin, and the rest of
---a region is holes. A map that 0.2.0 saved is of the fullest moment, and lacks the first three.
---@class gcsim.SpaceMap
---@field moment? "collection"|"allocation"|"end"|"out-of-memory"
---@field free_bytes? integer
---@field regions? gcsim.SpaceRegion[]
---@field start_ns integer
---@field size integer
---@field bin_bytes integer
---@field largest_hole integer
---@field live integer[]
---@field garbage integer[]
---@field padding integer[]
---@field reserve integer[] The half that a copying collector keeps free.

---@class gcsim.Space
---@field size? integer The bytes that the allocator can use. These three need a `heap_size`.
---@field free_bytes? integer
---@field largest_hole? integer The largest block that would fit now.
---@field wanted? integer The block that has just found no room.
---@field regions gcsim.SpaceRegion[]

---@class gcsim.core
local core = {}

---From now on, keeps a map of the address space at its worst, outside the timings.
---@param vm gcsim.VM
function core.keep_space_map(vm) end

---@param vm gcsim.VM
---@param is_out_of_memory? boolean Then the map is of the space as it is now.
---@return gcsim.SpaceMap? map Nil without `heap_size`, or if none is kept.
function core.space_map(vm, is_out_of_memory) end

---@param vm gcsim.VM
---@return gcsim.Space? space Nil if the collector has no spaces.
function core.space(vm) end

---@param vm gcsim.VM
---@param obj gcsim.Handle
---@return integer address
---@return integer size Of its block, or 0 without spaces.
function core.block(vm, obj) end

---From now on, finds out when each object becomes unreachable. It needs a new VM with mark-sweep.
---@param vm gcsim.VM
---@param checks_uses? boolean Whether to refuse a trace that uses an unreachable object.
function core.measure_lifetimes(vm, checks_uses) end

---@class gcsim.Lifetimes
---@field allocated { objects: integer, bytes: integer }
---@field died { objects: integer, bytes: integer }[] Entry k + 1: with a lifetime just below 2^k.
---@field live_peak integer The most bytes that were ever reachable at once.
---@field size integer The same, of their blocks.
---@field copying_size integer No heap with two halves is smaller.
---@field classes_size integer Nor one with size classes.

---As of the latest pause.
---@param vm gcsim.VM
---@return gcsim.Lifetimes
function core.lifetimes(vm) end
