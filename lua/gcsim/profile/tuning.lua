--- Runs a program under several settings of Lua's own collector, and chooses one. Nothing is
--- predicted: models of that collector miss its peak by far.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local settings = require "gcsim.profile.tuning_settings"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local tuning = {}

local STANDARD_INPUT = { ["-"] = true, ["/dev/stdin"] = true, ["/dev/fd/0"] = true }

local MARGIN = 0.05 -- a difference in time or memory below this is none

local RUNAWAY = 10 -- times the default's time or memory
local LEAST_LIMITS = { most_bytes = 32000000, most_cpu_ns = 1000000000, most_ns = 30000000000 }
local MOST_BALLAST, BALLAST_PER_PEAK = 60000, 0.05

-- Two runs did unlike work if what they allocate differs by more than both of these.
local UNLIKE_SHARE, UNLIKE_BYTES = 0.2, 2000

-- Without a C library, gcsim and malloc's waste keep a process within this, by Lua's memory.
local USUAL_BYTES, USUAL_RATIO = 16000000, 3

---@class gcsim.Tuned
---@field setting string
---@field cpu_ns integer The median. Like the peak, of the run that failed, if one did.
---@field peak_bytes integer The highest.
---@field process_peak_bytes integer The highest resident memory of the whole process.
---@field replaces? string[] The lines at which the program sets the collector itself.
---@field fits boolean
---@field recommended boolean
---@field samples { cpu_ns: integer[], peak_bytes: integer[], process_peak_bytes: integer[] }
---@field error? string

---@class gcsim.TuningPlan
---@field words string[] The interpreter, the script and its arguments.
---@field settings string[] The statements to try, the default first.
---@field repeats integer
---@field max_heap? number
---@field output file* For what the first run prints.
---@field progress fun(done: integer, total: integer, setting: string)
---@field on_own_setting fun(own: gcsim.OwnSetting)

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
  local script, input, is_copy = plan.words[2], open_input()
  local ceiling, start = core.memory_limit() // 2, core.now_ns()
  local first = core.trial(plan.words, {
    most_bytes = ceiling,
    input = input,
    copies_input = is_copy,
    output = plan.output,
    errors = io.stderr,
  })
  if first.exceeded then
    failure.input("%s was stopped at %s, half of all memory", script, units.bytes(ceiling))
  elseif first.signal or first.has_raised then
    failure.input("%s %s, so there is nothing to tune", script, ending(first))
  elseif not (STANDARD_INPUT[script] or core.file_identity(script)) then
    failure.input(
      "%s is no file that can be read again. Save the script, or pipe it to: gcsim tune -",
      script
    )
  end
  local usual = { most_bytes = first.peak_bytes, most_cpu_ns = first.cpu_ns }
  usual.most_ns = core.now_ns() - start
  local limits = {}
  for name, least in pairs(LEAST_LIMITS) do
    limits[name] = math.max(RUNAWAY * usual[name], least)
  end
  local allowed = math.max(limits.most_bytes, plan.max_heap or 0)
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

---@param outcome gcsim.TrialOutcome
---@param first gcsim.TrialOutcome
---@return string?
local function difference_in_work(outcome, first)
  local now, before = outcome.allocated_bytes, first.allocated_bytes
  if math.abs(now - before) > math.max(UNLIKE_SHARE * math.max(now, before), UNLIKE_BYTES) then
    return ("allocated %s, and the first %s"):format(units.bytes(now), units.bytes(before))
  end
end

--- Returns a function that makes one more run, and gives its outcome and its fault, if any.
---
--- A run that is unlike the first may owe that to its setting, or the program may have run out of
--- work. To tell which, the first run is repeated exactly.
---@param plan gcsim.TuningPlan
---@param first gcsim.TrialOutcome
---@param limits table
---@return fun(change: table): gcsim.TrialOutcome, string?
local function runner(plan, first, limits)
  local runs = 1
  local function run(change)
    runs = runs + 1
    local outcome = core.trial(plan.words, tables.merge(limits, change))
    local fault = fault_of(outcome, first, limits)
    return outcome, fault, fault or difference_in_work(outcome, first)
  end
  return function(change)
    local outcome, fault, difference = run(change)
    if difference and (change.setting or change.ballast_bytes > 0) then
      difference = select(3, run {})
    end
    if difference then
      failure.input(
        "%s does not do the same work each time: under the same setting, run %d %s. Does it use "
          .. "up its input, or keep a result for the next run? Every run must start alike.",
        plan.words[2],
        runs,
        difference
      )
    end
    return outcome, fault
  end
