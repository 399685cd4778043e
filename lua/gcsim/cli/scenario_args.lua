--- The arguments that name an experiment: SCENARIO, --param and --seed.
local experiments = require "gcsim.run.experiment"
local failure = require "gcsim.failure"
local flags = require "gcsim.cli.flags"
local numbers = require "gcsim.cli.numbers"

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
      "Set a parameter of the scenario. For a snapshot, cut=NAME clears a property."
    )
    :argname("NAME=VALUE")
    :count("*")
  command:option("--seed", "The seed of math.random in every run.", "1"):argname("N")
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
---@param repeats? number
---@return gcsim.Experiment
function scenario_args.open(args, repeats)
  local seed = flags.number("--seed", args.seed)
  local experiment = experiments.open(args.scenario, { seed = seed, repeats = repeats })
  local params = {}
  for _, assignment in ipairs(args.param) do
    local name, text = assignment:match("^%s*([^=]-)%s*=(.*)$")
    if not name or name == "" then
      failure.usage("--param takes NAME=VALUE, not '%s'", assignment)
    end
    params[name] = param_value(name, experiment:param_type(name), text)
  end
  experiment:set_params(params)
  return experiment
end

return scenario_args
