--- Runs that only count. Their times do not matter, so they replay the tape on every core at once.
--- Each has a thread however many cores there are, so that no outcome depends on that number.
local core = require "gcsim.core"
local disturbance = require "gcsim.run.disturbance"
local failure = require "gcsim.failure"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local side_by_side = {}

-- A VM's cells and tables take several times the bytes that they simulate.
local REAL_BYTES_PER_BYTE = 8

---@class gcsim.Job
---@field result gcsim.Result
---@field vm gcsim.VM
---@field replay? gcsim.Replay Nil if the system gave it no thread.
---@field memory number The bytes that it may come to take.

--- The jobs under way. Closing the list stops them.
local Jobs = {
  __close = function(jobs)
    for _, job in ipairs(jobs) do
      if job.replay then
        job.replay:cancel()
      end
      job.vm:close()
    end
  end,
}

---@param jobs gcsim.Job[]
---@return gcsim.Job job The first of them to end, which leaves the list.
local function take_ended(jobs)
  local replays, place = {}, nil
  for index, job in ipairs(jobs) do
    replays[index], place = job.replay, place or not job.replay and index or nil
  end
  while not place do
    place = core.await_replay(table.unpack(replays))
  end
  return table.remove(jobs, place)
end

--- Starts a replay, unless its heap is plainly too small. It may fail to start for other causes.
---@param job gcsim.Job Gets its `vm` and `replay`.
---@param experiment gcsim.Experiment
---@param configuration gcsim.Configuration
---@param tape gcsim.Tape
local function start(job, experiment, configuration, tape)
  local floor, size = experiment:floor(configuration.options), configuration.options.heap_size
  if size and size < floor then
    local message = ("out of memory: this collector needs %s for the live objects alone"):format(
      units.exact_bytes(floor)
    )
    return results.add_failure(job.result, message, { kind = "out-of-memory", message = message })
  end
  local arguments = configuration:arguments(experiment.definition.options)
  local vm, problem, details = failure.attempt(configuration.open, configuration, arguments)
  if problem then
    return results.add_failure(job.result, problem, details)
  elseif experiment.watcher then
    experiment.watcher.start(vm, configuration)
  end
  job.vm, job.replay = vm, tape:start(vm)
end

--- Completes the result of a job that has ended. One that got no thread runs now.
---@param job gcsim.Job
---@param experiment gcsim.Experiment
---@param tape gcsim.Tape
local function finish(job, experiment, tape)
  local vm <close> = job.vm
  local cpu_ns, problem, details = failure.attempt(function()
    return job.replay and job.replay:finish()
      or disturbance.time(function()
        tape:replay(vm)
      end)
  end)
  if problem then
    return results.add_failure(job.result, problem, details)
  end
  results.add_figures(job.result, vm, cpu_ns, 0)
  if experiment.watcher then
    experiment.watcher.finish(vm)
  end
end

--- Replays the configurations that call no Lua.
---@param experiment gcsim.Experiment
---@param plan gcsim.Configuration[]
---@param tape gcsim.Tape
---@return table<integer, gcsim.Result?> results By their place in the plan.
local function replay_all(experiment, plan, tape)
  local jobs <close> = setmetatable({}, Jobs)
  local list, cores, memory = {}, core.capacity()
  local spare = memory / 2
  local function finish_one()
    local job = take_ended(jobs)
    spare = spare + job.memory
    finish(job, experiment, tape)
  end
  for place, configuration in ipairs(plan) do
    if not configuration:calls_lua() then
      local bytes = math.min(configuration.options.heap_size or math.huge, experiment.taping.bytes)
      list[place] =
        tables.merge(results.new(experiment, configuration), { taped = true, untimed = true })
      local job = { result = list[place], memory = REAL_BYTES_PER_BYTE * (bytes + 0.0) }
      while #jobs >= cores or jobs[1] and job.memory > spare do
        finish_one()
      end
      start(job, experiment, configuration, tape)
      if job.vm then
        spare = spare - job.memory
        table.insert(jobs, job)
      end
    end
  end
  while jobs[1] do
    finish_one()
  end
  return list
end

--- Like `Experiment:try` for each configuration. Those that cannot have a thread then run alone.
--- So do those that failed there for another cause than their heap's size, such as the machine's.
---@param experiment gcsim.Experiment
---@param plan gcsim.Configuration[]
---@return gcsim.Result[]
function side_by_side.try(experiment, plan)
  local tape = experiment.taping:tape()
  local list = tape and replay_all(experiment, plan, tape) or {}
  for place, configuration in ipairs(plan) do
    if not (list[place] and (list[place].stats or list[place].too_small)) then
      list[place] = experiment:try(configuration, experiment.taping:tape())
    end
  end
  return list
end

return side_by_side
