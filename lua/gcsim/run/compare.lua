--- Runs one experiment under many configurations, fairly.
local configurations = require "gcsim.run.configuration"
local disturbance = require "gcsim.run.disturbance"
local failure = require "gcsim.failure"
local grids = require "gcsim.run.grid"
local rankings = require "gcsim.run.ranking"
local results = require "gcsim.run.result"
local side_by_side = require "gcsim.run.side_by_side"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"

local compare = {}

local MAX_RUNS_KEPT = 15

--- Checks every combination in `grid`, before any of them runs.
---@param experiment gcsim.Experiment
---@param grid? table
---@return gcsim.Configuration[] plan
---@return string[] conflicts Why combinations that the caller asked for were left out.
function compare.plan(experiment, grid)
  grid = failure.optional_table(grid, "the grid")
  local defaults = experiment.definition.options
  local takes_strategy = not configurations.is_lua(grid.collector or defaults.collector)
  local all_strategies = takes_strategy and grid.strategy == nil and not grids.has_list(grid)
  local usable, conflicts =
    grids.usable(tables.merge(grid, { strategy = all_strategies and "all" or nil }), defaults)
  local checked = tables.map(usable, function(options)
    return experiment:check(options)
  end)
  return tables.map(checked, function(configuration)
    return experiment:fit(configuration)
  end),
    all_strategies and {} or conflicts
end

--- The repeats of one configuration. Its result is one whole run, so that the stats and the
--- timeline agree, and that run is the one with the median collector time.
---@class gcsim.Series
---@field configuration gcsim.Configuration
---@field runs gcsim.Result[] Those nearest the median so far, nearest first; timelines are large.
---@field samples table[]
---@field measure string The time that a disturbance must not spoil.
---@field budget integer How many disturbed runs it may repeat.
---@field retries integer How many it has.
---@field disturbed integer The samples that are disturbed even so.
---@field held? gcsim.Result The least disturbed try at this round's run.
---@field failed? gcsim.Result
---@field problem? any
local Series = {}
Series.__index = Series

---@param run gcsim.Result One that has no `error`.
function Series:add(run)
  table.insert(self.samples, run.samples[1])
  table.insert(self.runs, run)
  local median = statistics.median(results.times(self.samples, "pause_ns"))
  table.sort(self.runs, function(a, b)
    return math.abs(a.stats.pause_ns - median) < math.abs(b.stats.pause_ns - median)
  end)
  self.runs[MAX_RUNS_KEPT + 1] = nil
end

--- Takes a run as this round's, unless it was disturbed and the budget allows another.
---@param run gcsim.Result
---@param problem any
---@return boolean is_settled
function Series:offer(run, problem)
  if run.error then
    self.failed, self.problem = run, problem
    return true
  end
  local held = self.held
  run = held and held.samples[1].lost_ns < run.samples[1].lost_ns and held or run
  local is_spoiled = disturbance.spoils(run.samples[1], self.measure)
  if is_spoiled and self.retries < self.budget then
    self.held, self.retries = run, self.retries + 1
    return false
  end
  self.held, self.disturbed = nil, self.disturbed + (is_spoiled and 1 or 0)
  self:add(run)
  return true
end

---@return gcsim.Result
function Series:result()
  local repeats = { samples = self.samples, retries = self.retries, disturbed = self.disturbed }
  return self.failed or tables.merge(self.runs[1], repeats)
end

--- A run that must be repeated goes to the back, when what disturbed it may be over.
---@param experiment gcsim.Experiment
---@param order gcsim.Series[]
---@param tape? gcsim.Tape
---@return boolean is_whole False if the tape turned out to be no use.
local function run_round(experiment, order, tape)
  local queue = tables.merge(order)
  for _, series in ipairs(queue) do
    if not series.failed and not series:offer(experiment:run(series.configuration, tape)) then
      table.insert(queue, series)
    end
    if tape and not experiment.taping.recorded then
      return false
    end
  end
  return true
end

--- Each round runs every configuration once, and each round after the first in a new random order,
--- so that a machine that drifts, and the caches that a neighbour leaves, touch them all alike.
---@param experiment gcsim.Experiment
---@param plan gcsim.Configuration[]
---@param measure? string The figure that will be ranked; by default the one that suits the plan.
---@param tape? gcsim.Tape
---@return gcsim.Series[]
local function interleave(experiment, plan, measure, tape)
  measure = measure or rankings.measure(grids.varying(plan), plan)
  measure = results.is_time(measure) and measure or "pause_ns"
  local all = tables.map(plan, function(configuration)
    return setmetatable({
      configuration = configuration,
      runs = {},
      samples = {},
      measure = measure,
      budget = experiment.retries,
      retries = 0,
      disturbed = 0,
    }, Series)
  end)
  local order = tables.merge(all)
  for round = 1, experiment.repeats do
    if not run_round(experiment, order, tape) then
      return interleave(experiment, plan, measure) -- a script's times and a tape's do not compare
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
---@param measure? string The figure that will be ranked.
---@return gcsim.Result[]
function compare.run_all(experiment, plan, measure)
  return tables.map(interleave(experiment, plan, measure, experiment.taping:tape()), Series.result)
end

--- The same, where only counters matter: each configuration runs once, beside the others.
---@param experiment gcsim.Experiment
---@param plan gcsim.Configuration[]
---@return gcsim.Result[]
function compare.count_all(experiment, plan)
  local tape, list = experiment.taping:tape(), side_by_side.try(experiment, plan)
  for place, tried in ipairs(list) do
    local is_certain = tried.untimed and experiment.scenario.is_trusted
    if not is_certain and experiment.taping.recorded then
      list[place] = experiment:confirm(plan[place], tried)
    end
  end
  return experiment.taping.recorded == tape and list or compare.count_all(experiment, plan)
end

--- The result of one configuration.
---@param experiment gcsim.Experiment
---@param options? table
---@return gcsim.Result result
---@return any problem The error value itself, when the result has `error`.
function compare.run_one(experiment, options)
  local plan = { experiment:configure(options) }
  local tape = experiment.taping.asked and experiment.taping:tape() or nil
  experiment.maps_space = true
  local series = interleave(experiment, plan, "pause_ns", tape)[1]
  return series:result(), series.problem
end

return compare
