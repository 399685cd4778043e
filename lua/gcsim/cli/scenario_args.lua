--- The arguments that name an experiment: SCENARIO, --param, --seed and --tape.
local console = require "gcsim.cli.console"
local experiments = require "gcsim.run.experiment"
local failure = require "gcsim.failure"
local flags = require "gcsim.cli.flags"
local numbers = require "gcsim.cli.numbers"
local tables = require "gcsim.tables"

local scenario_args = {}

--- Declares them on an argparse command.
---@param command table
function scenario_args.add(command)
  command:argument(
    "scenario",
    "A name from gcsim list, a .lua, .heapsnapshot or .trace file, or - for standard input."
  )
  command
    :option(
      "--param",
      "Set a parameter of the scenario. For a snapshot, each cut=NAME clears a property."
    )
    :argname("NAME=VALUE")
    :count("*")
  command:option("--seed", "The seed of math.random in every run.", "1"):argname("N")
end

--- Declares --tape, for a command that times a scenario or runs it often.
---@param command table
function scenario_args.add_tape(command)
  command
    :option("--tape", "Record the scenario's calls once, and replay them without the script.")
    :argname("[BOOL]")
end

--- Reads a parameter as the type of its default. With no default, its text decides.
---@param name string
---@param wanted? string
---@param text string
---@return any
local function param_value(name, wanted, text)
  local what = "--param " .. name
  if wanted == "number" or not wanted and text:find("%d") and numbers.parse(text) then
    return (flags.number(what, text))
  elseif wanted == "boolean" or not wanted and (text == "true" or text == "false") then
    return flags.boolean(what, text)
  elseif wanted and wanted ~= "string" then
    failure.usage("%s is a %s, which only Lua can give; use gcsim.run", what, wanted)
  end
  return text
end

---@param args table What argparse parsed.
---@param settings? table Those of `gcsim.Settings`, and `shown`, which is true for `gcsim show`.
---@return gcsim.Experiment
function scenario_args.open(args, settings)
  settings = tables.merge(settings or {}, { seed = flags.number("--seed", args.seed) })
  settings.tape = args.tape and flags.boolean("--tape", args.tape)
  local shown = settings.shown
  settings.shown = nil
  local experiment, params = experiments.open(args.scenario, settings, shown), {}
  for _, assignment in ipairs(args.param) do
    local name, text = assignment:match("^%s*([^=]-)%s*=(.*)$")
    if not name or name == "" then
      failure.usage("--param takes NAME=VALUE, not '%s'", assignment)
    end
    local value, earlier = param_value(name, experiment:param_type(name), text), params[name]
    if earlier ~= nil and name == "cut" and experiment.scenario.input then
      value = tables.append(type(earlier) == "table" and earlier or { earlier }, { value })
    elseif earlier ~= nil then
      failure.usage("--param %s is given twice, and takes one value", name)
    end
    params[name] = value
  end
  experiment:set_params(params)
  experiment.on_base = function()
    console.status("finding the peak of the live heap")
  end
  experiment.taping.on_record = function()
    console.status("recording a tape")
  end
  return experiment
end

return scenario_args
