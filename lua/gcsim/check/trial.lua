--- Runs one program in a new VM, beside the model, as far as its first fault.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local guards = require "gcsim.check.guard"
local judge = require "gcsim.check.judge"
local marker = require "gcsim.check.guard.marker"
local models = require "gcsim.check.model"
local operations = require "gcsim.check.operation"
local tables = require "gcsim.tables"

local trials = {}

local MESSAGE_END = 500 -- the bytes that are kept of each end of a long message
local OWN_POSITION = "^[^:]*gcsim/%l+/%l+%.lua:%d+: "
local RESCANNING = 8 -- reads of each slot in a collection

---@alias gcsim.FaultKind
---| "lost" # A reachable object was left unmarked.
---| "garbage" # Garbage was marked.
---| "unrestored" # A slot was changed and not restored.
---| "overflow" # Lua's stack overflowed.
---| "endless" # The marker looped, or filled the memory.
---| "mismatch" # The VM differs from the model.
---| "load" # The file gave no marker.
---| "error" # Any other error.

---@class gcsim.Fault
---@field kind gcsim.FaultKind
---@field message string
---@field program gcsim.Program The operations that ran. The fault came with the last.
---@field claim? string For a mismatch: Lua that should have been true.
---@field stopped? boolean Whether the guard had to end the marker.

local KINDS = {
  { "unmarked, but it is reachable", "lost" },
  { "marked garbage", "garbage" },
  { "was not restored", "unrestored" },
}

--- An error value may have a `__tostring` that is as wrong as the rest.
---@param problem any
---@param guard? gcsim.Guard
---@return string
local function message_of(problem, guard)
  local ok, message = true, problem
  if guard and type(problem) ~= "string" then
    ok, message = pcall(guard.call, guard, "its error", guard.limits, failure.message, problem)
  end
  message = failure.message(ok and message or {})
  if #message > 2 * MESSAGE_END then
    message = message:sub(1, MESSAGE_END) .. " ... " .. message:sub(-MESSAGE_END)
  end
  return (message:gsub(OWN_POSITION, ""))
end

---@param problem any
---@param guard? gcsim.Guard
---@param loading boolean
---@return table fault All but its program.
local function diagnose(problem, guard, loading)
  local stop = guard and guard.stop
  local message = message_of(problem, guard)
  if loading then
    return { kind = "load", message = message }
  elseif stop then
    local kind = stop.reason == "exit" and "error" or "endless"
    return { kind = kind, message = message, stopped = true }
  elseif message:find("stack overflow", 1, true) then
    -- Its line is left out: the guard's hook shares the stack, so that varies from run to run.
    return { kind = "overflow", message = "stack overflow" }
  end
  for _, entry in ipairs(KINDS) do
    if message:find(entry[1], 1, true) then
      return { kind = entry[2], message = message }
    end
  end
  return { kind = "error", message = message }
end

--- Whether `max_heap` is too small for what the program holds, which is no fault.
---@param model gcsim.Model
---@param options table
---@return boolean
local function outgrows_heap(model, options)
  local size = 0
  for _, object in ipairs(model.objects) do
    size = size + (options.unit == "bytes" and object.bytes or 1)
  end
  return size > (options.max_heap or math.huge)
end

--- The core checks a Lua marker's result itself, so only a built-in one is compared with the model.
---@param vm gcsim.VM
---@param model gcsim.Model
---@param program gcsim.Program
---@param performed gcsim.Operation[] Gets each operation before it runs.
---@return gcsim.Mismatch?
local function play(vm, model, program, performed)
  local named, is_built_in = {}, type(core.options(vm).strategy) == "string"
  for _, wanted in ipairs(program.operations) do
    local operation = model:admit(wanted)
    if operation and program.options.max_heap and outgrows_heap(model, program.options) then
      return nil
    elseif operation then
      performed[#performed + 1] = operation
      operations.perform(operation, vm, named)
      local mismatch = is_built_in
        and operations.pauses(operation)
        and judge.compare(vm, model, operations.collects_fully(operation))
      if mismatch then
        return mismatch
      end
    end
  end
end

---@param program gcsim.Program
---@param loader? gcsim.Loader A built-in strategy has none.
---@param hasty? boolean Whether to stop a marker much sooner.
---@return gcsim.Fault? fault
---@return boolean? rescans Whether the marker read the slots many times over.
function trials.run(program, loader, hasty)
  local guard <close> = loader and guards.new(true)
  local model, performed, loading, rescans = models.new(), {}, true, false
  local ok, outcome = pcall(function()
    local options = tables.merge(program.options)
    if guard then
      math.randomseed(1) -- as `gcsim run` does, before loading and again before running
      options.strategy = marker.guarded(guard, loader --[[@as function]], function()
        return model.allocated + model.slots
      end, hasty)
      math.randomseed(1)
    end
    loading = false
    local vm <close> = core.new(options)
    local mismatch = play(vm, model, program, performed)
    rescans = vm:stats().edges > RESCANNING * model.slots * vm:stats().pauses
    return mismatch and tables.merge(mismatch, { kind = "mismatch" })
  end)
  local fault = ok and outcome or not ok and diagnose(outcome, guard, loading) or nil
  if fault then
    fault.program = tables.merge(program, { operations = performed })
  end
  return fault, rescans
end

return trials
