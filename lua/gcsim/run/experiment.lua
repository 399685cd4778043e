--- A scenario with its parameters and seed: the part that is the same in every run.
local bases = require "gcsim.run.base"
local complete_settings = require("gcsim.run.settings").complete
local configurations = require "gcsim.run.configuration"
local core = require "gcsim.core"
local disturbance = require "gcsim.run.disturbance"
local failure = require "gcsim.failure"
local guarded_collector = require "gcsim.run.guard.collector"
local guards = require "gcsim.run.guard"
local locale = require "gcsim.run.locale"
local places = require "gcsim.places"
local results = require "gcsim.run.result"
local scenarios = require "gcsim.run.scenario"
local sizes = require "gcsim.run.sizes"
local tables = require "gcsim.tables"
local tapings = require "gcsim.run.taping"
local traits = require "gcsim.run.traits"

local experiments = {}

-- Otherwise a scenario that captures Lua's heap would find the results of the runs before it.
core.leave_out_of_captures(debug.getinfo(1, "S").source:match("^(.*)run/"))

experiments.MAX_REPEATS = 1000

local SETTINGS = {
  tape = "boolean",
  retries = { 0, 0, experiments.MAX_REPEATS },
  repeats = { 1, 1, experiments.MAX_REPEATS },
  seed = { 1, math.mininteger, math.maxinteger },
}

---@class gcsim.Watcher
---@field start fun(vm: gcsim.VM, configuration: gcsim.Configuration) Called before each run.
---@field finish fun(vm: gcsim.VM) Called after each run that succeeds, outside its timings.

---@class gcsim.Experiment
---@field scenario gcsim.OpenScenario
---@field definition gcsim.Definition From the first load, to check options and parameters against.
---@field unused? gcsim.Definition That same one, until a run takes it.
---@field overrides table The caller's parameters.
---@field seed integer
---@field repeats integer
---@field retries integer
---@field taping gcsim.Taping
---@field bases table<integer, gcsim.Base> By alignment.
---@field on_base? function Called before one is measured.
---@field last_success? gcsim.Result Of a search for the smallest heap.
---@field maps_space? boolean Whether results get a map of the address space.
---@field watcher? gcsim.Watcher
---@field shown? boolean
---@field invocation string Marks the results whose runs took turns.
---@field caller_seed integer
---@field script_draws? boolean Whether it drew from `math.random` while it was recorded.
local Experiment = {}
Experiment.__index = Experiment

---@param source gcsim.ScenarioSource
---@param settings? gcsim.Settings
---@param shown? boolean Whether the scenario's defaults for `gcsim show` apply.
---@return gcsim.Experiment
function experiments.open(source, settings, shown)
  local complete = complete_settings(settings, SETTINGS)
  local self = setmetatable({
    seed = complete.seed,
    repeats = complete.repeats,
    retries = complete.retries,
    scenario = scenarios.open(source),
    overrides = {},
    bases = {},
    shown = shown,
    invocation = ("%x-%x"):format(os.time(), core.now_ns()),
    caller_seed = math.random(0),
  }, Experiment)
  self.definition = self:define()
  self.unused = self.definition
  self.taping = tapings.new(function(vm)
    local definition = self:define()
    local _ <close> = locale.keep()
    math.randomseed(self.seed)
    definition.run(vm, self:params(definition))
    self.script_draws = self:has_drawn()
  end, complete.tape, self.definition.tape)
  return self
end

--- Lua cannot restore its generator. Seeding it from its own earlier output keeps the caller's
--- numbers as repeatable, or as varied, as they were.
function Experiment:__close()
  math.randomseed(self.caller_seed)
  self.taping:close()
  if self.scenario.input then
    self.scenario.input:close()
  end
end

--- Whether anything has drawn from `math.random` since a run seeded it.
---@return boolean
function Experiment:has_drawn()
  local next_draw = math.random(0)
  math.randomseed(self.seed)
  return next_draw ~= math.random(0)
end

--- A definition that no run has used.
---@return gcsim.Definition
function Experiment:define()
  local unused = self.unused
  self.unused = nil
  math.randomseed(self.seed)
  local definition = unused or self.scenario.define()
  if self.shown then
    definition.options = tables.merge(definition.options, definition.show.options)
    definition.params = tables.merge(definition.params, definition.show.params)
  end
  return definition
end

--- The type of a parameter's default. Refuses a name that the scenario does not take.
---@param name any
---@return string? type Nil if the scenario declares no parameters, and takes any.
function Experiment:param_type(name)
  local types = self.definition.param_types
  if types and not types[name] then
    local known = table.concat(tables.map(tables.keys(types), tostring), ", ")
    local takes = known == "" and "none" or known
    failure.usage("unknown param '%s': %s takes %s", name, self.scenario.name, takes)
  end
  return types and types[name]
end

---@param params? table
function Experiment:set_params(params)
  params = failure.optional_table(params, "params")
  for _, name in ipairs(tables.keys(params)) do
    self:param_type(name)
    local value = params[name]
    if math.type(value) and math.type(self.definition.params[name]) == "integer" then
      value = math.tointeger(value) or value -- 1e6 is as good as 1000000
    end
    self.overrides[name] = value
  end
end

--- The parameters for one run, which is free to change them.
---@param definition gcsim.Definition
---@return table
function Experiment:params(definition)
  return tables.deep_copy(tables.merge(definition.params, self.overrides))
end

