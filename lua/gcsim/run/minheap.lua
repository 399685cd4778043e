--- The smallest heap in which an experiment runs, for each combination of options.
local failure = require "gcsim.failure"
local grids = require "gcsim.run.grid"
local sizes = require "gcsim.run.sizes"
local tables = require "gcsim.tables"
local version = require "gcsim.version"

local minheap = {}

-- A collection before every allocation finds the exact peak. It is cheap while the objects
-- allocated, times the bytes of the base, are no more than this.
local MOST_FOR_EXACT_PEAK = 1e8

---@class gcsim.SmallestHeap
---@field scenario string
---@field digest? string
---@field options table Every option but `heap_size`.
---@field params table
---@field seed integer
---@field version string
---@field taped boolean
---@field live_peak integer Bytes, like the sizes below.
---@field live_peak_exact boolean If false, the true peak may be higher.
---@field base integer
---@field minimum? integer
---@field safe? integer
---@field error? string Why one of those is missing.

--- A heap so large that a collector which never frees anything would fit several times over.
---@param base gcsim.Base
---@return integer
local function ceiling(base)
  local all_blocks = (base.stats.allocated_bytes or 0) + 16 * (base.stats.allocated or 0)
  return math.max(4 * all_blocks, 100 * base.size, 1 << 20)
end

--- `stress` would collect as often, but it keeps what dies while a trace holds a lock.
---@param search gcsim.Search
---@param base gcsim.Base
---@return integer? bytes Nil if that is too costly, or the scenario cannot bear it.
local function exact_live_peak(search, base)
  if not base.is_whole or base.stats.allocated * 1.0 * base.size > MOST_FOR_EXACT_PEAK then
    return nil
  end
  local always_collecting = search:configure { policy = "fixed", threshold = 0 }
  local ok, attempt = failure.pcall(search.attempt, search, always_collecting, ceiling(base))
  return ok and attempt.fits and attempt.stats and attempt.stats.peak_bytes or nil
end

---@param search gcsim.Search
---@param configuration gcsim.Configuration
---@param base gcsim.Base
---@return { minimum: integer?, safe: integer?, error: string? }
local function climb(search, configuration, base)
  local last
  local function fits(size)
    last = size
    return search:attempt(configuration, size).fits
  end
  local ok, minimum, safe = failure.pcall(search.confirmed, search, function()
    return sizes.climb(fits, base.size, ceiling(base))
  end)
  if not ok then
    return { error = ("in a heap of %d bytes: %s"):format(last, failure.message(minimum)) }
  end
  local advice = ("it still runs out of memory in heaps of up to %d bytes"):format(last)
  return { minimum = minimum, safe = safe, error = not safe and advice or nil }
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
    return experiment.search:configure(options)
  end),
    conflicts
end

---@param experiment gcsim.Experiment
---@param configuration gcsim.Configuration From `minheap.plan`.
---@return gcsim.SmallestHeap
function minheap.find(experiment, configuration)
  local search, options = experiment.search, tables.merge(configuration.options)
  local base = search:base(options)
  local exact_peak = exact_live_peak(search, base)
  options.heap_size = nil
  return tables.merge(climb(search, configuration, base), {
    scenario = experiment.scenario.name,
    digest = experiment.scenario.digest,
    options = options,
    params = experiment:params(experiment.definition),
    seed = experiment.seed,
    version = version,
    taped = experiment.taping.recorded ~= nil,
    live_peak = exact_peak or base.live_peak,
    live_peak_exact = exact_peak ~= nil,
    base = base.size,
  })
end

return minheap
