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
---@field loading boolean Whether the user's file has yet to give what it should.
---@field performed gcsim.Operation[] Gets each operation before it runs.
---@field cut_short? boolean Whether the program ended because the heap was full.
---@field fault? gcsim.Fault

---@param program gcsim.Program
---@param exam gcsim.Exam
---@param patience? number Scales the guard's limits.
---@param meter? gcsim.Meter
---@return gcsim.Trial
function trials.run(program, exam, patience, meter)
  local _ <close> = locale.keep()
  local settings = { muted = true, patience = patience, is_late = exam.is_late, meter = meter }
  local guard <close> = exam.loader and guards.new(settings)
  local trial = { program = program, exam = exam, guard = guard, loading = true, performed = {} }
  math.randomseed(1) -- as `gcsim run` does, before loading and again before running
  local ok, problem = pcall(exam.role == "collector" and play_collector or play_marking, trial)
  interrupt.raise_if_pending()
  trial.fault = not ok and diagnosis.of(problem, guard, trial.loading) or trial.fault
  if trial.fault and trial.fault.kind ~= "load" and trial.fault.kind ~= "slow" then
    trial.fault.program = tables.merge(program, { operations = trial.performed, legal = false })
  end
  return trial
end

return trials
