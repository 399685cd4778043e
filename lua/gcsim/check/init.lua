--- Looks for a program on which a marker, a collector or a built-in configuration fails, and
--- shrinks it. If there is none, it measures how the user's code scales.
local budgets = require "gcsim.check.budget"
local check_settings = require "gcsim.check.settings"
local configurations = require "gcsim.run.configuration"
local failure = require "gcsim.failure"
local growth = require "gcsim.check.growth"
local interrupt = require "gcsim.run.guard.interrupt"
local scripts = require "gcsim.run.script"
local searches = require "gcsim.check.search"
local shrink = require "gcsim.check.shrink"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"
local writer = require "gcsim.check.writer"

local check = {}

---@class gcsim.Verdict
---@field ok boolean
---@field programs integer How many ran, the failing one included.
---@field fault? gcsim.FaultKind
---@field error? string The error that the shrunk program ends with.
---@field program? string[] The shrunk program: a line of Lua for each operation.
---@field scenario? string The same as the text of a scenario file.
---@field left_out string[] What the check has not looked at, in words.
---@field time? "linear"|"superlinear"
---@field space? "constant"|"growing"
---@field growth? gcsim.Growths The figures behind those two.

--- What is checked, and how.
---@class gcsim.Exam
---@field role? "strategy"|"collector" The option that the user's code stands for.
---@field path? string The file of that code.
---@field loader? gcsim.Loader Gives that code. A built-in configuration has none.
---@field chosen table The user's other options, which override a program's own.
---@field options table Every option, with its value.
---@field settings gcsim.CheckSettings
---@field budget gcsim.Budget

--- For each role, options that are valid wherever the user's code would be.
local STAND_INS = {
  strategy = { strategy = function() end },
  collector = {
    heap_size = 1024,
    collector = function()
      return { alloc = function() end }
    end,
  },
}

---@param code function|string A function, or the path of a file that returns one.
---@param role "strategy"|"collector"
---@return gcsim.Loader
local function loader_of(code, role)
  if type(code) == "function" then
    return function()
      return code
    end
  end
  local is_read, script = pcall(scripts.read, code)
  return function()
    return is_read and script:returned_function(role) or error(script)
  end
end

--- Checks the options and the settings.
---@param code function|string|nil
---@param role? "strategy"|"collector"
---@param chosen table
---@param given? gcsim.CheckSettings
---@return gcsim.Exam
function check.prepare(code, role, chosen, given)
  local settings = check_settings.complete(given, role)
  check_settings.refuse_among(chosen)
  if type(chosen.heap_size) == "string" then
    failure.usage("a check takes heap_size in bytes, not as '%s'", chosen.heap_size)
  elseif role == "collector" and chosen.max_heap then
    failure.usage("a check fills a collector's heap, so it takes no max_heap")
  end
  local options = configurations.new(tables.merge(STAND_INS[role] or {}, chosen)).options
  if type(chosen.policy) == "function" then
    failure.usage("a check needs a policy with a name, which it can write into a scenario")
  end
  return {
    role = role,
    path = type(code) == "string" and code or nil,
    loader = code and role and loader_of(code, role),
    chosen = chosen,
    options = options,
    settings = settings,
    budget = budgets.new(code and settings.timeout or math.huge),
  }
end

