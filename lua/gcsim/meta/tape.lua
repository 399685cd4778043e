---@meta _

---The calls that a program made.
---@class gcsim.Tape: userdata
local Tape = {}

---Makes those calls in a new VM, which gets no labels, names of roots or ids from a file.
---@param vm gcsim.VM
function Tape:replay(vm) end

---@return integer
function Tape:bytes() end

---Frees it. Twice is harmless.
function Tape:close() end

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
