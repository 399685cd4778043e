local compare = require "gcsim.run.compare"
local configurations = require "gcsim.run.configuration"
local console = require "gcsim.cli.console"
local destinations = require "gcsim.cli.destination"
local failure = require "gcsim.failure"
local flags = require "gcsim.cli.flags"
local heading = require "gcsim.run.heading"
local notes = require "gcsim.cli.notes"
local render = require "gcsim.viewer.web.page"
local scenario_args = require "gcsim.cli.scenario_args"
local tables = require "gcsim.tables"
local transcript = require "gcsim.viewer.transcript"
local viewer = require "gcsim.viewer"

local MAX_PANES = 4

---@param experiment gcsim.Experiment
---@param grid table
---@param varying string[]
---@return gcsim.Configuration[]
local function plan_panes(experiment, grid, varying)
  if not varying[1] then
    return { experiment:configure(grid) }
  end
  local plan, conflicts = compare.plan(experiment, grid)
  if #plan > MAX_PANES then
    failure.usage("show puts at most %d configurations side by side, not %d", MAX_PANES, #plan)
  end
  notes.left_out(conflicts)
  return plan
end

--- Says which runs failed, and whether there is any collection to watch.
---@param recordings gcsim.Recording[]
---@param varying string[]
---@return integer status
local function remark_on(recordings, varying)
  local status, pauses = 0, 0
  for _, recording in ipairs(recordings) do
    local result = recording.result
    pauses = pauses + recording.pauses
    if result.error then
      local pane = varying[1] and heading.options(result.options, varying) .. ": " or ""
      console.complain(pane .. result.error)
      status = 1
    end
  end
  if pauses == 0 and status == 0 then
    console.note("no collection ran; call vm:collect() in the scenario, or try --threshold 10")
  end
  return status
end

---@type gcsim.Command
return {
  summary = "Replay a small scenario step by step, in one HTML file or as text.",
  usage = "SCENARIO (--html FILE | --format NAME) [options]",
  examples = {
    "gcsim show tour --html tour.html",
    "gcsim show tour --strategy stack,reversal --html tour.html",
    "gcsim show tour --collector copying --format text",
    "gcsim show mine.lua --collector copying,refcount --threshold 10 --html mine.html",
  },

  configure = function(command)
    scenario_args.add(command)
    command:option("--html", "The page to write."):argname("FILE")
    command
      :option("--format", "Print the steps: text for people, or json (an object a line).")
      :choices { "text", "json" }
      :argname("NAME")
    flags.add(command, "Options of the VM (a list shows its values side by side)")
  end,

  run = function(args, command_line)
    if args.format then
      console.route_prints(args.format)
    elseif not args.html then
      failure.usage("show needs --html FILE for a page, or --format text or json for the steps")
    end
    local experiment <close> = scenario_args.open(args, { shown = true })
    local grid = flags.grid(args, experiment.definition.options)
    local varying = tables.filter(tables.keys(grid, configurations.ORDER), function(name)
      return type(grid[name]) == "table"
    end)
    local plan = plan_panes(experiment, grid, varying)
    local scripts, inputs = { experiment.scenario.script }, { args.scenario }
    for _, configuration in ipairs(plan) do
      scripts[#scripts + 1] = configuration.collector_script or configuration.script
      tables.append(inputs, configuration:files())
    end
    local destination = args.html and destinations.claim("--html", args.html, inputs)

    local recordings = tables.map(plan, function(configuration)
      return viewer.record(experiment, configuration, varying)
    end)
    if destination then
      destination:write(render(recordings, {
        description = experiment.definition.description,
        varying = varying,
        command_line = command_line,
        scripts = scripts,
      }))
    end
    if args.format then
      transcript[args.format](recordings, console.write)
    end
    notes.write(
      tables.map(recordings, function(recording)
        return recording.result
      end),
      experiment
    )
    return remark_on(recordings, varying)
  end,
}
