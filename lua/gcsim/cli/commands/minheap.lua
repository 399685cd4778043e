local console = require "gcsim.cli.console"
local flags = require "gcsim.cli.flags"
local grids = require "gcsim.run.grid"
local json = require "gcsim.format.json"
local minheap = require "gcsim.run.minheap"
local notes = require "gcsim.cli.notes"
local output = require "gcsim.cli.output"
local scenario_args = require "gcsim.cli.scenario_args"
local tables = require "gcsim.tables"
local view = require "gcsim.cli.views.minheap"
local watchers = require "gcsim.cli.watcher"

local JSON_ORDER =
  { "scenario", "base", "minimum", "safe", "live_peak", "live_peak_exact", "error", "options" }

---@param list gcsim.SmallestHeap[]
---@param varying string[]
local function write_csv(list, varying)
  local keys = { "scenario", "collector", "allocator", "alignment", table.unpack(varying) }
  tables.append(keys, { "base", "minimum", "safe", "live_peak", "live_peak_exact", "error" })
  output.rows(
    "csv",
    tables.unique(keys),
    tables.map(list, function(found)
      return tables.merge(found.options, found)
    end)
  )
end

---@type gcsim.Command
return {
  summary = "Find the smallest heap that a scenario runs in.",
  usage = "SCENARIO [options]",
  examples = {
    "gcsim minheap app.trace --collector all",
    "gcsim minheap fragments --allocator first-fit,best-fit,size-classes",
    "gcsim minheap binary-trees --param depth=8 --collector copying,mine.lua",
  },

  configure = function(command)
    scenario_args.add(command)
    scenario_args.add_tape(command)
    flags.add(command, "Options of the VM (each takes a list, or all)")
    output.add_format(command)
  end,

  run = function(args, command_line)
    console.route_prints(args.format)
    local experiment <close> = scenario_args.open(args)
    local grid = flags.grid(args, experiment.definition.options)
    local plan, conflicts = minheap.plan(experiment, grid)
    if grid.heap_size then
      console.note("--heap-size is ignored, as minheap tries sizes of its own.")
    end
    experiment.watcher = watchers.of_search()
    local list, any_found = minheap.find(experiment, plan), false
    for _, found in ipairs(list) do
      any_found = any_found or found.minimum ~= nil
      if args.format == "json" then
        local more = { params = json.object(found.params), command = command_line }
        output.rows("json", JSON_ORDER, { tables.merge(found, more) })
      end
    end
    if args.format == "table" then
      console.write(view.render(list, grids.varying(plan), conflicts))
    else
      notes.left_out(conflicts)
    end
    if args.format == "csv" then
      write_csv(list, grids.varying(plan))
    end
    notes.no_edges(experiment, { experiment:base(plan[1].options).stats })
    notes.untaped(experiment)
    notes.slow_script(experiment, { experiment.last_success })
    return any_found and 0 or 1
  end,
}
