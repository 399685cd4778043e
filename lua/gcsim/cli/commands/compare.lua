local compare = require "gcsim.run.compare"
local comparison = require "gcsim.cli.views.comparison"
local configurations = require "gcsim.run.configuration"
local console = require "gcsim.cli.console"
local exports = require "gcsim.cli.exports"
local failure = require "gcsim.failure"
local flags = require "gcsim.cli.flags"
local heading = require "gcsim.format.heading"
local notes = require "gcsim.cli.notes"
local output = require "gcsim.cli.output"
local results = require "gcsim.run.result"
local saved = require "gcsim.cli.views.saved"
local scenario_args = require "gcsim.cli.scenario_args"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"
local watchers = require "gcsim.cli.watcher"

local FEWEST_DEFAULT_REPEATS = 5

--- The options that tell the configurations apart.
---@param plan gcsim.Configuration[]
---@return string[]
local function varying_options(plan)
  local first = plan[1].chosen
  local varying = tables.map(tables.keys(first, configurations.ORDER), function(name)
    for _, configuration in ipairs(plan) do
      if configuration.chosen[name] ~= first[name] then
        return name
      end
    end
  end)
  return varying[1] and varying or { "strategy" }
end

--- Raises the reasons, each once, if no configuration ran.
---@param list gcsim.Result[]
local function require_one_success(list)
  if results.succeeded(list)[1] then
    return
  end
  local reasons = tables.distinct(list, function(result)
    return result.error
  end)
  local preface = #reasons > 1 and "every configuration failed:\n  " or ""
  failure.input("%s%s", preface, table.concat(reasons, "\n  "))
end

---@type gcsim.Command
return {
  summary = "Run a scenario under several configurations, side by side.",
  usage = "SCENARIO [options]",
  examples = {
    "gcsim compare shapes --param shape=random --param n=1M",
    "gcsim compare mine.lua --threshold 1k,10k,100k --policy interval",
    "gcsim compare gcbench --collector mark-sweep,generational,incremental",
  },

  configure = function(command)
    scenario_args.add(command)
    flags.add(command, "Options of the VM (each takes a list; with none, all strategies run)")
    command
      :option("--repeat", "Runs of each configuration. (default: 5, or more for a large grid)")
      :argname("N")
    output.add_format(command)
    exports.add(command)
  end,

  run = function(args, command_line)
    console.route_prints(args.format)
    local repeats = args["repeat"] and flags.number("--repeat", args["repeat"])
    local experiment <close> = scenario_args.open(args, { repeats = repeats })
    local plan, conflicts =
      compare.plan(experiment, flags.grid(args, experiment.definition.options))
    if not repeats then
      experiment.repeats = math.max(FEWEST_DEFAULT_REPEATS, statistics.repeats_needed(#plan))
    end
    local files = exports.claim(args, experiment.definition.options)
    local varying = varying_options(plan)
    experiment.watcher = watchers.new(#plan * experiment.repeats, function(configuration)
      return heading.options(configuration.options, varying)
    end)

    local list = compare.run_all(experiment, plan)
    if args.format ~= "table" then
      saved.write(args.format, list, command_line)
    end
    require_one_success(list)
    if args.format == "table" then
      console.write(comparison.render(list, varying, conflicts))
    else
      notes.left_out(conflicts)
    end
    notes.write(list, experiment)
    files:write(list, command_line, varying, conflicts)
  end,
}
