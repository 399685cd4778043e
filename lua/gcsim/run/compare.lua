--- Runs one experiment under many configurations, fairly.
local configurations = require "gcsim.run.configuration"
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local results = require "gcsim.run.result"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"

local compare = {}

local MAX_COMBINATIONS = 10000
local MAX_RUNS_KEPT = 15

--- Every way to pick one value for each option. The last option varies fastest.
---@param grid table
---@return table[]
local function combinations(grid)
  local all = { {} }
  for _, name in ipairs(tables.keys(grid, configurations.ORDER)) do
    local values = type(grid[name]) == "table" and grid[name] or { grid[name] }
    if #values == 0 or #values ~= #tables.keys(values) then
      failure.usage("the grid's %s must be a value, or a list of at least one value", name)
    elseif #all * #values > MAX_COMBINATIONS then
      failure.usage("the grid has more than %d combinations; split it", MAX_COMBINATIONS)
    end
    local longer = {}
    for _, combination in ipairs(all) do
      for _, value in ipairs(values) do
        longer[#longer + 1] = tables.merge(combination, { [name] = value })
      end
    end
    all = longer
  end
  return all
end

---@param grid table
---@return boolean
local function has_list(grid)
  for _, values in pairs(grid) do
    if type(values) == "table" then
      return true
    end
  end
  return false
end

--- Checks every combination in `grid`, before any of them runs.
---@param experiment gcsim.Experiment
---@param grid? table
---@return gcsim.Configuration[] plan
---@return string[] conflicts Why combinations that the caller asked for were left out.
function compare.plan(experiment, grid)
  grid = failure.optional_table(grid, "the grid")
  local all_strategies = grid.strategy == nil and not has_list(grid)
  if all_strategies then
    grid = tables.merge(grid, { strategy = core.strategies() })
  end
  local plan, conflicts = {}, {}
  for _, options in ipairs(combinations(grid)) do
    local conflict = configurations.conflict(experiment.definition.options, options)
    if not conflict then
      plan[#plan + 1] = experiment:configure(options)
    elseif not all_strategies and not tables.contains(conflicts, conflict) then
      conflicts[#conflicts + 1] = conflict
    end
  end
  if #plan == 0 then
    failure.usage("nothing is left to compare: %s", table.concat(conflicts, "; "))
  end
  return plan, conflicts
end

--- The repeats of one configuration. Its result is one whole run, so that the stats and the
--- timeline agree, and that run is the one with the median collector time.
---@class gcsim.Series
---@field configuration gcsim.Configuration
---@field runs gcsim.Result[] Those nearest the median so far, nearest first; timelines are large.
---@field samples table[]
---@field failed? gcsim.Result
---@field problem? any
local Series = {}
Series.__index = Series

---@param run gcsim.Result
---@param problem any
function Series:add(run, problem)
  if run.error then
    self.failed, self.problem = run, problem
    return
  end
  table.insert(self.samples, run.samples[1])
  table.insert(self.runs, run)
  local median = statistics.median(results.times(self.samples, "pause_ns"))
  table.sort(self.runs, function(a, b)
    return math.abs(a.stats.pause_ns - median) < math.abs(b.stats.pause_ns - median)
  end)
  self.runs[MAX_RUNS_KEPT + 1] = nil
end

---@return gcsim.Result
function Series:result()
  return self.failed or tables.merge(self.runs[1], { samples = self.samples })
end

--- Each round runs every configuration once, and each round after the first in a new random order,
--- so that a machine that drifts, and the caches that a neighbour leaves, touch them all alike.
---@param experiment gcsim.Experiment
---@param plan gcsim.Configuration[]
---@return gcsim.Series[]
local function interleave(experiment, plan)
  local all = tables.map(plan, function(configuration)
    return setmetatable({ configuration = configuration, runs = {}, samples = {} }, Series)
  end)
  local order = tables.merge(all)
  for round = 1, experiment.repeats do
    for _, series in ipairs(order) do
      if not series.failed then
        series:add(experiment:run(series.configuration))
      end
    end
    math.randomseed(experiment.seed, round) -- the next run seeds it again
    for last = #order, 2, -1 do
      local pick = math.random(last)
      order[pick], order[last] = order[last], order[pick]
    end
  end
  return all
end

--- One result for each configuration, in the plan's order. One that fails is not run again.
---@param experiment gcsim.Experiment
---@param plan gcsim.Configuration[]
---@return gcsim.Result[]
function compare.run_all(experiment, plan)
  return tables.map(interleave(experiment, plan), Series.result)
end

--- The result of one configuration, whose failure is raised.
---@param experiment gcsim.Experiment
---@param options? table
---@return gcsim.Result
function compare.run_one(experiment, options)
  local series = interleave(experiment, { experiment:configure(options) })[1]
  if series.failed then
    error(series.problem, 0)
  end
  return series:result()
end

return compare
