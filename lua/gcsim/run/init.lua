--- The public functions that run a scenario.
local compare = require "gcsim.run.compare"
local experiments = require "gcsim.run.experiment"
local failure = require "gcsim.failure"
local minheap = require "gcsim.run.minheap"

local runs = {}

---@alias gcsim.ScenarioSource string|gcsim.Scenario|fun(vm: gcsim.VM, params: table)

---@class gcsim.Settings
---@field seed? integer What `math.random` is seeded with before each run; by default 1.
---@field repeats? integer How often each configuration runs; by default once.
---@field retries? integer How many disturbed runs of each may be repeated; by default none.
---@field tape? boolean Whether to record the scenario once, and replay that in every run.

--- Runs a scenario in a new VM. An error that the scenario raises reaches the caller.
---@param scenario gcsim.ScenarioSource A table, a function, a file or a bundled name.
---@param options? table Options of `gcsim.new`, which override the scenario's.
---@param params? table Parameters, which override the scenario's.
---@param settings? gcsim.Settings
---@return gcsim.Result
function runs.run(scenario, options, params, settings)
  local result = failure.blame_caller(function()
    local experiment <close> = experiments.open(scenario, settings)
    experiment:set_params(params)
    local result, problem = compare.run_one(experiment, options)
    return result.error and error(problem, 0) or result
  end)
  return result
end

--- Runs a scenario under each combination of options in `grid`. A configuration that fails has
--- `error` in its result, and a strategy that its collector cannot use is left out.
---@param scenario gcsim.ScenarioSource A table, a function, a file or a bundled name.
---@param grid? table A list of values, or one value, for each option. With no list: all strategies.
---@param params? table Parameters, which override the scenario's.
---@param settings? gcsim.Settings
---@return gcsim.Result[]
function runs.compare(scenario, grid, params, settings)
  local results = failure.blame_caller(function()
    local experiment <close> = experiments.open(scenario, settings)
    experiment:set_params(params)
    return compare.run_all(experiment, (compare.plan(experiment, grid)))
  end)
  return results
end

--- Finds the smallest heap that a scenario runs in, under each combination of options in `grid`.
---@param scenario gcsim.ScenarioSource A table, a function, a file or a bundled name.
---@param grid? table A list of values, or one value, for each option but `heap_size`.
---@param params? table Parameters, which override the scenario's.
---@param settings? gcsim.Settings
---@return gcsim.SmallestHeap[]
function runs.minheap(scenario, grid, params, settings)
  local found = failure.blame_caller(function()
    local experiment <close> = experiments.open(scenario, settings)
    experiment:set_params(params)
    return minheap.find(experiment, (minheap.plan(experiment, grid)))
  end)
  return found
end

return runs
