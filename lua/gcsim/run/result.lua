--- The result of a run. Users store these, so a field of format 1 keeps its name and its meaning
--- for good; docs/scenarios.md describes them.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"
local version = require "gcsim.version"

local results = {}

---@class gcsim.Result
---@field format integer
---@field scenario string
---@field options table Every option, as the run began.
---@field base_heap? integer The bytes of which `heap_size` was given as a multiple.
---@field heap_multiple? number That multiple.
---@field params table
---@field seed integer
---@field version string
---@field machine table
---@field digest? string Identifies the content of the scenario's file.
---@field strategy_digest? string Likewise, for a strategy's file.
---@field collector_digest? string Likewise, for a collector's file.
---@field invocation? string Equal for the results whose runs took turns.
---@field command? string Once it is saved.
---@field file? string Once it is read back.
---@field taped? boolean Whether it was replayed from a tape, which leaves out the script's time.
---@field untimed? boolean Whether it ran beside others, so that its times mean little.
---@field rank? string The figure that `--rank` named.
---@field too_small? "out-of-memory"|"thrashing" If it failed for want of a larger `heap_size`.
---@field error? string Why it failed. It then has none of the fields below.
---@field retries? integer The runs that were disturbed, and run again.
---@field disturbed? integer The samples that are disturbed even so.
---@field stats? table
---@field samples? table<string, integer>[] The times of each repeat, in the order of running.
---@field space_map? gcsim.SpaceMap
---@field start_ns? integer When the figures began, on the timeline's clock.
---@field timeline? table[]
---@field utilisation? { window_ns: integer, mmu: number, exact: boolean }[]

local OF_LUA_COLLECTORS = { reads = true, writes = true }
local OF_BUILT_IN_COLLECTORS =
  { marked = true, marked_bytes = true, edges = true, sweep_ns = true, tracing_cost = true }

local machine

---@param experiment gcsim.Experiment
---@param configuration gcsim.Configuration
---@return gcsim.Result
function results.new(experiment, configuration)
  machine = machine or core.machine()
  local strategy, collector = configuration.script, configuration.collector_script
  return {
    format = 1,
    scenario = experiment.scenario.name,
    digest = experiment.scenario.digest,
    strategy_digest = strategy and strategy:digest(),
    collector_digest = collector and collector:digest(),
    invocation = experiment.invocation,
    options = configuration.options,
    base_heap = configuration.base,
    heap_multiple = configuration.multiple and configuration.multiple.factor,
    params = experiment:params(experiment.definition),
    seed = experiment.seed,
    version = version,
    machine = tables.merge(machine),
  }
end

--- The name of every figure that the stats of some run can have.
---@return string[]
function results.figure_names()
  local plain <close> = core.new()
  local sized <close> = core.new { heap_size = 1 << 16 }
  return tables.keys(tables.merge(plain:stats(), sized:stats(), OF_LUA_COLLECTORS))
end

