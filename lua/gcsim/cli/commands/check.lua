local check = require "gcsim.check"
local check_settings = require "gcsim.check.settings"
local configurations = require "gcsim.run.configuration"
local console = require "gcsim.cli.console"
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local failure_files = require "gcsim.cli.failure_files"
local flags = require "gcsim.cli.flags"
local heading = require "gcsim.run.heading"
local output = require "gcsim.cli.output"
local scripts = require "gcsim.run.script"
local submissions = require "gcsim.cli.submissions"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local verdicts = require "gcsim.cli.views.verdicts"

local SETTINGS = {
  { "depth", "The length of the deep lists." },
  { "programs", "How many random programs to run." },
  { "seed", "Which random programs to run." },
  { "timeout", "Seconds of counted work for each file: 20, or more for more programs." },
  { "time", "With linear, work that grows faster than the heap is a fault." },
  { "space", "With constant, Lua memory that grows with the heap is a fault." },
  { "kind", "What a collector must be: non-moving, copying, counting or generational." },
  { "leaks", "The garbage that a collector may leave: none, cycles or all." },
}

--- Other flags read `1m` as a million, and here it is more likely a minute.
---@param given string
---@return number
local function seconds_in(given)
  local number = given:gsub("(%d) ?s$", "%1")
  if number:find("%d ?%a+$") then
    failure.usage("--timeout takes seconds, such as 60, not '%s'", given)
  end
  return (flags.number("--timeout", number))
end

---@param args table
---@return gcsim.CheckSettings
local function settings_of(args)
  local settings = {}
  for _, setting in ipairs(SETTINGS) do
    local name, given = setting[1], args[setting[1]]
    if given and check_settings.CHOICES[name] then
      settings[name] = given:lower()
    elseif given then
      settings[name] = name == "timeout" and seconds_in(given) or flags.number("--" .. name, given)
    end
  end
  return settings
end

---@param options table
---@return string
local function describe_built_in(options)
  local complete = configurations.new(options).options
  local shown = tables.merge(options, { collector = true, strategy = true })
  return heading.options(complete, tables.keys(shown, configurations.ORDER))
end

local BUILT_IN = { strategy = core.strategies, collector = core.collectors }

---@param value string
---@param role "strategy"|"collector"
---@return boolean
local function is_users(value, role)
  return scripts.is_path(value)
    or not tables.contains(BUILT_IN[role](), value) and submissions.is_folder(value)
end

--- Takes the files and folders out of `--collector` or `--strategy`. The other arguments join them,
--- as that is where the shell puts all but the first file of `--collector class/*.lua`.
---@param args table
---@return string[] files
---@return "strategy"|"collector"|nil role
local function take_files(args)
  local role, paths = "strategy", {}
  for _, value in ipairs(args.collector) do
    role = is_users(value, "collector") and "collector" or role
  end
  args[role] = tables.map(args[role], function(value)
    if not is_users(value, role) then
      return value
    end
    local is_list = not core.file_identity(value) and not submissions.is_folder(value)
    for path in value:gmatch(is_list and "[^,]+" or ".+") do
      paths[#paths + 1] = path
    end
  end)
  for _, path in ipairs(args.files) do
    local exists = core.file_identity(path) or submissions.is_folder(path)
    if tables.contains(BUILT_IN[role](), path) and not exists then
      failure.usage(
        "there is no file %s; for the built-in %s, give --%s %s",
        path,
        role,
        role,
        path
      )
    end
  end
  paths = role == "collector" and tables.append(paths, args.files)
    or tables.append(args.files, paths)
  if paths[1] and args[role][1] then
    failure.usage("give files or --%s %s, not both", role, args[role][1])
  end
  return submissions.expand(paths), paths[1] and role
end

--- A file that is given in the wrong role fails with an error that does not show the cause.
---@param path string
---@param role "strategy"|"collector"
local function hint_at_other_role(path, role)
  local ok, script = pcall(scripts.read, path)
  local source = ok and script.text or ""
  if role == "strategy" and source:find("function%s*[%w_]*%s*%(%s*[%w_]+%s*,%s*size%s*%)") then
    console.note("if %s is a collector, check it with --collector", text.line(path))
  elseif role == "collector" and source:find(":mark%s*%(") and not source:find("alloc") then
    console.note("if %s is a marker, check it without --collector", text.line(path))
  end
end

--- A verdict is worth more than its scenario, so it stands if that cannot be written.
---@param save fun(index: integer, scenario: string): string
---@return fun(index: integer, scenario: string): string?
local function forgiving(save)
  local told = {}
  return function(index, scenario)
    local ok, outcome = pcall(save, index, scenario)
    if not ok and not told[failure.message(outcome)] then
      told[failure.message(outcome)] = true
      console.complain(failure.message(outcome))
    end
    return ok and outcome or nil
  end
end

---@type gcsim.Command
return {
  summary = "Grade markers and collectors written in Lua, or check a built-in configuration.",
  usage = "[FILE|FOLDER ...] [options]",
  examples = {
    "gcsim check mine.lua --output failure.lua",
    "gcsim check class/ --time linear --space constant --format csv",
    "gcsim check --collector cheney.lua",
    "gcsim check --collector class/ --leaks cycles",
    "gcsim check --collector incremental --barrier none",
  },

  configure = function(command)
    command
      :argument(
        "files",
        "Lua files or folders of them: markers, or collectors if --collector names one. They run "
          .. "with your rights."
      )
      :args("*")
    for _, setting in ipairs(SETTINGS) do
      local name, help = table.unpack(setting)
      local integer, choices = check_settings.INTEGERS[name], check_settings.CHOICES[name]
      local default = integer and tostring(integer[1]) or choices and choices[1]
      command:option("--" .. name, help, default):argname(choices and "NAME" or "N")
    end
    command
      :option("--output", "The file for a failing program, or a folder.", failure_files.DEFAULT)
      :argname("PATH")
    flags.add(command)
    output.add_format(command)
  end,

  run = function(args)
    local files, role = take_files(args)
    local options, settings = flags.options(args), settings_of(args)
    check.prepare(nil, role, options, settings) -- a mistake ends the command before its first row
    local names = role and files or { describe_built_in(options) }
    local stems = role and files or { options.collector or options.strategy or "built-in" }
    local save = forgiving(failure_files.plan(args.output, stems))
    local sheet = verdicts.open(args.format, names, role)
    for index, name in ipairs(names) do
      console.status(("%d of %d  %s"):format(index, #names, name))
      local verdict, failing = check.examine(check.prepare(files[index], role, options, settings))
      sheet:add(name, verdict, verdict.scenario and save(index, verdict.scenario), failing)
      if role and not verdict.ok then
        hint_at_other_role(name, role)
      end
    end
    return sheet:finish() and 0 or 1
  end,
}
