--- Turns the error that ended a program into a fault.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local places = require "gcsim.places"
local tables = require "gcsim.tables"

local diagnosis = {}

local MESSAGE_END = 500 -- the bytes that are kept of each end of a long message

---@alias gcsim.FaultKind
---| "lost" # A reachable object was left unmarked, or freed.
---| "garbage" # Garbage was marked, or left after a full collection.
---| "unrestored" # A marker changed a slot and did not restore it.
---| "stale" # A collector left a pointer to where an object was.
---| "corrupt" # It changed a root, or a word of a reachable object.
---| "overlap" # It put an object onto another.
---| "bounds" # It went outside the heap.
---| "address" # It took for an object what is none.
---| "protocol" # It broke the rules of `mem`.
---| "full" # It ran out of memory in a heap that is nearly empty.
---| "overflow" # Lua's stack overflowed.
---| "endless" # The code looped, or filled the memory.
---| "slow" # It ends, but not in time.
---| "time" # Its work grows faster than the heap.
---| "space" # Its memory grows with the heap.
---| "kind" # It is right, but not the kind of collector that was demanded.
---| "mismatch" # The VM differs from the model.
---| "load" # The file gave no marker or collector.
---| "error" # Any other error.

---@class gcsim.Fault
---@field kind gcsim.FaultKind
---@field message string
---@field program? gcsim.Program The operations that ran. The fault came with the last.
---@field claim? string For a fault that the VM does not raise: Lua that should have been true.
---@field stopped? boolean Whether the guard had to end the code.

-- stylua: ignore
local OF_THE_CORE = { "lost", "garbage", "unrestored", "load",
  "stale", "corrupt", "overlap", "bounds", "address", "protocol" }
local OF_THE_WATCHDOG = { loop = "endless", memory = "endless", exit = "error", veto = "slow" }

---@param problem any
---@param place? gcsim.Place Where the user's code raised it.
---@return string
local function message_of(problem, place)
  local message = failure.message(problem)
  if #message > 2 * MESSAGE_END then
    message = message:sub(1, MESSAGE_END) .. " ... " .. message:sub(-MESSAGE_END)
  end
  return places.relocate(message, place)
end

---@param problem any
---@param guard? gcsim.Guard
---@param loading boolean Whether the user's file had yet to return.
---@return gcsim.Fault
function diagnosis.of(problem, guard, loading)
  local details = type(problem) == "string" and core.error_details(problem) or {}
  local stop, place = guard and guard.watchdog.stop, guard and guard.raised_at
  local message = message_of(problem, place)
  if stop and not (loading and stop.reason ~= "veto") then
    return { kind = OF_THE_WATCHDOG[stop.reason], message = message, stopped = true }
  elseif not stop and not details.kind and not message:find("^[^\n]-:%d+: ") then
    message = places.prefix(place) .. message
  end
  if loading then
    return { kind = "load", message = message }
  elseif tables.contains(OF_THE_CORE, details.kind) then
    return { kind = details.kind, message = message }
  elseif not details.kind and message:find("stack overflow", 1, true) then
    -- Only Lua's words show it. Their line varies, as the watchdog's hook shares the stack.
    local recursion = guard and guard.watchdog.recursion
    return { kind = "overflow", message = places.prefix(recursion) .. "stack overflow" }
  end
  return { kind = "error", message = message }
end

return diagnosis