--- Adds the growth to the verdict.
---@param verdict gcsim.Verdict
---@param search gcsim.FaultSearch
---@return gcsim.Fault? fault If the settings forbid that growth.
local function grade_growth(verdict, search)
  local settings = search.exam.settings
  if settings.depth < growth.LEAST_DEPTH then
    local remark = "growth, which needs a depth of " .. units.count(growth.LEAST_DEPTH)
    search.remarks[#search.remarks + 1] = remark
    return
  end
  verdict.growth = growth.measure(search)
  if verdict.growth then
    verdict.time, verdict.space = growth.classify(verdict.growth)
    for _, aspect in ipairs { "time", "space" } do
      if settings[aspect] ~= "any" and settings[aspect] ~= verdict[aspect] then
        local evidence = growth.describe(verdict.growth)[aspect]
        local message = ("its %s is not %s: %s"):format(aspect, settings[aspect], evidence)
        return { kind = aspect, message = message }
      end
    end
  end
end

--- Runs all the programs, as far as the first fault.
---@param verdict gcsim.Verdict
---@param search gcsim.FaultSearch
---@return gcsim.Fault? unmet A demand of the settings, which counts only if the code is right.
local function run_programs(verdict, search)
  search:run()
  if search.exam.loader and not search.fault and not search.refusal then
    local wrong_kind = search:test_kind()
    local wrong_growth = not search.fault and grade_growth(verdict, search) or nil
    if not search.fault then
      search:add_slow_graphs()
    end
    return wrong_kind or wrong_growth
  end
end

--- Lua keeps only the end of a long path.
---@param message string
---@param path? string
---@return string
local function with_whole_path(message, path)
  local tail, rest = message:match("^%.%.%.(.-)(:%d+: .*)")
  return path and tail and path:sub(-#tail) == tail and path .. rest or message
end

---@param exam gcsim.Exam
---@return gcsim.Verdict
---@return gcsim.Program? failing
local function sit(exam)
  local search, verdict = searches.new(exam), { left_out = {} }
  local unmet = run_programs(verdict, search)
  local fault = search.fault or search.refusal
  if not fault then
    fault, verdict.left_out = unmet, search:left_out()
  elseif fault.kind == "slow" then
    local seconds, programs = exam.settings.timeout, units.several(search.count, "program")
    fault.message = ("its %g s ran out after %s; --timeout gives more"):format(seconds, programs)
    verdict.left_out[1] = "all that would have followed"
  elseif fault.program then
    fault = shrink.smallest(fault, exam)
    verdict.left_out[1] = exam.budget:is_spent() and "further shrinking" or nil
  end
  verdict.ok, verdict.programs = not fault, search.count
  if fault then
    verdict.fault, verdict.error = fault.kind, with_whole_path(fault.message, exam.path)
  end
  if fault and fault.program then
    verdict.program, verdict.scenario =
      writer.lines(fault.program.operations), writer.scenario(fault)
  end
  return verdict, fault and fault.program
end

---@param exam gcsim.Exam
---@return gcsim.Verdict
---@return gcsim.Program? failing The shrunk program.
function check.examine(exam)
  local caller_seed = math.random(0)
  local outcome = interrupt.defer(function()
    return { sit(exam) }
  end)
  math.randomseed(caller_seed)
  return outcome[1], outcome[2]
end

--- Takes the user's code out of the options.
---@param options table
---@return function|string|nil code
---@return "strategy"|"collector"|nil role
local function take_code(options)
  for _, role in ipairs { "collector", "strategy" } do
    local code = options[role]
    if scripts.is_path(code) or type(code) == "function" then
      options[role] = nil
      return code, role
    end
  end
end

--- The verdict on whatever the options name.
---@param options table It loses the user's code.
---@param settings? gcsim.CheckSettings
---@return gcsim.Verdict
function check.verdict_on(options, settings)
  local code, role = take_code(options)
  return (check.examine(check.prepare(code, role, options, settings)))
end

--- Runs a marker, a collector or a built-in configuration against directed and random programs, and
--- shrinks the first that fails.
---@param strategy? gcsim.Marker|string A function, a .lua file that returns one, or a name.
---@param options? table Options of `gcsim.new`. The collector may be a .lua file.
---@param settings? gcsim.CheckSettings
---@return gcsim.Verdict
function check.run(strategy, options, settings)
  local verdict = failure.blame_caller(function()
    local chosen = tables.merge(failure.optional_table(options, "options"), { strategy = strategy })
    return check.verdict_on(chosen, settings)
  end)
  return verdict
end

return check
