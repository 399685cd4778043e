--- The flags --html and --trace-events, which write the results of run and compare to files.
local destinations = require "gcsim.cli.destination"
local flags = require "gcsim.cli.flags"
local grids = require "gcsim.run.grid"
local report = require "gcsim.report"
local scripts = require "gcsim.run.script"
local tables = require "gcsim.tables"
local trace_events = require "gcsim.report.trace_events"

local exports = {}

---@class gcsim.Exports
---@field html? gcsim.Draft
---@field trace? gcsim.Draft
---@field history gcsim.Record[]
local Exports = {}
Exports.__index = Exports

---@param command table An argparse command.
function exports.add(command)
  command:option("--html", "Also write a report with charts, as one page."):argname("FILE")
  command:option("--trace-events", "Also write the pauses for Perfetto, as JSON."):argname("FILE")
end

--- Call this before anything runs.
---@param args table What argparse parsed.
---@param defaults? table The scenario's options.
---@return gcsim.Exports
function exports.claim(args, defaults)
  local grid, in_use = flags.grid(args, defaults), { args.scenario }
  for _, name in ipairs { "strategy", "collector" } do
    for _, value in ipairs(grid[name] and grids.values(name, grid[name]) or {}) do
      in_use[#in_use + 1] = scripts.is_path(value) and value or nil
    end
  end
  local html = args.html and destinations.claim("--html", args.html, in_use)
  in_use[#in_use + 1] = args.html
  local trace = args.trace_events
    and destinations.claim("--trace-events", args.trace_events, in_use)
  return setmetatable({ html = html, trace = trace, history = {} }, Exports)
end

--- Has a watcher keep the history of a single run too, for a finer trace.
---@param watcher gcsim.Watcher
---@return gcsim.Watcher
function Exports:keeping_history(watcher)
  local function finish(vm)
    self.history = self.trace and vm:history() or {}
    watcher.finish(vm)
  end
  return { start = watcher.start, finish = finish }
end

---@param results gcsim.Result[]
---@param command_line string
---@param varying string[] The options that tell the results apart.
---@param conflicts string[] Why combinations were left out.
function Exports:write(results, command_line, varying, conflicts)
  if self.html then
    local with_command = tables.map(results, function(result)
      return tables.merge(result, { command = command_line })
    end)
    self.html:write(report.render(with_command, conflicts))
  end
  if self.trace then
    self.trace:write(trace_events.encode(results, varying, self.history))
  end
end

return exports
