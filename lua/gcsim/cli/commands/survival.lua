local console = require "gcsim.cli.console"
local destinations = require "gcsim.cli.destination"
local heading = require "gcsim.run.heading"
local layout = require "gcsim.format.layout"
local notes = require "gcsim.cli.notes"
local output = require "gcsim.cli.output"
local page = require "gcsim.report.survival"
local scenario_args = require "gcsim.cli.scenario_args"
local survival = require "gcsim.run.survival"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local units = require "gcsim.format.units"

local BAR_WIDTH = 30

---@param base gcsim.Base
---@return string
local function note(base)
  return (
    "An age is the bytes allocated after an object, and what is reachable when the run ends counts "
    .. "at every age. promoted is the share of the bytes that survive a nursery of that size, in a "
    .. "run of generational with %d times the live peak for its old objects. The live peak is %s, "
    .. "and a nursery's memory comes on top of that."
  ):format(survival.OLD_SPACE, units.bytes(base.live_peak))
end

---@param name string
---@param curve gcsim.SurvivalPoint[]
---@param base gcsim.Base
---@return string
local function render(name, curve, base)
  local allocated = base.allocated
  local objects = units.several(allocated.objects, "object")
  local title = ("%s: %s allocated, %s"):format(name, objects, units.bytes(allocated.bytes))
  title = text.line(title) .. "\n\n"
  if #curve == 0 then
    return title .. "That is too little for a survival curve.\n"
  end
  local rows = tables.map(curve, function(point)
    local bar = ("#"):rep(math.floor(point.share * BAR_WIDTH + 0.5))
    return {
      units.bytes(point.age),
      units.percent(point.object_share),
      units.percent(point.share),
      bar,
      point.promoted and units.percent(point.promoted),
    }
  end)
  table.insert(rows, 1, { "age", "objects", "bytes", "still reachable", "promoted" })
  local words = layout.paragraph(note(base)) .. "\n" .. layout.paragraph(page.advice(curve))
  return title .. layout.columns(rows, "rrrlr") .. "\n" .. words
end

---@type gcsim.Command
return {
  summary = "Show how long a scenario's objects live, and what each size of nursery promotes.",
  usage = "SCENARIO [options]",
  examples = { "gcsim survival lru-cache", "gcsim survival app.trace --html survival.html" },

  configure = function(command)
    scenario_args.add(command)
    output.add_format(command)
    command:option("--html", "Write the chart to this file."):argname("FILE")
  end,

  run = function(args, command_line)
    console.route_prints(args.format)
    local experiment <close> = scenario_args.open(args)
    local html = args.html and destinations.claim("--html", args.html, { args.scenario })
    local params = experiment:params(experiment.definition)
    local name = heading.title { scenario = experiment.scenario.name, params = params }
    local curve, base, problem = survival.measure(experiment)
    if args.format == "table" then
      console.write(render(name, curve, base))
    else
      output.rows(args.format, { "age", "share", "object_share", "promoted" }, curve)
    end
    if problem then
      console.note("Some nurseries are left out, as generational failed with them: %s", problem)
    end
    notes.no_edges(experiment, { base.stats })
    if html then
      html:write(page.page(curve, { subject = name, command = command_line, note = note(base) }))
    end
  end,
}
