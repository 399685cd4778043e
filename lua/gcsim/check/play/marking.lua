--- Plays a program with a marker that is written in Lua, or with a built-in configuration.
local core = require "gcsim.core"
local judge = require "gcsim.check.judge"
local marker = require "gcsim.run.guard.marker"
local models = require "gcsim.check.model"
local operations = require "gcsim.check.programs.operation"
local tables = require "gcsim.tables"

--- Whether the heap is too small for what the program holds, which is no fault.
---@param model gcsim.Model
---@param options table
---@return boolean
local function outgrows_heap(model, options)
  local size = 0
  for _, object in ipairs(options.max_heap and model.objects or {}) do
    size = size + (options.unit == "bytes" and object.bytes or 1)
  end
  return size > (options.max_heap or math.huge)
end

--- Without `max_heap`, simulated addresses can still run out. The model knows nothing of those.
---@param operation gcsim.Operation
---@param vm gcsim.VM
---@param named table
---@param options table
---@return boolean fits
local function perform(operation, vm, named, options)
  local ok, problem = pcall(operations.perform, operation, vm, named)
  local details = not ok and options.heap_size and core.error_details(problem)
  if not ok and not (details and details.kind == "out-of-memory") then
    error(problem, 0)
  end
  return ok
end

--- The core checks a Lua marker's result itself, so only a built-in one is compared with the model.
---@param trial gcsim.Trial
return function(trial)
  local program, guard = trial.program, trial.guard
  local options = tables.merge(program.options)
  if guard then
    options.strategy = marker.guarded(guard, trial.exam.loader)
    math.randomseed(1)
  end
  trial.loading = false
  local vm <close> = core.new(options)
  local model, named = models.new(), {}
  local needs_model = not guard or not program.legal or options.max_heap
  for _, wanted in ipairs(program.operations) do
    local operation = not needs_model and wanted or model:admit(wanted)
    if operation then
      trial.performed[#trial.performed + 1] = operation
      trial.cut_short = outgrows_heap(model, options) or not perform(operation, vm, named, options)
      if not guard and not trial.cut_short and operations.pauses(operation) then
        local mismatch = judge.compare(vm, model, operations.collects_fully(operation))
        trial.fault = mismatch and tables.merge(mismatch, { kind = "mismatch" })
      end
    end
    if trial.cut_short or trial.fault then
      return
    end
  end
end