--- Checks options of the caller's together with the scenario's. Nothing runs.
---@param options? table
---@return gcsim.Configuration
function Experiment:check(options)
  options = failure.optional_table(options, "options")
  local configuration = configurations.new(options, self.definition.options, self.scenario.name)
  self.taping:expect(configuration, self.definition.options)
  return configuration
end

--- Of the options, only the alignment changes the base.
---@param options table
---@return gcsim.Base
function Experiment:base(options)
  local alignment = options.alignment
  if not self.bases[alignment] then
    self.taping:tape()
    if self.on_base then
      self.on_base()
    end
    self.bases[alignment] = bases.measure(self, alignment)
  end
  return self.bases[alignment]
end

--- What a built-in collector's live blocks take at their peak, even with no hole between them.
---@param options table
---@return integer bytes 0 if that is not known.
function Experiment:floor(options)
  local collector, base = traits.collectors[options.collector], self.bases[options.alignment]
  if not (collector and base) then
    return 0
  end
  local has_classes = not collector.moves
    and traits.uses_allocator(options)
    and options.allocator == "size-classes"
  return options.collector == "copying" and base.copying_size
    or has_classes and base.classes_size
    or base.size
end

--- Turns a `heap_size` that is a multiple into bytes.
---@param configuration gcsim.Configuration
---@return gcsim.Configuration
function Experiment:fit(configuration)
  if not configuration.multiple then
    return configuration
  end
  local base = self:base(configuration.options).size
  return configuration:fitted(sizes.times(configuration.multiple, base), base)
end

---@param options? table
---@return gcsim.Configuration configuration Ready to run.
function Experiment:configure(options)
  return self:fit(self:check(options))
end

--- Opens a new VM, and gives it to `use` with the function that runs the scenario in it.
---@param configuration gcsim.Configuration
---@param use fun(vm: gcsim.VM, program: function)
---@param tape? gcsim.Tape To replay in place of the script.
function Experiment:play(configuration, use, tape)
  local definition = self:define()
  local params = self:params(definition)
  local guard <close> = definition.guard and guards.new() or nil
  local _ <close> = locale.keep()
  local function in_new_vm(watch)
    local arguments = configuration:arguments(definition.options, guard)
    math.randomseed(self.seed)
    local vm <close> = configuration:open(arguments)
    if watch then
      watch(vm)
    end
    use(vm, function()
      if tape then
        return tape:replay(vm)
      end
      definition.run(vm, params)
      local _, problem = failure.attempt(vm.height, vm)
      if problem then
        failure.input("%s left no figures to read: %s", self.scenario.name, problem)
      end
    end)
  end
  if guard and configurations.is_lua(configuration.options.collector) then
    guarded_collector.call(guard, configuration.options.heap_size, in_new_vm)
  else
    in_new_vm()
  end
end

---@param configuration gcsim.Configuration
---@param result gcsim.Result Gets the figures.
---@param tape? gcsim.Tape
function Experiment:measure(configuration, result, tape)
  self:play(configuration, function(vm, program)
    local _ <close> = self.maps_space and results.mapping(result, vm)
    if self.watcher then
      self.watcher.start(vm, configuration)
    end
    results.add_figures(result, vm, disturbance.time(program))
    if self.watcher then
      self.watcher.finish(vm)
    end
  end, tape)
end

--- Runs the scenario once, in a new VM. A replay that fails has yet to be confirmed.
---@param configuration gcsim.Configuration
---@param tape? gcsim.Tape
---@return gcsim.Result result
---@return any problem The error value itself, when the result has `error`.
function Experiment:try(configuration, tape)
  local result = results.new(self, configuration)
  local ok, problem = failure.pcall(self.measure, self, configuration, result, tape)
  if tape and self.script_draws and self:has_drawn() then
    self.taping:disown("it shares math.random with a collector, a marker or a policy")
    return self:try(configuration)
  elseif not ok then
    results.add_failure(result, failure.message(problem), failure.lack_of_room(problem))
  end
  result.taped = tape ~= nil
  return result, problem
end

--- For a replay that failed where the script has just succeeded. Unless the script got past an
--- error of its own, the tape is at fault, and that is not hidden.
---@param message string The replay's error.
---@param earlier_error? gcsim.ErrorDetails The latest before the script ran.
function Experiment:account_for(message, earlier_error)
  if core.latest_error() ~= earlier_error then
    return self.taping:disown("it goes on after an error of the VM")
  end
  failure.input(
    "the tape of %s fails where its script does not: %s. That is a fault in gcsim, unless the "
      .. "scenario makes other calls each time that it runs. --tape false runs the script.",
    self.scenario.name,
    places.relocate(message)
  )
end

--- Puts a replay's failure to the script, which alone knows the line, and whether it would catch
--- the error.
---@param configuration gcsim.Configuration
---@param tried gcsim.Result From `Experiment:try`.
---@param problem any
---@return gcsim.Result result
---@return any problem
function Experiment:confirm(configuration, tried, problem)
  if not (tried.taped and tried.error) then
    return tried, problem
  end
  local earlier_error = core.latest_error()
  local result, script_problem = self:try(configuration)
  if not result.error and configuration:calls_lua() then
    self.taping:disown("its replay fails under a collector, a marker or a policy in Lua")
  elseif not result.error then
    self:account_for(tried.error, earlier_error)
  end
  result.taped = self.taping.recorded ~= nil
  return result, script_problem
end

---@param configuration gcsim.Configuration
---@param tape? gcsim.Tape
---@return gcsim.Result result
---@return any problem The error value itself, when the result has `error`.
function Experiment:run(configuration, tape)
  return self:confirm(configuration, self:try(configuration, tape))
end

return experiments
