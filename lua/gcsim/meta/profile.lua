---@meta _

---@class gcsim.CountedFunction
---@field source string
---@field line integer Where it is defined; 0 for a main chunk.
---@field name string The one that it was first called by, or "".

---There can be very many stacks and tallies, so each of their fields is one list. All four kinds
---refer to each other by position.
---@class gcsim.CountedStacks
---@field functions gcsim.CountedFunction[]
---@field lines { func: integer, line: integer }[]
---@field line integer[] The line on top of each stack.
---@field callers integer[] The stack below that, which comes earlier; or 0.
---@field tallies table<"stack"|"type"|"objects"|"bytes"|"live_objects"|"live_bytes", any[]>

---What the profiler counted. It has the plain figures of a profile too.
---@class gcsim.Counted: gcsim.Profile
---@field lines gcsim.LineTotal[] In the order of their first allocation.
---@field stacks? gcsim.CountedStacks
---@field dead_bytes integer[] At n, the bytes that lived less than 2^(n-1), and at least half that.
---@field surviving_bytes integer
---@field rise_bytes integer How much higher the live heap is late in the run; 0 if that is little.
---@field smallest_leak_bytes integer
---@field has_other_threads boolean
---@field is_waiting boolean The time of `after_ns` has not been reached.
---@field lacked_memory boolean Then it ends early.
---@field is_forked boolean

---@class gcsim.CoreProfilerSettings: gcsim.ProfilerSettings
---@field trace? file*
---@field snapshot? any Whether to keep one.
---@field only_counts? true It forces no collection.
---@field after_ns? integer
---@field every_ns? integer

---It is started once, by `start`, `call` or `run`.
---@class gcsim.CoreProfiler
local Profiler = {}

function Profiler:start() end

---Collects, for a report.
function Profiler:collect() end

function Profiler:stop() end

---Starts, calls `f`, collects and stops.
---@param f function
---@param warm_up fun(spare_calls: integer) It is called just before, and is not counted.
function Profiler:call(f, warm_up) end

---The same for a script, in a new Lua state.
---@param words string[] The interpreter, the script and its arguments.
---@param prints_to_stderr boolean
---@param on_period? fun() It is called after each `every_ns`, and a collection.
---@return integer? status Nil if the script did not start.
---@return string? error
function Profiler:run(words, prints_to_stderr, on_period) end

---@param with_stacks boolean
---@return gcsim.Counted
function Profiler:findings(with_stacks) end

function Profiler:close() end

---@class gcsim.core
local core = {}

---@param settings gcsim.CoreProfilerSettings
---@return gcsim.CoreProfiler
function core.profiler(settings) end

---Calls `f` in the C locale. A profiler that is running does not count what it allocates.
---@param f function
---@param ... any
---@return any ...
function core.unprofiled(f, ...) end

---Moves the heap with the leak, or else the one near the peak, into the VM.
---@param vm gcsim.VM
---@param profiler gcsim.CoreProfiler
---@return integer? live_bytes Nil if there is none, or none that is new.
function core.import_snapshot(vm, profiler) end
