--- The step-through viewer. record/ watches a run, and narrate/ tells what it saw as the steps of a
--- timeline. web/ makes a page of several timelines, which align keeps in step, and transcript
--- writes them as text.
local failure = require "gcsim.failure"
local heading = require "gcsim.run.heading"
local recorders = require "gcsim.viewer.record.recorder"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"

local viewer = {}

---@class gcsim.Recording
---@field title string
---@field timeline gcsim.Timeline
---@field entries gcsim.Entry[]
---@field memory gcsim.MemoryMap
---@field pauses integer
---@field result gcsim.Result

---@param options table
---@param varying string[]
---@return string
local function title_of(options, varying)
  local named = tables.filter(varying, function(name)
    return name ~= "collector" and name ~= "strategy"
  end)
  local strategy = traits.collectors[options.collector] and options.strategy
  local parts = tables.map({ options.collector, strategy }, function(choice)
    return type(choice) == "function" and "Lua" or choice
  end)
  parts[#parts + 1] = named[1] and heading.options(options, named)
  return table.concat(parts, " · ")
end

--- Runs the scenario and records it. One that fails has its steps up to the error.
---@param experiment gcsim.Experiment
---@param configuration gcsim.Configuration
---@param varying? string[] The options that set it apart from the others.
---@return gcsim.Recording
function viewer.record(experiment, configuration, varying)
  local recorder ---@type gcsim.Recorder?
  experiment.watcher = {
    start = function(vm)
      recorder = recorders.attach(vm)
    end,
    finish = function()
      assert(recorder):finish()
    end,
  }
  local result, problem = experiment:run(configuration)
  if not recorder then
    error(problem, 0)
  elseif recorder.refusal then
    failure.input("%s %s", experiment.scenario.name, recorder.refusal)
  elseif result.error then
    recorder:abort(result.error)
  end
  return {
    title = title_of(result.options, varying or {}),
    timeline = recorder.timeline,
    entries = recorder.entries,
    memory = recorder.memory,
    pauses = recorder.totals.pauses,
    result = result,
  }
end

return viewer
