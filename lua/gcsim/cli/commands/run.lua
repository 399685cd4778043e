local compare = require "gcsim.run.compare"
local console = require "gcsim.cli.console"
local exports = require "gcsim.cli.exports"
local flags = require "gcsim.cli.flags"
local notes = require "gcsim.cli.notes"
local output = require "gcsim.cli.output"
local saved = require "gcsim.cli.views.saved"
local scenario_args = require "gcsim.cli.scenario_args"
local summary = require "gcsim.cli.views.summary"
local watchers = require "gcsim.cli.watcher"

---@type gcsim.Command
return {
  summary = "Run a scenario once and show its figures.",
  usage = "SCENARIO [options]",
  examples = {
    "gcsim run binary-trees --param depth=14 --collector generational",
    "gcsim run mine.lua --strategy stack --threshold 100k --format json",
    "gcsim run app.heapsnapshot --param cut=cache",
  },

  configure = function(command)
    scenario_args.add(command)
    scenario_args.add_tape(command)
    flags.add(command)
    output.add_format(command)
    exports.add(command)
  end,

  run = function(args, command_line)
    console.route_prints(args.format)
    local experiment <close> = scenario_args.open(args)
    local files = exports.claim(args, experiment.definition.options)
    experiment.watcher = files:keeping_history(watchers.new(1, function()
      return experiment.scenario.name
    end))
    local result, problem =
      compare.run_one(experiment, flags.options(args, experiment.definition.options))
    if args.format ~= "table" then
      saved.write(args.format, { result }, command_line)
    end
    if result.error then
      if result.too_small then
        files:write({ result }, command_line, { "collector", "strategy" }, {})
      end
      error(problem, 0)
    elseif args.format == "table" then
      console.write(summary.render(result))
    end
    notes.write({ result }, experiment)
    notes.untaped(experiment)
    notes.no_edges(experiment, { result.stats })
    files:write({ result }, command_line, { "collector", "strategy" }, {})
  end,
}
