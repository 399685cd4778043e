---@meta gcsim.core
-- The C module under `gcsim`. It is internal.

---@class gcsim.core
local core = {}

---Makes a VM.
---@param options? gcsim.Options
---@return gcsim.VM
function core.new(options) end

---The names of the mark strategies.
---@return string[]
function core.strategies() end

---The names of the collectors.
---@return string[]
function core.collectors() end

---The smallest share of any window that is outside the pauses.
---@param pauses [number, number][] The start and the stop of each pause.
---@param total number The length of the run.
---@param window number
---@return number
function core.mmu(pauses, total, window) end

---Every name that an option or `build` takes.
---@return gcsim.Catalog
function core.catalog() end

---Every option with its present value, defaults included.
---@param vm gcsim.VM
---@return gcsim.Options
function core.options(vm) end

---Calls `f` after a pause, at most ten times a second, apart from `on_collect`.
---@param vm gcsim.VM
---@param f? fun(record: gcsim.Record)
function core.monitor(vm, f) end

---When the VM's figures began, from its creation: 0, or the time of the last `reset_stats`.
---@param vm gcsim.VM
---@return integer
function core.started_ns(vm) end

return core