end

---@param rows gcsim.Tuned[]
---@param figure string
---@return gcsim.Tuned?
local function lowest(rows, figure)
  local best
  for _, row in ipairs(rows) do
    best = (not best or row[figure] < best[figure]) and row or best
  end
  return best
end

--- The figure that says how large the program is. Lua's peak is exact, but misses the point if
--- most of the memory is a C library's.
---@param rows gcsim.Tuned[]
---@return "peak_bytes"|"process_peak_bytes"
function tuning.size_figure(rows)
  for _, row in ipairs(rows) do
    if not row.error and row.process_peak_bytes > USUAL_BYTES + USUAL_RATIO * row.peak_bytes then
      return "process_peak_bytes"
    end
  end
  return "peak_bytes"
end

--- With a limit, the fastest that fits. Without, the smallest that is no slower than the default.
---@param rows gcsim.Tuned[] The default first.
---@param has_limit boolean
---@return gcsim.Tuned?
function tuning.choose(rows, has_limit)
  local default, size = rows[1], tuning.size_figure(rows)
  local fitting = tables.filter(rows, function(row)
    return row.fits
  end)
  if has_limit or default.error then
    return lowest(fitting, has_limit and "cpu_ns" or size)
  end
  ---@param row gcsim.Tuned
  local better = tables.filter(fitting, function(row)
    local is_smaller = row[size] < default[size] * (1 - MARGIN)
    return is_smaller and row.cpu_ns <= default.cpu_ns * (1 + MARGIN)
  end)
  return lowest(better, size) or default
end

---@param statements string[]
---@param own? gcsim.OwnSetting
---@return gcsim.Tuned[]
local function new_rows(statements, own)
  local all = tables.append({ own and own.statement }, statements)
  return tables.map(tables.unique(all), function(setting)
    local samples = { cpu_ns = {}, peak_bytes = {}, process_peak_bytes = {} }
    return {
      setting = setting,
      replaces = own and own.places,
      recommended = false,
      samples = samples,
    }
  end)
end

--- The peak depends on where the cycles happen to fall, so each round starts with more ballast.
--- Each also starts at another setting, so that a machine that drifts affects them alike.
---@param plan gcsim.TuningPlan
---@return gcsim.Tuned[] rows The default first. It is the program as it stands.
---@return gcsim.TrialOutcome first The run before the rounds.
function tuning.run(plan)
  local first, limits = run_first(plan)
  local own = settings.own(first)
  if own then
    plan.on_own_setting(own)
  end
  local rows, run = new_rows(plan.settings, own), runner(plan, first, limits)
  local placing = own and { own_place = own.places[1], replaces_stop = first.is_stopped } or {}
  local most_ballast = math.min(MOST_BALLAST, BALLAST_PER_PEAK * first.peak_bytes)
  for round = 0, plan.repeats - 1 do
    local ballast = math.floor(most_ballast * round / math.max(plan.repeats - 1, 1))
    for turn = 0, #rows - 1 do
      local row = rows[(turn + 3 * round) % #rows + 1]
      if not row.error then
        plan.progress(round * #rows + turn, plan.repeats * #rows, row.setting)
        local change = row == rows[1] and {} or tables.merge(placing, { setting = row.setting })
        local outcome, fault = run(tables.merge(change, { ballast_bytes = ballast }))
        row.error = fault
        for figure, samples in pairs(row.samples) do
          row[figure] = outcome[figure]
          table.insert(samples, outcome[figure])
        end
      end
    end
  end
  for _, row in ipairs(rows) do
    if not row.error then
      row.cpu_ns = statistics.median(row.samples.cpu_ns)
      row.peak_bytes = select(2, statistics.range(row.samples.peak_bytes))
      row.process_peak_bytes = select(2, statistics.range(row.samples.process_peak_bytes))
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
