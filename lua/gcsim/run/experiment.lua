--- A scenario with its parameters and seed: the part that is the same in every run.
local complete_settings = require("gcsim.run.settings").complete
local configurations = require "gcsim.run.configuration"
local core = require "gcsim.core"
local disturbance = require "gcsim.run.disturbance"
local failure = require "gcsim.failure"
local guarded_collector = require "gcsim.run.guard.collector"
local guards = require "gcsim.run.guard"
local locale = require "gcsim.run.locale"
local results = require "gcsim.run.result"
local scenarios = require "gcsim.run.scenario"
local searches = require "gcsim.run.search"
local sizes = require "gcsim.run.sizes"
local tables = require "gcsim.tables"
local tapings = require "gcsim.run.taping"

local experiments = {}

-- Otherwise a scenario that captures Lua's heap would find the results of the runs before it.
core.leave_out_of_captures(debug.getinfo(1, "S").source:match("^(.*)run/"))

experiments.MAX_REPEATS = 1000

-- Beyond this, a heap that was sized to fit counts as too small, although the run would end.
local MOST_MARKS_PER_ALLOCATION = 100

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
---@field search gcsim.Search
---@field maps_space? boolean Whether results get a map of the address space.
---@field watcher? gcsim.Watcher
---@field shown? boolean
---@field invocation string Marks the results whose runs took turns.
---@field caller_seed integer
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
    shown = shown,
    invocation = ("%x-%x"):format(os.time(), core.now_ns()),
    caller_seed = math.random(0),
  }, Experiment)
  self.definition = self:define()
  self.unused = self.definition
  self.search = searches.new(self)
  self.taping = tapings.new(function(vm)
    local definition = self:define()
    local _ <close> = locale.keep()
    math.randomseed(self.seed)
    definition.run(vm, self:params(definition))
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

--- Turns a `heap_size` that is a multiple into bytes. The first one takes some runs.
---@param configuration gcsim.Configuration
---@return gcsim.Configuration
function Experiment:fit(configuration)
  if not configuration.multiple then
    return configuration
  end
  local base = self.search:base(configuration.options).size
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
    local vm <close> = core.new(arguments)
    if watch then
      watch(vm)
    end
    if configuration.fitted_size then
      core.fail_when_thrashing(vm, MOST_MARKS_PER_ALLOCATION)
    end
    use(vm, function()
      if tape then
        return tape:replay(vm)
      end
      definition.run(vm, params)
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
    if self.maps_space then
      core.keep_space_map(vm)
    end
    if self.watcher then
      self.watcher.start(vm, configuration)
    end
    results.add_figures(result, vm, disturbance.time(program))
    if self.watcher then
      self.watcher.finish(vm)
    end
  end, tape)
end

--- Runs the scenario once, in a new VM.
---@param configuration gcsim.Configuration
---@param tape? gcsim.Tape
---@return gcsim.Result result
---@return any problem The error value itself, when the result has `error`.
function Experiment:run(configuration, tape)
  local result = results.new(self, configuration)
  local ok, problem = failure.pcall(self.measure, self, configuration, result, tape)
  if not ok and tape then -- only the script knows the line, and whether it would catch the error
    result, problem = self:run(configuration)
    if not result.error then
      self.taping:disown()
    end
  elseif not ok then
    result.error = failure.message(problem)
    local lack = configuration.options.heap_size and failure.lack_of_room(problem)
    result.too_small = lack and lack.kind
  end
  result.taped = tape ~= nil and self.taping.recorded ~= nil
  return result, problem
end

return experiments
