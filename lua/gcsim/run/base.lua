--- One pass over an experiment that dates every death. It gives the base, which is the size of
--- which a heap can be given as a multiple.
local configurations = require "gcsim.run.configuration"
local core = require "gcsim.core"
local failure = require "gcsim.failure"

local bases = {}

-- No answer depends on the threshold. With this one, the garbage is still in the cache when dated.
local THRESHOLD = 20000

-- About what the pass takes for a small object. A program that never stops growing meets a limit.
local REAL_BYTES_PER_OBJECT = 200

---@class gcsim.Base: gcsim.Lifetimes
---@field stats table Of the pass.

---@param experiment gcsim.Experiment
---@param configuration gcsim.Configuration
---@param tape? gcsim.Tape
---@return gcsim.Base
local function pass(experiment, configuration, tape)
  local input, base = experiment.scenario.input, nil
  experiment:play(configuration, function(vm, program)
    core.measure_lifetimes(vm, input and input.format == "trace")
    program()
    vm:collect()
    base = core.lifetimes(vm) --[[@as gcsim.Base]]
    base.stats = vm:stats()
  end, tape)
  return base --[[@as gcsim.Base]]
end

--- No option changes when an object dies, so the VM's defaults replace the scenario's.
---@param experiment gcsim.Experiment
---@param alignment integer
---@return gcsim.Base
function bases.measure(experiment, alignment)
  local configuration = configurations.alone {
    alignment = alignment,
    threshold = THRESHOLD,
    max_heap = select(2, core.capacity()) // REAL_BYTES_PER_OBJECT,
  }
  local tape = experiment.taping:tape()
  local ok, base = false, nil
  if tape then
    ok, base = failure.pcall(pass, experiment, configuration, tape)
  end
  if not ok then -- also after a replay's error, since only the script knows the line
    local problem, earlier_error = base, core.latest_error()
    base = pass(experiment, configuration)
    if tape then
      experiment:account_for(failure.message(problem), earlier_error)
    end
  end
  base.size = math.max(base.size, alignment)
  return base
end

return bases
