--- Runs an experiment in heaps of many sizes, to learn which it fits in. No size runs twice.
local configurations = require "gcsim.run.configuration"
local failure = require "gcsim.failure"
local sizes = require "gcsim.run.sizes"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"

local searches = {}

local LARGEST_BASE = 1 << 40

---@class gcsim.Attempt
---@field fits boolean
---@field stats? table As the run ended, or failed.
---@field live_bytes integer The most that it found alive at once.

---@class gcsim.Base
---@field size integer
---@field live_peak integer The most bytes that the runs on the way to it found alive.
---@field stats table Of the run in that size.

---@class gcsim.Search
---@field experiment gcsim.Experiment
---@field attempts table<string, gcsim.Attempt> By the options that decide the outcome.
---@field runs integer
---@field on_run? fun(configuration: gcsim.Configuration) Called before each.
local Search = {}
Search.__index = Search

---@param experiment gcsim.Experiment
---@return gcsim.Search
function searches.new(experiment)
  return setmetatable({ experiment = experiment, attempts = {}, runs = 0 }, Search)
end

--- A configuration whose size is still to be chosen.
---@param chosen table The caller's other options.
---@return gcsim.Configuration
function Search:configure(chosen)
  local defaults, name = self.experiment.definition.options, self.experiment.scenario.name
  return configurations.new(tables.merge(chosen, { heap_size = "1x" }), defaults, name)
end

--- Runs once. An error that more room would not cure is raised.
---@param configuration gcsim.Configuration
---@return gcsim.Attempt
function Search:run(configuration)
  self.runs = self.runs + 1
  if self.on_run then
    self.on_run(configuration)
  end
  local stats
  local fits, problem = failure.pcall(
    self.experiment.play,
    self.experiment,
    configuration,
    function(vm, program)
      local ok, outcome = pcall(program)
      stats = failure.attempt(vm.stats, vm)
      return ok or error(outcome, 0)
    end
  )
  local lack = not fits and (failure.lack_of_room(problem) or error(problem, 0))
  if not stats then
    return { fits = fits, live_bytes = 0 }
  end
  local live_at_failure = lack and lack.bytes and stats.bytes + lack.bytes or 0
  return {
    fits = fits,
    stats = stats,
    live_bytes = math.max(stats.peak_live_bytes, live_at_failure),
  }
end

---@param configuration gcsim.Configuration From `Search:configure`.
---@param size integer
---@return gcsim.Attempt
function Search:attempt(configuration, size)
  local fitted = configuration:fitted(size)
  local deciding = tables.merge(fitted.options)
  deciding.allocator = traits.uses_allocator(deciding) and deciding.allocator or nil
  local key = tables.fingerprint(deciding)
  self.attempts[key] = self.attempts[key] or self:run(fitted)
  return self.attempts[key]
end

--- The smallest heap of the collector that wastes no space. Of the options, only the alignment
--- changes it.
---@param options table
---@return gcsim.Base
function Search:base(options)
  local compacting =
    self:configure { collector = traits.compactor(), alignment = options.alignment }
  local live_peak = 0
  local size = sizes.bisect(function(size)
    local attempt = self:attempt(compacting, size)
    live_peak = math.max(live_peak, attempt.live_bytes)
    return attempt.fits
  end, LARGEST_BASE)
  if not size then
    failure.input("%s fits in no heap of up to a terabyte", self.experiment.scenario.name)
  end
  ---@cast size integer
  return { size = size, live_peak = live_peak, stats = self:attempt(compacting, size).stats or {} }
end

return searches
