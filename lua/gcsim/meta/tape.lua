---@meta _

---The calls that a program made.
---@class gcsim.Tape: userdata
local Tape = {}

---Makes those calls in a new VM, which gets no labels, names of roots or ids from a file.
---@param vm gcsim.VM
function Tape:replay(vm) end

---Starts the same on a thread of its own. Until that is over, `vm` acts as if it were closed.
---@param vm gcsim.VM One with no marker, collector or policy in Lua. Its listeners hear nothing.
---@return gcsim.Replay? replay Nil if the system gives no thread.
function Tape:start(vm) end

---@return integer
function Tape:bytes() end

---Frees it. Twice is harmless.
function Tape:close() end

---@class gcsim.Replay: userdata
local Replay = {}

---Waits for its end, and raises its error if it failed.
---@return integer cpu_ns
function Replay:finish() end

---Stops it, if it is not over.
function Replay:cancel() end

---@alias gcsim.TapeObstacle "weak"|"limit"|"memory"|"error"

---@class gcsim.TapeRecording: userdata
local Recording = {}

---@return gcsim.Tape? tape
---@return gcsim.TapeObstacle? obstacle Why there is none.
---@return string? method For "error", the one that raised it.
function Recording:finish() end

---@class gcsim.core
local core = {}

---Begins a recording. Each of `methods` takes `stand_in`, calls `vm`'s own method, and notes that.
---@param vm gcsim.VM A new one, with the default collector.
---@param stand_in table
---@param max_bytes integer
---@return gcsim.TapeRecording recording
---@return table<string, function> methods
function core.record_tape(vm, stand_in, max_bytes) end

---A userdata that has nothing but this metatable.
---@param metatable table
---@return userdata
function core.sealed(metatable) end

---Waits a moment for one of the replays to end.
---@param ... gcsim.Replay
---@return integer? place Of one that has.
function core.await_replay(...) end

---What the process may use.
---@return integer cores
---@return number bytes
function core.capacity() end
