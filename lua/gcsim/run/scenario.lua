--- Turns what a user calls a scenario (a table, a function, a file or a bundled name) into a
--- definition that is checked and complete.
local bundled = require "gcsim.bundled"
local failure = require "gcsim.failure"
local inputs = require "gcsim.run.input"
local scripts = require "gcsim.run.script"
local tables = require "gcsim.tables"

local scenarios = {}

---@class gcsim.Scenario
---@field description? string
---@field options? table Defaults for the options of `gcsim.new`.
---@field params? table Defaults for the parameters.
---@field guard? boolean Whether to stop a marker or a collector in Lua that would never end.
---@field tape? boolean Whether comparisons and searches replay it from a tape, unasked.
---@field show? { options: table?, params: table? } Defaults that `gcsim show` puts over those.
---@field run fun(vm: gcsim.VM, params: table)

---@class gcsim.Definition
---@field description string
---@field options table
---@field params table
---@field guard? boolean
---@field tape boolean
---@field show { options: table, params: table }
---@field param_types? table<string, string> The parameters that it takes; nil if it takes any.
---@field run fun(vm: gcsim.VM, params: table)

---@class gcsim.OpenScenario
---@field name string
---@field digest? string Identifies a file's content, once `define` has been called.
---@field define fun(): gcsim.Definition Loads a file afresh at each call.
---@field is_trusted? boolean Whether it is known to catch no error of the VM.
---@field script? gcsim.Script Its source, if it is a Lua file.
---@field input? gcsim.Input The heap's file that it reads, which whoever opened it closes.

local FIELD_TYPES =
  { description = "string", options = "table", params = "table", guard = "boolean" }

-- Other fields are the author's own business, but these would be ignored by mistake.
local NEAR_MISSES = { option = "options", param = "params", parameters = "params" }

---@param value any
---@return table
local function table_or_empty(value)
  return type(value) == "table" and value or {}
end

---@param scenario gcsim.Scenario
---@param show_params table
---@return table<string, string>?
local function param_types(scenario, show_params)
  local signature = debug.getinfo(scenario.run, "u")
  if not scenario.params and (signature.nparams >= 2 or signature.isvararg) then
    return nil
  end
  local types = {}
  for name, default in pairs(tables.merge(show_params, scenario.params or {})) do
    types[name] = type(default)
  end
  return types
end

---@param name string
---@param scenario any
---@return gcsim.Definition
local function define(name, scenario)
  if type(scenario) == "function" then
    scenario = { run = scenario }
  elseif type(scenario) ~= "table" then
    local advice = "a scenario ends with `return function(vm) ... end` or `return { run = ... }`"
    failure.input("%s returns %s, but %s", name, type(scenario), advice)
  end
  if type(scenario.run) ~= "function" then
    failure.input("%s: a scenario's table needs a function `run`", name)
  end
  for _, field in ipairs(tables.keys(scenario)) do
    local wanted, found = FIELD_TYPES[field], type(scenario[field])
    if wanted and wanted ~= found then
      failure.input("%s: `%s` must be a %s, not a %s", name, field, wanted, found)
    elseif NEAR_MISSES[field] then
      failure.input("%s: the field `%s` should be `%s`", name, field, NEAR_MISSES[field])
    end
  end
  local show = table_or_empty(scenario.show)
  show = { options = table_or_empty(show.options), params = table_or_empty(show.params) }
  return {
    description = scenario.description or "",
    options = scenario.options or {},
    params = scenario.params or {},
    param_types = param_types(scenario, show.params),
    show = show,
    guard = scenario.guard,
    tape = scenario.tape == true,
    run = function(vm, params)
      failure.call_users(name, scenario.run, vm, params)
    end,
  }
end

---@param name string
---@param script gcsim.Script
---@return gcsim.OpenScenario
local function from_script(name, script)
  local scenario = { name = name, script = script }
  function scenario.define()
    local definition = define(script.name, script:run())
    scenario.digest = scenario.digest or script:digest()
    return definition
  end
  return scenario
end

--- A heap's file is loaded or replayed, then collected once, which leaves its survivors.
---@param name string
---@param input gcsim.Input
---@return gcsim.OpenScenario
local function from_heap(name, input)
  return {
    name = name,
    input = input,
    is_trusted = true,
    digest = input:digest(),
    define = function()
      local definition = define(name, function(vm, params)
        input:fill(vm, params.cut)
        input:blamed(vm.collect, vm)
      end)
      definition.tape = input.format == "trace"
      definition.param_types = input.format == "snapshot" and { cut = "string" } or {}
      return definition
    end,
  }
end

---@param path string
---@return gcsim.OpenScenario
local function from_file(path)
  local input = inputs.open(path)
  if input.format ~= "lua" then
    return from_heap(path, input)
  end
  local script = scripts.new(input.name, input:text(), path ~= "-" and path or nil)
  input:close()
  if not inputs.format_of_path(path) then
    local _, problem = load(script.text, "@" .. script.name, "t")
    if problem then
      failure.input("%s is no heap snapshot or trace, and no scenario: %s", input.name, problem)
    end
  end
  return from_script(path, script)
end

--- A word that is neither a bundled name nor a file is more likely a misspelt name.
---@param word string
local function refuse_unknown_name(word)
  if word ~= "-" and not word:find("[./]") then
    local file <close> = io.open(word)
    if not file then
      local message = "unknown scenario '%s': give a file with its extension, or one of %s"
      failure.usage(message, word, table.concat(scenarios.bundled(), ", "))
    end
  end
end

--- The names of the bundled scenarios.
---@return string[]
function scenarios.bundled()
  return bundled.names("scenarios")
end

---@param source gcsim.ScenarioSource
---@return gcsim.OpenScenario
function scenarios.open(source)
  if type(source) == "table" or type(source) == "function" then
    return {
      name = "scenario",
      define = function()
        return define("scenario", source)
      end,
    }
  elseif type(source) ~= "string" then
    failure.usage("a scenario is a table, a function, a file or a name, not %s", tostring(source))
  elseif tables.contains(scenarios.bundled(), source) then
    local file = source .. ".lua"
    local scenario = from_script(source, scripts.read(bundled.path("scenarios/" .. file), file))
    scenario.is_trusted = true
    return scenario
  end
  ---@cast source string
  refuse_unknown_name(source)
  return from_file(source)
end

return scenarios
