local check = require "gcsim.check"
local configurations = require "gcsim.run.configuration"
local console = require "gcsim.cli.console"
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local failure_files = require "gcsim.cli.failure_files"
local flags = require "gcsim.cli.flags"
local heading = require "gcsim.format.heading"
local output = require "gcsim.cli.output"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local verdicts = require "gcsim.cli.views.verdicts"

local SETTINGS = {
  { "depth", "The length of the deep lists." },
  { "programs", "How many random programs to run." },
  { "seed", "Which random programs to run." },
}

---@param options table
---@return string
local function describe_built_in(options)
  local complete = configurations.new(options).options
  local shown = tables.merge(options, { collector = true, strategy = true })
  return heading.options(complete, tables.keys(shown, configurations.ORDER))
end

--- A built-in strategy that is given in place of a file would only fail to load.
---@param path string
local function refuse_built_in(path)
  if tables.contains(core.strategies(), path) and not core.file_identity(path) then
    failure.usage("there is no file %s; for the built-in strategy, give --strategy %s", path, path)
  end
end

---@type gcsim.Command
return {
  summary = "Find the bugs of markers written in Lua, or of a built-in configuration.",
  usage = "[FILE ...] [options]",
  examples = {
    "gcsim check mine.lua --output failure.lua",
    "gcsim check class/*.lua --format csv",
    "gcsim check --collector incremental --barrier none",
  },

  configure = function(command)
    command
      :argument("files", "Lua files that each return a marker. They run with your rights.")
      :args("*")
    for _, setting in ipairs(SETTINGS) do
      local name, help = table.unpack(setting)
      command:option("--" .. name, help, tostring(check.SETTINGS[name][1])):argname("N")
    end
    command
      :option("--output", "The file for a failing program, or a folder.", failure_files.DEFAULT)
      :argname("PATH")
    flags.add(command)
    output.add_format(command)
  end,

  run = function(args)
    local options, settings = flags.options(args), {}
    for _, setting in ipairs(SETTINGS) do
      settings[setting[1]] = flags.number("--" .. setting[1], args[setting[1]])
    end
    local files = args.files
    for _, path in ipairs(files) do
      refuse_built_in(path)
    end
    files[#files + 1] = check.take_marker(options)
    if files[1] and options.strategy then
      failure.usage("give files or --strategy %s, not both", options.strategy)
    end
    local built_in = not files[1] and describe_built_in(options)
    local names = files[1] and files or { options.collector or options.strategy or "built-in" }
    local save = failure_files.plan(args.output, names)

    local rows, all_pass = {}, true
    for index, name in ipairs(names) do
      console.status(("%d of %d  %s"):format(index, #names, text.line(name)))
      local verdict = check.examine(files[index], options, settings)
      all_pass = all_pass and verdict.ok
      rows[index] = tables.merge(verdict, {
        marker = built_in or name,
        operations = verdict.program and #verdict.program,
        scenario = verdict.scenario and save(index, verdict.scenario),
      })
    end
    verdicts.write(args.format, rows, not built_in)
    return all_pass and 0 or 1
  end,
}
