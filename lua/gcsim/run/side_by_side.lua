--- Runs that only count. Their times do not matter, so they replay the tape on every core at once.
--- Each has a thread however many cores there are, so that no outcome depends on that number.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"

local side_by_side = {}

-- A VM's cells and tables take several times the bytes that they simulate.
local REAL_BYTES_PER_BYTE = 8

---@class gcsim.Job
---@field place integer In the plan.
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

---@param experiment gcsim.Experiment
---@param configuration gcsim.Configuration
---@param tape gcsim.Tape
---@param job gcsim.Job
---@return gcsim.Result? result Nil unless it succeeded, or needed a larger heap.
local function result_of(experiment, configuration, tape, job)
  local vm <close> = job.vm
  local result =
    tables.merge(results.new(experiment, configuration), { taped = true, untimed = true })
  local began = os.clock()
  local cpu_ns, problem, details
  if job.replay then
    cpu_ns, problem, details = failure.attempt(job.replay.finish, job.replay)
  else
    cpu_ns, problem, details = failure.attempt(tape.replay, tape, vm)
  end
  if problem then
    results.add_failure(result, problem, details)
    return result.too_small and result
  end
  results.add_figures(result, vm, cpu_ns or math.floor((os.clock() - began) * 1e9), 0)
  if experiment.watcher then
    experiment.watcher.finish(vm)
  end
  return result
end

--- Replays the configurations that call no Lua.
---@param experiment gcsim.Experiment
---@param plan gcsim.Configuration[]
---@param tape gcsim.Tape
---@return table<integer, gcsim.Result?>
local function replay_all(experiment, plan, tape)
  local jobs <close> = setmetatable({}, Jobs)
  local list, cores, memory = {}, core.capacity()
  local spare = memory / 2
  local function finish_one()
    local job = take_ended(jobs)
    spare = spare + job.memory
    list[job.place] = result_of(experiment, plan[job.place], tape, job)
  end
  for place, configuration in ipairs(plan) do
    if not configuration:calls_lua() then
      local bytes = math.min(configuration.options.heap_size or math.huge, experiment.taping.bytes)
      local job = { place = place, memory = REAL_BYTES_PER_BYTE * (bytes + 0.0) }
      while #jobs >= cores or jobs[1] and job.memory > spare do
        finish_one()
      end
      local arguments = configuration:arguments(experiment.definition.options)
      job.vm = failure.attempt(configuration.open, configuration, arguments)
      if job.vm then
        spare = spare - job.memory
        table.insert(jobs, job)
        if experiment.watcher then
          experiment.watcher.start(job.vm, configuration)
        end
        job.replay = tape:start(job.vm)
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
    list[place] = list[place] or experiment:try(configuration, experiment.taping:tape())
  end
  return list
end

return side_by_side
