--- The base of an experiment: the size of which a heap can be given as a multiple.
local core = require "gcsim.core"
local disturbance = require "gcsim.run.disturbance"
local failure = require "gcsim.failure"
local sizes = require "gcsim.run.sizes"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"

local bases = {}

local LARGEST_BASE = 1 << 40

-- A collection before every allocation finds the exact peak. It is cheap while the objects
-- allocated, times the bytes of the base, are no more than this.
local MOST_FOR_EXACT_PEAK = 1e8

---@class gcsim.Attempt
---@field fits boolean
---@field stats? table As the run ended, or failed.
---@field is_whole? boolean Whether those cover the whole run, with no `reset_stats`.
---@field cpu_ns? integer If it fits.
---@field live_bytes integer The most that it found alive at once.

---@class gcsim.Base
---@field size integer
---@field live_peak integer The most bytes that the runs on the way to it found alive.
---@field stats table Of the run in that size.
---@field is_whole? boolean As for an attempt.
---@field is_exact? boolean Whether `live_peak` is.
---@field copying_size? integer No heap with two halves is smaller.
---@field classes_size? integer Nor one with size classes.

---@class gcsim.Search
---@field experiment gcsim.Experiment
---@field attempts table<string, gcsim.Attempt> By the options that decide the outcome.
---@field unconfirmed? gcsim.Configuration The latest that ran out of room on the tape.
local Search = {}
Search.__index = Search

--- A configuration whose size is still to be chosen.
---@param chosen table The caller's other options.
---@return gcsim.Configuration
function Search:configure(chosen)
  return self.experiment:check(tables.merge(chosen, { heap_size = "1x" }))
end

---@param experiment gcsim.Experiment
---@param configuration gcsim.Configuration
---@param tape? gcsim.Tape
---@return gcsim.Attempt
---@return any problem
local function try(experiment, configuration, tape)
  local attempt = { live_bytes = 0 }
  local function observe(vm, program)
    local _ <close> = setmetatable({}, {
      __close = function()
        attempt.stats = failure.attempt(vm.stats, vm)
        attempt.is_whole = attempt.stats and core.started_ns(vm) == 0
      end,
    })
    attempt.cpu_ns = disturbance.time(program)
  end
  local fits, problem = failure.pcall(experiment.play, experiment, configuration, observe, tape)
  local lack, stats = failure.lack_of_room(problem), attempt.stats
  attempt.fits = fits
  if stats then
    local live_at_failure = lack and lack.bytes and stats.bytes + lack.bytes or 0
    attempt.live_bytes = math.max(stats.peak_live_bytes, live_at_failure)
  end
  return attempt, problem
end

--- Runs once. An error that more room would not cure is raised, in the script's own words.
---@param configuration gcsim.Configuration
---@param tape? gcsim.Tape
---@return gcsim.Attempt
function Search:run_once(configuration, tape)
  local attempt, problem = try(self.experiment, configuration, tape)
  if attempt.fits then
    return attempt
  elseif not failure.lack_of_room(problem) then
    return tape and self:run_once(configuration) or error(problem, 0)
  elseif tape then
    self.unconfirmed = configuration
  end
  return attempt
end

--- Calls a function that makes attempts. A script might catch the error that ends its tape, so it
--- is tried in the last size that failed. If it gets by, all is done again without the tape.
---@param find function
---@return any ... What that returns.
function Search:confirmed(find)
  self.unconfirmed = nil
  local found = table.pack(find())
  local is_doubtful = self.unconfirmed and not self.experiment.scenario.is_trusted
  if is_doubtful and self:run_once(self.unconfirmed).fits then
    self.experiment.taping:disown("it goes on after an error of the VM")
    self.attempts = {}
    return find()
  end
  return table.unpack(found, 1, found.n)
end

---@param configuration gcsim.Configuration From `Search:configure`.
---@param size integer
---@return gcsim.Attempt
function Search:attempt(configuration, size)
  local fitted = configuration:fitted(size)
  local deciding = tables.merge(fitted.options)
  deciding.allocator = traits.uses_allocator(deciding) and deciding.allocator or nil
  local key = tables.fingerprint(deciding)
  self.attempts[key] = self.attempts[key] or self:run_once(fitted, self.experiment.taping:tape())
  return self.attempts[key]
end

--- The smallest heap of the collector that wastes no space. Of the options, only the alignment
--- changes it.
---@param options table
---@return gcsim.Base
function Search:base(options)
  local compacting =
    self:configure { collector = traits.compactor(), alignment = options.alignment }
  local live_peak
  local function fits(size)
    local attempt = self:attempt(compacting, size)
    live_peak = math.max(live_peak, attempt.live_bytes)
    return attempt.fits
  end
  local size = self:confirmed(function()
    live_peak = 0
    return sizes.bisect(fits, LARGEST_BASE)
  end)
  if not size then
    failure.input("%s fits in no heap of up to a terabyte", self.experiment.scenario.name)
  end
  ---@cast size integer
  local run = self:attempt(compacting, size)
  return { size = size, live_peak = live_peak, stats = run.stats or {}, is_whole = run.is_whole }
end

---@param experiment gcsim.Experiment
---@param alignment integer
---@return gcsim.Base
function bases.measure(experiment, alignment)
  local search = setmetatable({ experiment = experiment, attempts = {} }, Search)
  local base = search:base { alignment = alignment }
  if base.is_whole and base.stats.allocated * 1.0 * base.size <= MOST_FOR_EXACT_PEAK then
    local always_collecting = search:configure { policy = "fixed", threshold = 0 }
    local room = math.max(4 * base.stats.allocated_bytes, 100 * base.size, 1 << 20)
    local ok, attempt = failure.pcall(search.attempt, search, always_collecting, room)
    if ok and attempt.fits and attempt.stats then
      base.live_peak, base.is_exact = attempt.stats.peak_bytes, true
    end
  end
  return base
end

return bases
