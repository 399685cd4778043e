local compare = require "gcsim.run.compare"
local comparison = require "gcsim.cli.views.comparison"
local console = require "gcsim.cli.console"
local exports = require "gcsim.cli.exports"
local failure = require "gcsim.failure"
local flags = require "gcsim.cli.flags"
local grids = require "gcsim.run.grid"
local heading = require "gcsim.run.heading"
local notes = require "gcsim.cli.notes"
local output = require "gcsim.cli.output"
local rankings = require "gcsim.run.ranking"
local results = require "gcsim.run.result"
local saved = require "gcsim.cli.views.saved"
local scenario_args = require "gcsim.cli.scenario_args"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"
local watchers = require "gcsim.cli.watcher"

local FEWEST_DEFAULT_REPEATS = 5

---@param figure? string The value of --rank.
local function check_figure(figure)
  local known = tables.append(results.figure_names(), { "cpu_ns" })
  if figure and not tables.contains(known, figure) then
    failure.usage("--rank takes a figure, not '%s': %s", figure, table.concat(known, ", "))
  end
end

--- Enough repeats to tell a difference from noise, and as many again for those that are disturbed.
---@param experiment gcsim.Experiment
---@param args table
---@param rows integer
local function choose_repeats(experiment, args, rows)
  if not args["repeat"] then
    experiment.repeats = math.max(FEWEST_DEFAULT_REPEATS, statistics.repeats_needed(rows))
  end
  if not args.retries and experiment.repeats > 1 then
    experiment.retries = experiment.repeats
  end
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
    "gcsim compare app.trace --collector all --heap-size 1.25x,1.5x,2x,3x,6x --html heap.html",
  },

  configure = function(command)
    scenario_args.add(command)
    scenario_args.add_tape(command)
    flags.add(
      command,
      "Options of the VM (each takes a list, or all; with none, all strategies run)"
    )
    command
      :option(
        "--repeat",
        "Timed runs of each configuration. (default: 5 or more, where a time is ranked)"
      )
      :argname("N")
    command
      :option("--retries", "Preempted runs of each that may be run again. (default: as --repeat)")
      :argname("N")
    command
      :option("--rank", "The figure to rank by, such as marked or pause_max_ns.")
      :argname("FIGURE")
    output.add_format(command)
    exports.add(command)
  end,

  run = function(args, command_line)
    console.route_prints(args.format)
    check_figure(args.rank)
    local experiment <close> = scenario_args.open(args, {
      repeats = args["repeat"] and flags.number("--repeat", args["repeat"]),
      retries = args.retries and flags.number("--retries", args.retries),
    })
    local files = exports.claim(args, experiment.definition.options)
    local plan, conflicts =
      compare.plan(experiment, flags.grid(args, experiment.definition.options))
    local varying = grids.varying(plan)
    varying[1] = varying[1] or plan[1].collector_script and "collector" or "strategy"
    local measure = args.rank or rankings.measure(varying, plan)
    local is_timed = results.is_time(measure)
    if is_timed then
      choose_repeats(experiment, args, #plan)
    end
    experiment.watcher = watchers.new(#plan * experiment.repeats, function(configuration)
      return heading.options(configuration.options, varying)
    end)

    local wants_times = is_timed or args["repeat"] or args.trace_events
    local list = wants_times and compare.run_all(experiment, plan, measure)
      or compare.count_all(experiment, plan)
    for _, result in ipairs(list) do
      result.rank = args.rank
    end
    if args.format ~= "table" then
      saved.write(args.format, list, command_line)
    end
    require_one_success(list)
    if args.format == "table" then
      console.write(comparison.render(list, varying, measure, conflicts))
    else
      notes.left_out(conflicts)
      notes.too_busy(is_timed and list or {})
    end
    notes.write(list, experiment)
    notes.of_comparison(list, experiment)
    files:write(list, command_line, varying, conflicts)
  end,
}
