---@meta _

---@class gcsim.CountedSite: gcsim.Site
---@field place? integer Equal for the sites of one line.
---@field history? integer[] Its live bytes along the timeline, if it ever held a kilobyte.

---What the profiler counted.
---@class gcsim.Counted: gcsim.Profile
---@field sites gcsim.CountedSite[] In the order of their first allocation.
---@field dead_bytes integer[] At n, the bytes that lived less than 2^(n-1), and at least half that.
---@field surviving_bytes integer
---@field trace_error? string

---@class gcsim.core
local core = {}

---@param vm? gcsim.VM It gets the heap near its peak.
---@param f function
---@param settings { frames: integer, step: integer?, trace: file*? }
---@return gcsim.Counted
function core.profile_call(vm, f, settings) end

---Runs a script in a new Lua state.
---@param vm? gcsim.VM
---@param words string[] The interpreter, the script and its arguments.
---@param settings { frames: integer, step: integer?, trace: file*?, prints_to_stderr: boolean? }
---@return integer status
---@return gcsim.Counted? counted Nil if the script did not start.
function core.profile_script(vm, words, settings) end
