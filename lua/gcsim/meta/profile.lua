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

---@class gcsim.TrialSettings
---@field setting string A Lua statement, which runs before the script.
---@field ballast_bytes? integer Held from the start, and left out of the peak.
---@field most_bytes? integer
---@field most_cpu_ns? integer
---@field most_ns? integer
---@field input? file* It is put back to where it stood. By default, none.
---@field copies_input? boolean The script reads standard input, and `input` gets a copy.
---@field output? file*
---@field errors? file*

---It has one of `status`, `signal` and `exceeded`.
---@class gcsim.TrialOutcome
---@field cpu_ns integer
---@field peak_bytes integer
---@field has_raised boolean Whether an error ended it.
---@field status? integer
---@field signal? string
---@field exceeded? "most_bytes"|"most_cpu_ns"|"most_ns"
---@field own_call? string The script's first change to the collector, and its line.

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

---Runs a script in a child process.
---@param words string[]
---@param settings gcsim.TrialSettings
---@return gcsim.TrialOutcome
function core.trial(words, settings) end

---The bytes that the process may use: the machine's, or fewer in a container.
---@return integer
function core.memory_limit() end
