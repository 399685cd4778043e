---@meta _

---@class gcsim.TrialSettings
---@field setting? string A Lua statement, which runs before the script.
---@field own_place? string With this "FILE:LINE", it runs in place of the script's own setting there.
---@field replaces_stop? boolean Whether to stop the collector counts as such a setting.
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
---@field process_peak_bytes integer
---@field allocated_bytes integer
---@field has_raised boolean Whether an error ended it.
---@field status? integer
---@field signal? string
---@field exceeded? "most_bytes"|"most_cpu_ns"|"most_ns"
---@field own_calls string With no `setting`, how the script set the collector: CALL, a tab, its place.
---@field is_stopped boolean Whether the script left the collector stopped.

---@class gcsim.core
local core = {}

---Runs a script in a child process.
---@param words string[]
---@param settings gcsim.TrialSettings
---@return gcsim.TrialOutcome
function core.trial(words, settings) end

---The bytes that the process may use: the machine's, or fewer in a container.
---@return integer
function core.memory_limit() end
