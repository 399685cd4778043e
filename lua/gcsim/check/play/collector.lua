--- Plays a program with a collector that is written in Lua. The core compares the collector's words
--- with the true graph in every run. This adds the faults that only a check calls faults.
local core = require "gcsim.core"
local guarded = require "gcsim.run.guard.collector"
local models = require "gcsim.check.model"
local operations = require "gcsim.check.programs.operation"
local tables = require "gcsim.tables"

local GARBAGE = "%s at %d is garbage, but a full collection did not free it%s"
local IN_A_CYCLE = "; a dead cycle holds it, which --leaks cycles allows"
local FULL = "out of memory: alloc(%d) returned nil with only %d of %d words in use"

---@param vm gcsim.VM
---@param leaks "none"|"cycles"|"all"
---@return gcsim.Fault?
local function find_garbage(vm, leaks)
  local object, in_a_cycle = core.leak(vm)
  if object and leaks ~= "all" and not (in_a_cycle and leaks == "cycles") then
    local address, reason = vm:address(object) // 8 + 1, in_a_cycle and IN_A_CYCLE or ""
    return {
      kind = "garbage",
      message = GARBAGE:format(vm:describe(object), address, reason),
      claim = ("not object(%d)"):format(vm:id(object)),
    }
  end
end

--- However the objects lie, the gaps between them then have room for the request, even for a
--- collector that uses an eighth of its heap.
---@param vm gcsim.VM
---@return gcsim.Fault?
local function find_needless_refusal(vm)
  local heap = core.mirror(vm)
  if heap.used + (heap.objects + 1) * heap.wanted <= heap.size // 8 then
    return { kind = "full", message = FULL:format(heap.wanted, heap.used, heap.size) }
  end
end

---@param trial gcsim.Trial
---@param operation gcsim.Operation
---@param vm gcsim.VM
---@param named table
---@return gcsim.Fault?
local function perform(trial, operation, vm, named)
  local ok, problem = pcall(operations.perform, operation, vm, named)
  if not ok and (core.error_details(problem) or {}).kind ~= "out-of-memory" then
    error(problem, 0)
  elseif not ok then
    trial.cut_short = true
    return find_needless_refusal(vm)
  elseif operation[1] == "fill" then
    local fault = find_needless_refusal(vm)
    if fault then
      fault.claim = ("vm:height() > %d"):format(vm:height())
    end
    return fault
  elseif operations.collects_fully(operation) then
    return find_garbage(vm, trial.exam.settings.leaks)
  end
end

---@param trial gcsim.Trial
return function(trial)
  local program, model = trial.program, models.new()
  local guard = trial.guard --[[@as gcsim.Guard]]
  local admitted = tables.map(program.operations, function(operation)
    return program.legal and operation or model:admit(operation)
  end)
  local options = tables.merge(program.options, { collector = guard:load(trial.exam.loader) })
  guarded.call(guard, options.heap_size, function(watch)
    math.randomseed(1)
    local vm <close> = core.new(options)
    watch(vm)
    trial.loading = false
    local named = {}
    for index, operation in ipairs(admitted) do
      trial.performed[index] = operation
      trial.fault = perform(trial, operation, vm, named)
      if trial.fault or trial.cut_short then
        return
      end
    end
    if
      program.demand and not assert(load("local vm = ... return " .. program.demand.claim))(vm)
    then
      trial.fault = tables.merge(program.demand)
    end
  end)
end
