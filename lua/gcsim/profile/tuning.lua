--- Runs a program under several settings of Lua's own collector, and chooses one. Nothing is
--- predicted: models of that collector miss its peak by far.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local tuning = {}

--- The first is how the command lua5.4 starts.
tuning.SETTINGS = {
  'collectgarbage("generational")',
  'collectgarbage("generational", 10, 30)',
  'collectgarbage("generational", 50, 200)',
  'collectgarbage("incremental", 110)',
  'collectgarbage("incremental", 120)',
  'collectgarbage("incremental", 150)',
  'collectgarbage("incremental", 200)',
  'collectgarbage("incremental", 400)',
}

local MARGIN = 0.05 -- a difference in time or memory below this is none

local RUNAWAY = 10 -- times the default's time or memory
local LEAST_LIMITS = { most_bytes = 32000000, most_cpu_ns = 1000000000, most_ns = 30000000000 }
local MOST_BALLAST, BALLAST_PER_PEAK = 60000, 0.05

---@class gcsim.Tuned
---@field setting string
---@field cpu_ns integer The median. Like the peak, of the run that failed, if one did.
---@field peak_bytes integer The highest.
---@field fits boolean
---@field recommended boolean
---@field samples { cpu_ns: integer[], peak_bytes: integer[] }
---@field error? string

---@class gcsim.TuningPlan
---@field words string[] The interpreter, the script and its arguments.
---@field repeats integer
---@field max_heap? number
---@field output file* For what the first run prints.
---@field progress fun(done: integer, setting: string)

---@param outcome gcsim.TrialOutcome
---@return string
local function ending(outcome)
  return outcome.signal and ("was killed (%s)"):format(outcome.signal)
    or outcome.has_raised and "ended in an error"
    or ("ended with status %s"):format(outcome.status)
end

--- Every run must read the same input: a file from the same place, or a copy of a pipe.
---@return file*? input
---@return boolean is_copy
local function open_input()
  if core.is_terminal(io.stdin) then
    return nil, false
  elseif core.file_identity(io.stdin) then
    return io.stdin, false
  end
  local copy, problem = io.tmpfile()
  return copy or failure.input("cannot make a copy of standard input: %s", problem), true
end

--- The first run shows what the program prints, warms the caches and sets the limits. It is not
--- one of the samples.
---@param plan gcsim.TuningPlan
---@return gcsim.TrialOutcome
---@return table limits With the input, they are the settings that all later runs share.
local function run_first(plan)
  local input, is_copy = open_input()
  local ceiling, start = core.memory_limit() // 2, core.now_ns()
  local first = core.trial(plan.words, {
    setting = tuning.SETTINGS[1],
    most_bytes = ceiling,
    input = input,
    copies_input = is_copy,
    output = plan.output,
    errors = io.stderr,
  })
  if first.exceeded then
    failure.input("%s was stopped at %s, half of all memory", plan.words[2], units.bytes(ceiling))
  elseif first.signal or first.has_raised then
    failure.input("%s %s, so there is nothing to tune", plan.words[2], ending(first))
  end
  local usual = { most_bytes = first.peak_bytes, most_cpu_ns = first.cpu_ns }
  usual.most_ns = core.now_ns() - start
  local limits = {}
  for name, least in pairs(LEAST_LIMITS) do
    limits[name] = math.max(RUNAWAY * usual[name], least)
  end
  local allowed = math.max(limits.most_bytes, (plan.max_heap or 0) + MOST_BALLAST)
  limits.most_bytes = math.floor(math.min(allowed, ceiling))
  return first, tables.merge(limits, { input = input })
end

---@param outcome gcsim.TrialOutcome
---@param first gcsim.TrialOutcome
---@param limits table
---@return string?
local function fault_of(outcome, first, limits)
  local limit = limits[outcome.exceeded]
  if outcome.exceeded == "most_bytes" then
    return ("ran away: stopped at %s of memory"):format(units.bytes(limit))
  elseif outcome.exceeded == "most_cpu_ns" then
    return ("ran away: stopped after %s of processor time"):format(units.time(limit))
  elseif outcome.exceeded then
    return ("hung: stopped after %s"):format(units.time(limit))
  elseif outcome.has_raised or outcome.status ~= first.status then
    return ending(outcome) .. ", unlike the first run"
  end
end

---@param rows gcsim.Tuned[]
---@param figure "cpu_ns"|"peak_bytes"
---@return gcsim.Tuned?
local function lowest(rows, figure)
  local best
  for _, row in ipairs(rows) do
    best = (not best or row[figure] < best[figure]) and row or best
  end
  return best
end

--- With a limit, the fastest that fits. Without, the smallest that is no slower than the default.
---@param rows gcsim.Tuned[] The default first.
---@param has_limit boolean
---@return gcsim.Tuned?
function tuning.choose(rows, has_limit)
  local default = rows[1]
  local fitting = tables.map(rows, function(row)
    return row.fits and row or nil
  end)
  if has_limit or default.error then
    return lowest(fitting, has_limit and "cpu_ns" or "peak_bytes")
  end
  ---@param row gcsim.Tuned
  local better = tables.map(fitting, function(row)
    local is_smaller = row.peak_bytes < default.peak_bytes * (1 - MARGIN)
    return is_smaller and row.cpu_ns <= default.cpu_ns * (1 + MARGIN) and row or nil
  end)
  return lowest(better, "peak_bytes") or default
end

--- The peak depends on where the cycles happen to fall, so each round starts with more ballast.
--- Each also starts at another setting, so that a machine that drifts affects them alike.
---@param plan gcsim.TuningPlan
---@return gcsim.Tuned[] rows The default first.
---@return gcsim.TrialOutcome first The run before the rounds.
function tuning.run(plan)
  local first, limits = run_first(plan)
  local rows = tables.map(tuning.SETTINGS, function(setting)
    return { setting = setting, recommended = false, samples = { cpu_ns = {}, peak_bytes = {} } }
  end)
  local most_ballast = math.min(MOST_BALLAST, BALLAST_PER_PEAK * first.peak_bytes)
  for round = 0, plan.repeats - 1 do
    local ballast = math.floor(most_ballast * round / math.max(plan.repeats - 1, 1))
    for turn = 0, #rows - 1 do
      local row = rows[(turn + 3 * round) % #rows + 1]
      if not row.error then
        plan.progress(round * #rows + turn, row.setting)
        local settings = tables.merge(limits, { setting = row.setting, ballast_bytes = ballast })
        local outcome = core.trial(plan.words, settings)
        row.error = fault_of(outcome, first, limits)
        row.cpu_ns, row.peak_bytes = outcome.cpu_ns, outcome.peak_bytes
        table.insert(row.samples.cpu_ns, outcome.cpu_ns)
        table.insert(row.samples.peak_bytes, outcome.peak_bytes)
      end
    end
  end
  for _, row in ipairs(rows) do
    if not row.error then
      row.cpu_ns = statistics.median(row.samples.cpu_ns)
      row.peak_bytes = select(2, statistics.range(row.samples.peak_bytes))
    end
    row.fits = not row.error and row.peak_bytes <= (plan.max_heap or math.huge)
  end
  local chosen = tuning.choose(rows, plan.max_heap ~= nil)
  if chosen then
    chosen.recommended = true
  end
  return rows, first
end

return tuning