--- Minimum mutator utilisation in windows of 1, 2, 5, 10... microseconds, up to the whole run.
---@param vm gcsim.VM
---@param elapsed_ns integer
---@return table[]
local function utilisation_curve(vm, elapsed_ns)
  local curve, decade = {}, 1000
  while true do
    for _, step in ipairs { 1, 2, 5 } do
      local window_ns = math.max(1, math.min(step * decade, elapsed_ns))
      local mmu, exact = vm:mmu(window_ns)
      curve[#curve + 1] = { window_ns = window_ns, mmu = mmu, exact = exact }
      if window_ns >= elapsed_ns then
        return curve
      end
    end
    decade = decade * 10
  end
end

--- Adds the figures of a run that has just ended.
---@param result gcsim.Result
---@param vm gcsim.VM
---@param cpu_ns integer The run's processor time.
---@param lost_ns integer The time that it spent waiting.
function results.add_figures(result, vm, cpu_ns, lost_ns)
  local stats = vm:stats()
  local times = { cpu_ns = cpu_ns, lost_ns = lost_ns }
  for name, value in pairs(stats) do
    times[name] = results.is_time(name) and value or nil
  end
  result.utilisation = utilisation_curve(vm, stats.elapsed_ns)
  result.start_ns, result.timeline = core.started_ns(vm), vm:timeline()
  result.stats, result.samples = stats, { times }
end

--- Keeps a map of the address space, and adds it when the run ends, or finds its heap too small.
---@param result gcsim.Result
---@param vm gcsim.VM
---@return table closable
function results.mapping(result, vm)
  local function add_map(_, problem)
    local lack = problem ~= nil and failure.lack_of_room(problem)
    if problem == nil or lack then
      local is_open, map = pcall(core.space_map, vm, lack and lack.kind == "out-of-memory")
      result.space_map = is_open and map or nil
    end
  end
  core.keep_space_map(vm)
  return setmetatable({}, { __close = add_map })
end

---@param result gcsim.Result
---@param message string Why its run failed.
---@param details? gcsim.ErrorDetails
function results.add_failure(result, message, details)
  local kind = result.options.heap_size and details and details.kind
  result.error = message
  result.too_small = (kind == "out-of-memory" or kind == "thrashing") and kind or nil
end

---@param list gcsim.Result[]
---@return gcsim.Result[] those That have no `error`.
function results.succeeded(list)
  return tables.filter(list, function(result)
    return result.stats
  end)
end

--- Whether `worklist_peak` and `scratch_bytes` were measured. The core cannot see the memory of a
--- strategy written in Lua, and its 0 would make that look the thriftiest.
---@param result gcsim.Result
---@return boolean
function results.knows_space(result)
  return traits.strategies[result.options.strategy] ~= nil
end

--- What the result's thresholds count.
---@param result gcsim.Result
---@return "objects"|"bytes"
function results.unit(result)
  return result.options.unit == "bytes" and "bytes" or "objects"
end

--- The heap's size, in that unit, as the figures began.
---@param result gcsim.Result One that has no `error`.
---@return integer? size Nil for bytes that `reset_stats` found there, which nothing records.
function results.first_size(result)
  local objects = result.stats.objects + result.stats.freed - result.stats.allocated
  return (objects == 0 or results.unit(result) == "objects") and objects or nil
end

--- One time from every repeat.
---@param samples table<string, integer>[]
---@param name string Such as "mark_ns".
---@return integer[]
function results.times(samples, name)
  return tables.map(samples, function(sample)
    return sample[name]
  end)
end

--- Whether a figure is a time, which varies from run to run as a counter does not.
---@param name string
---@return boolean
function results.is_time(name)
  return name:find("_ns$") ~= nil
end

--- Whether a figure tells of the pauses alone.
---@param name string
---@return boolean
function results.is_of_pauses(name)
  return OF_BUILT_IN_COLLECTORS[name]
    or name == "mark_ns"
    or (name:find("^pause") or name:find("collections$")) ~= nil
end

--- Whether a result has a figure. The core cannot count inside a marker or a collector in Lua.
---@param result gcsim.Result
---@param name string
---@return boolean
function results.has_figure(result, name)
  if not result.stats or result.untimed and results.is_time(name) then
    return false
  elseif name == "worklist_peak" or name == "scratch_bytes" then
    return results.knows_space(result)
  elseif OF_LUA_COLLECTORS[name] and traits.collectors[result.options.collector] then
    return false
  elseif OF_BUILT_IN_COLLECTORS[name] and not traits.collectors[result.options.collector] then
    return false
  end
  return (result.samples[1][name] or result.stats[name]) ~= nil
end

--- The median of a time, or the value of a counter.
---@param result gcsim.Result One that has the figure.
---@param name string Such as "mark_ns".
---@return integer
function results.median(result, name)
  return results.is_time(name) and statistics.median(results.times(result.samples, name))
    or result.stats[name]
end

return results
