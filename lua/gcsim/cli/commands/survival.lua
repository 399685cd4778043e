local console = require "gcsim.cli.console"
local destinations = require "gcsim.cli.destination"
local heading = require "gcsim.run.heading"
local layout = require "gcsim.format.layout"
local output = require "gcsim.cli.output"
local page = require "gcsim.report.survival"
local scenario_args = require "gcsim.cli.scenario_args"
local survival = require "gcsim.run.survival"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local units = require "gcsim.format.units"

local BAR_WIDTH = 40

---@param allocated { objects: integer, bytes: integer }
---@return string
local function note(allocated)
  return (
    "An age is the bytes allocated after an object. A nursery of a given size promotes at least "
    .. "the share at that age. --nursery counts objects, which here average %s. What is reachable "
    .. "when the run ends counts at every age."
  ):format(units.bytes(allocated.bytes // math.max(allocated.objects, 1)))
end

---@param name string
---@param curve gcsim.SurvivalPoint[]
---@param allocated { objects: integer, bytes: integer }
---@return string
local function render(name, curve, allocated)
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
    }
  end)
  table.insert(rows, 1, { "age", "objects", "bytes", "still reachable" })
  return title .. layout.columns(rows, "rrrl") .. "\n" .. layout.paragraph(note(allocated))
end

---@type gcsim.Command
return {
  summary = "Show the share of a scenario's bytes that is still reachable at each age.",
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
    local curve, allocated = survival.measure(experiment)
    if args.format == "table" then
      console.write(render(name, curve, allocated))
    else
      output.rows(args.format, { "age", "share", "object_share" }, curve)
    end
    if html then
      html:write(
        page.page(curve, { subject = name, command = command_line, note = note(allocated) })
      )
    end
  end,
}
