local bundled = require "gcsim.bundled"
local console = require "gcsim.cli.console"
local core = require "gcsim.core"
local heading = require "gcsim.run.heading"
local layout = require "gcsim.format.layout"
local output = require "gcsim.cli.output"
local scenarios = require "gcsim.run.scenario"
local tables = require "gcsim.tables"

local NAME_WIDTH = 14

local SECTIONS = {
  { kind = "scenario", title = "Scenarios, with their parameters (--param NAME=VALUE)" },
  { kind = "strategy", title = "Mark strategies (--strategy)", catalog = "strategies" },
  { kind = "collector", title = "Collectors (--collector)", catalog = "collectors" },
  {
    kind = "allocator",
    title = "Allocators (--allocator, with --heap-size)",
    catalog = "allocators",
  },
  { kind = "barrier", title = "Write barriers (--barrier)", catalog = "barriers" },
  { kind = "policy", title = "Policies for the next threshold (--policy)", catalog = "policies" },
}

---@param name string
---@return table
local function describe_scenario(name)
  local definition = scenarios.open(name).define()
  return { name = name, summary = definition.description, params = definition.params }
end

---@param section table
---@return { kind: string, name: string, summary: string, params: table? }[]
local function entries_of(section)
  local entries = section.catalog and core.catalog()[section.catalog]
    or tables.map(scenarios.bundled(), describe_scenario)
  return tables.map(entries, function(entry)
    return {
      kind = section.kind,
      name = entry.name,
      summary = entry.summary,
      params = entry.params,
    }
  end)
end

local function write_sections()
  local rows = {}
  for _, section in ipairs(SECTIONS) do
    table.insert(rows, { section.title })
    for _, entry in ipairs(entries_of(section)) do
      local lines = layout.wrap(entry.summary, layout.WIDTH - NAME_WIDTH - 4)
      lines[#lines + 1] = next(entry.params or {}) and "  " .. heading.params(entry.params)
      for number, line in ipairs(lines) do
        table.insert(rows, { number == 1 and "  " .. entry.name or "", line })
      end
    end
    table.insert(rows, {})
  end
  console.write(layout.columns(rows, "ll"))
  console.write("The scenarios' files, to copy from, are in\n  ", bundled.path("scenarios"), "\n")
end

---@type gcsim.Command
return {
  summary = "Describe the bundled scenarios, strategies, collectors and other choices.",
  usage = "[options]",
  configure = output.add_format,

  run = function(args)
    if args.format == "table" then
      return write_sections()
    end
    local rows = {}
    for _, section in ipairs(SECTIONS) do
      tables.append(rows, entries_of(section))
    end
    output.rows(args.format, { "kind", "name", "summary", "params" }, rows)
  end,
}
