--- The smallest heap in which an experiment runs, for each combination of options.
local failure = require "gcsim.failure"
local grids = require "gcsim.run.grid"
local ladder = require "gcsim.run.ladder"
local side_by_side = require "gcsim.run.side_by_side"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"
local version = require "gcsim.version"

local minheap = {}

---@class gcsim.SmallestHeap
---@field scenario string
---@field digest? string
---@field options table Every option but `heap_size`.
---@field params table
---@field seed integer
---@field version string
---@field taped boolean
---@field live_peak integer Bytes, like the sizes below.
---@field live_peak_exact true
---@field base integer
---@field minimum? integer
---@field safe? integer
---@field error? string Why one of those is missing.

--- A heap so large that a collector which never frees anything would fit several times over.
---@param base gcsim.Base
---@param options table
---@return integer
local function ceiling(base, options)
  local all_blocks = base.allocated.bytes + 16 * base.allocated.objects
  local fixed_parts = 2 * (options.nursery_size or 0) + 2 * options.block_size
  return math.max(4 * (all_blocks + fixed_parts), 100 * base.size, 1 << 20)
end

--- The search for one configuration.
---@class gcsim.HeapSearch
---@field configuration gcsim.Configuration
---@field sizes integer[]
---@field runs table<integer, { fits: boolean, error: string? }?> By size. An error is one that more
--- room would not cure.
local Search = {}
Search.__index = Search

---@param experiment gcsim.Experiment
---@param configuration gcsim.Configuration
---@return gcsim.HeapSearch
local function new_search(experiment, configuration)
  local options = configuration.options
  local base = experiment:base(options)
  local sizes = ladder.sizes(base.size, experiment:floor(options), ceiling(base, options))
  return setmetatable({ configuration = configuration, sizes = sizes, runs = {} }, Search)
end

---@return gcsim.Progress|{ error: string?, too_small: integer? } progress With the last size that
--- was too small.
function Search:progress()
  local problem, too_small
  local choose = traits.compacts(self.configuration.options) and ladder.bisect or ladder.climb
  local progress = choose(self.sizes, function(size)
    local run = self.runs[size]
    if run and run.error then
      problem = ("in a heap of %d bytes: %s"):format(size, run.error)
      return nil
    end
    too_small = run and not run.fits and size or too_small
    return run and run.fits
  end)
  local advice = "it still runs out of memory in heaps of up to %d bytes"
  local has_given_up = not progress.wanted[1] and not progress.safe
  return problem and { wanted = {}, error = problem }
    or tables.merge(progress, {
      too_small = too_small,
      error = has_given_up and advice:format(self.sizes[#self.sizes]) or nil,
    })
end

--- Tries, side by side, the sizes that the searches want next.
---@param experiment gcsim.Experiment
---@param searches gcsim.HeapSearch[]
---@return boolean has_run False once they want none.
local function run_round(experiment, searches)
  local plan, askers = {}, {}
  for _, search in ipairs(searches) do
    for _, size in ipairs(search:progress().wanted) do
      if not search.runs[size] then
        table.insert(plan, search.configuration:fitted(size))
        table.insert(askers, search)
      end
    end
  end
  for place, tried in ipairs(side_by_side.try(experiment, plan)) do
    local result = tried.too_small and tried or experiment:confirm(plan[place], tried)
    askers[place].runs[plan[place].fitted_size] =
      { fits = not result.error, error = not result.too_small and result.error or nil }
    experiment.last_success = result.stats and result or experiment.last_success
  end
  return #plan > 0
end

--- A script might catch the error that ends its tape. It is slow, so it is asked about one size of
--- each search only, and if it gets by in that, all is done again without the tape.
---@param experiment gcsim.Experiment
---@param plan gcsim.Configuration[]
---@return gcsim.HeapSearch[] searches All at their end.
local function search_all(experiment, plan)
  local tape = experiment.taping:tape()
  local searches = tables.map(plan, function(configuration)
    return new_search(experiment, configuration)
  end)
  repeat
  until not run_round(experiment, searches) or experiment.taping.recorded ~= tape
  for _, search in ipairs(searches) do
    local size = search:progress().too_small
    if size and experiment.taping.recorded and not experiment.scenario.is_trusted then
      local result = { taped = true, error = ("a heap of %d bytes is too small"):format(size) }
      result = experiment:confirm(search.configuration:fitted(size), result)
      search.runs[size].error = not result.too_small and result.error or nil
    end
  end
  return experiment.taping.recorded == tape and searches or search_all(experiment, plan)
end

--- Checks every combination in `grid`, before any of them runs.
---@param experiment gcsim.Experiment
---@param grid? table
---@return gcsim.Configuration[] plan
---@return string[] conflicts Why combinations were left out.
function minheap.plan(experiment, grid)
  grid = tables.merge(failure.optional_table(grid, "the grid"))
  grid.heap_size = nil -- that is what it looks for
  local usable, conflicts = grids.usable(grid, experiment.definition.options)
  return tables.map(usable, function(options)
    return experiment:check(tables.merge(options, { heap_size = "1x" }))
  end),
    conflicts
end

--- Equal for configurations that differ only in an allocator which they do not use.
---@param configuration gcsim.Configuration
---@return string
local function deciding_options(configuration)
  local options = tables.merge(configuration.options, configuration.chosen)
  options.allocator = traits.uses_allocator(options) and options.allocator or nil
  return tables.fingerprint(options)
end

---@param experiment gcsim.Experiment
---@param plan gcsim.Configuration[] From `minheap.plan`.
---@return gcsim.SmallestHeap[]
function minheap.find(experiment, plan)
  local answers = {}
  for _, search in ipairs(search_all(experiment, tables.unique(plan, deciding_options))) do
    answers[deciding_options(search.configuration)] = search:progress()
  end
  return tables.map(plan, function(configuration)
    local options, answer =
      tables.merge(configuration.options), answers[deciding_options(configuration)]
    local base = experiment:base(options)
    options.heap_size = nil
    return {
      scenario = experiment.scenario.name,
      digest = experiment.scenario.digest,
      options = options,
      params = experiment:params(experiment.definition),
      seed = experiment.seed,
      version = version,
      taped = experiment.taping.recorded ~= nil,
      live_peak = base.live_peak,
      live_peak_exact = true,
      base = base.size,
      minimum = answer.minimum,
      safe = answer.safe,
      error = answer.error,
    }
  end)
end

return minheap
