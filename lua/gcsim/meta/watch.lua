---@meta _
-- Looking at a heap: `vm:dot`, and the internal functions under it and under the viewer.

---@class gcsim.VM
local VM = {}

---The heap as Graphviz source: all of it, or what lies within `depth` pointers of `obj`.
---@param obj? gcsim.Handle
---@param depth? integer By default 2.
---@return string
function VM:dot(obj, depth) end

---src/core/measure/event.h explains each type, phase and reason. Objects go by id, and nil is 0.
---@class gcsim.Event
---@field type string Such as "mark".
---@field id integer
---@field other integer
---@field reason? string Such as "slot".
---@field parent? integer
---@field slot? integer
---@field start? integer Of an event about memory: its first address,
---@field size? integer and its bytes.
---@field phase? string Of a "phase".
---@field inside? integer Of a "mark" for a count: the references from objects on trial.
---@field kind? string Of a "pause", as in its record.
---@field cause? string Likewise.

---@class gcsim.core
---@field methods gcsim.VM The table of methods that all VMs share.
local core = {}

---Logs the collector's steps from now on, and calls `f` before each pause.
---@param vm gcsim.VM
---@param f fun()
function core.watch(vm, f) end

---The steps since the last call.
---@param vm gcsim.VM
---@return gcsim.Event[] events
---@return boolean complete
function core.events(vm) end

---How many cells of 8 bytes it takes.
---@param vm gcsim.VM
---@param obj gcsim.Handle
---@return integer
function core.cells(vm, obj) end

---Where the objects lie if the collector has no spaces.
---@param vm gcsim.VM
---@return integer origin The address of cell 0.
---@return integer stop
function core.cell_range(vm) end

---@param vm gcsim.VM
---@param obj gcsim.Handle
---@return boolean is_old
---@return integer survivals Of a young one, if its collector counts them.
function core.age(vm, obj) end

---Whether a marker written in Lua is running, which may have overwritten any slot.
---@param vm gcsim.VM
---@return boolean
function core.is_marking(vm) end

---Every root that is not nil. `via` is a name, or a `peek` index.
---@param vm gcsim.VM
---@return { object: gcsim.Handle, via: string|integer }[]
function core.roots(vm) end

---Like `vm:get`, but unseen by the collector.
---@param vm gcsim.VM
---@param obj gcsim.Handle
---@param slot integer
---@return gcsim.Handle? target
---@return string? name The edge's, in a heap that was loaded or captured.
function core.slot(vm, obj, slot) end

---`vm:is_reachable` for each object, in one walk of the heap.
---@param vm gcsim.VM
---@param objects gcsim.Handle[]
---@return boolean[]
function core.reachable(vm, objects) end

---A C function that calls `f`, so that a tail call to it keeps the caller's frame.
---@generic F: function
---@param f F
---@return F
function core.relay(f) end
