local compare = require "gcsim.run.compare"
local configurations = require "gcsim.run.configuration"
local console = require "gcsim.cli.console"
local destinations = require "gcsim.cli.destination"
local failure = require "gcsim.failure"
local flags = require "gcsim.cli.flags"
local heading = require "gcsim.format.heading"
local notes = require "gcsim.cli.notes"
local render = require "gcsim.viewer.page"
local scenario_args = require "gcsim.cli.scenario_args"
local tables = require "gcsim.tables"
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
---@param takes gcsim.Take[]
---@param varying string[]
---@return integer status
local function remark_on(takes, varying)
  local status, pauses = 0, 0
  for _, take in ipairs(takes) do
    local result = take.result
    pauses = pauses + take.pauses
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
  summary = "Replay a small scenario step by step, in one HTML file.",
  usage = "SCENARIO --html FILE [options]",
  examples = {
    "gcsim show tour --html tour.html",
    "gcsim show tour --strategy stack,reversal --html tour.html",
    "gcsim show mine.lua --collector copying,refcount --threshold 10 --html mine.html",
  },

  configure = function(command)
    scenario_args.add(command)
    command:option("--html", "The page to write."):argname("FILE"):count(1)
    flags.add(command, "Options of the VM (a list shows its values side by side)")
  end,

  run = function(args, command_line)
    local experiment <close> = scenario_args.open(args)
    local grid = flags.grid(args, experiment.definition.options)
    local varying = tables.map(tables.keys(grid, configurations.ORDER), function(name)
      return type(grid[name]) == "table" and name or nil
    end)
    local plan = plan_panes(experiment, grid, varying)
    local inputs = tables.map(plan, function(configuration)
      return configuration.script and configuration.script.name
    end)
    local destination =
      destinations.claim("--html", args.html, { args.scenario, table.unpack(inputs) })

    local takes = tables.map(plan, function(configuration)
      return viewer.record(experiment, configuration)
    end)
    local description = experiment.definition.description
    destination:write(
      render(takes, { description = description, varying = varying, command_line = command_line })
    )
    notes.write(
      tables.map(takes, function(take)
        return take.result
      end),
      experiment
    )
    return remark_on(takes, varying)
  end,
}
