---@meta gcsim.core
-- The C module under `gcsim`. It is internal.

---@class gcsim.OptionEntry
---@field name string
---@field kind "NAME"|"SIZE"|"BYTES"|"N"|"BOOL" A SIZE counts in the VM's `unit`.
---@field help string Without a full stop.
---@field choices? string[]

---@class gcsim.ErrorDetails
---@field kind string One of those in the core's base/error.h.
---@field id? integer The object that it is about.
---@field bytes? integer What the allocation wanted, when the heap is out of memory.
---@field message string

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

---The options of `new`.
---@return gcsim.OptionEntry[]
function core.option_list() end

---What an error is about, if it is the latest that the core has raised with a kind.
---@param problem any An error value.
---@return gcsim.ErrorDetails?
function core.error_details(problem) end

---Those of the latest such error, whether or not it was caught.
---@return gcsim.ErrorDetails?
function core.latest_error() end

---Every option with its present value, defaults included.
---@param vm gcsim.VM
---@return gcsim.Options
function core.options(vm) end

---Calls `f` after a pause, at most ten times a second, apart from `on_collect`.
---@param vm gcsim.VM
---@param f? fun(record: gcsim.Record)
function core.monitor(vm, f) end

---Makes an allocation fail once collections for a full heap have marked over `factor` times the
---objects allocated.
---@param vm gcsim.VM
---@param factor integer
function core.fail_when_thrashing(vm, factor) end

---When the VM's figures began, from its creation: 0, or the time of the last `reset_stats`.
---@param vm gcsim.VM
---@return integer
function core.started_ns(vm) end

return core
