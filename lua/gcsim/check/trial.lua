--- Runs one program in a new VM, as far as its first fault.
local diagnosis = require "gcsim.check.diagnosis"
local guards = require "gcsim.run.guard"
local interrupt = require "gcsim.run.guard.interrupt"
local locale = require "gcsim.run.locale"
local play_collector = require "gcsim.check.play.collector"
local play_marking = require "gcsim.check.play.marking"
local tables = require "gcsim.tables"

local trials = {}

--- What messages call the function that each option takes.
trials.NOUNS = { strategy = "marker", collector = "collector" }

---@class gcsim.Trial
---@field program gcsim.Program
---@field exam gcsim.Exam
---@field guard? gcsim.Guard A built-in configuration has none.
---@field spent integer The instructions that have run under it.
---@field loading boolean Whether the user's file has yet to give what it should.
---@field performed gcsim.Operation[] Gets each operation before it runs.
---@field cut_short? boolean Whether the program ended because the heap was full.
---@field fault? gcsim.Fault

---@param trial gcsim.Trial
---@param settings gcsim.GuardSettings
---@return boolean ok
---@return any problem
local function play(trial, settings)
  local _ <close> = locale.keep()
  local guard <close> = trial.exam.loader and guards.new(settings)
  trial.guard = guard
  math.randomseed(1) -- as `gcsim run` does, before loading and again before running
  return pcall(trial.exam.role == "collector" and play_collector or play_marking, trial)
end

---@param program gcsim.Program
---@param exam gcsim.Exam
---@param patience? number Scales the watchdog's limits.
---@param meter? gcsim.Meter
---@return gcsim.Trial
function trials.run(program, exam, patience, meter)
  local trial = { program = program, exam = exam, loading = true, performed = {}, spent = 0 }
  local settings = { muted = true, patience = patience or program.patience, meter = meter }
  function settings.count(instructions)
    trial.spent = trial.spent + instructions
    exam.budget:spend(instructions)
  end
  function settings.veto()
    return exam.budget:is_spent() and "its time is up" or nil
  end
  local ok, problem = play(trial, settings)
  interrupt.raise_if_pending()
  trial.fault = not ok and diagnosis.of(problem, trial.guard, trial.loading) or trial.fault
  if trial.fault and trial.fault.kind ~= "load" and trial.fault.kind ~= "slow" then
    trial.fault.program = tables.merge(program, { operations = trial.performed, legal = false })
  end
  return trial
end

return trials
