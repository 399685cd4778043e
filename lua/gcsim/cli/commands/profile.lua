local console = require "gcsim.cli.console"
local core = require "gcsim.core"
local destinations = require "gcsim.cli.destination"
local failure = require "gcsim.failure"
local findings = require "gcsim.profile.findings"
local flags = require "gcsim.cli.flags"
local output = require "gcsim.cli.output"
local page = require "gcsim.report.profile"
local profile = require "gcsim.profile"
local program_args = require "gcsim.cli.program_args"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"
local view = require "gcsim.cli.views.profile"
local words = require "gcsim.profile.words"

local NEARLY_ALL = 0.9

local FIELDS = { "allocations", "bytes", "peak_live_bytes", "leaks", "sites" }
local COLUMNS = { "source", "line", "type", "objects", "bytes", "peak_live_bytes", "lifetime_p50" }
tables.append(COLUMNS, { "growth_bytes", "surviving_bytes", "callers" })

--- None may be another, the script, or an argument of the script, which it may well read.
---@param args table
---@return table<string, gcsim.Draft?>
local function claim_files(args)
  local files, names = {}, { "html", "trace", "snapshot" }
  for _, name in ipairs(names) do
    local in_use = tables.map(names, function(other)
      return other ~= name and args[other] or nil
    end)
    tables.append(tables.append(in_use, { args.script }), args.arguments)
    files[name] = args[name] and destinations.claim("--" .. name, args[name], in_use)
  end
  return files
end

---@param args table
---@param chosen gcsim.ProfileSettings
---@param trace? gcsim.Draft
---@param vm? gcsim.VM
---@return gcsim.ScriptRun
local function run_script(args, chosen, trace, vm)
  local run
  local function play(file)
    local outputs = { trace = file, vm = vm, prints_to_stderr = args.format ~= "table" }
    run = profile.script(program_args.words(args), chosen, outputs)
    os.setlocale("C")
    return run or failure.input("%s did not start, so there is no profile", args.script)
  end
  if trace then
    trace:write(play)
  else
    play(nil)
  end
  return run
end

---@param vm gcsim.VM
---@param snapshot gcsim.Draft
---@param live_bytes? integer When it was taken.
local function write_snapshot(vm, snapshot, live_bytes)
  if not live_bytes then
    return console.note(
      "%s was not written, since the live heap was never measured.",
      snapshot.path
    )
  end
  snapshot:write(function(file)
    local _, problem = failure.attempt(vm.save, vm, file)
    if problem then
      failure.input("%s: %s", snapshot.path, problem)
    end
  end)
  local saved = vm:stats().bytes
  if saved < NEARLY_ALL * live_bytes then
    console.note(
      "%s has %s of the %s that were live. It leaves out code, and the buffers of C functions.",
      snapshot.path,
      units.bytes(saved),
      units.bytes(live_bytes)
    )
  end
end

---@param site gcsim.Site
---@return table
local function csv_row(site)
  local callers = table.concat(tables.map(site.callers or {}, findings.name), " < ")
  return tables.merge(site, { callers = callers })
end

---@type gcsim.Command
return {
  summary = "Run a Lua program, and show which lines allocate, for how long, and which leak.",
  usage = "[options] SCRIPT [ARGS...]",
  examples = {
    "gcsim profile app.lua input.txt",
    "gcsim profile --frames 2 --html profile.html app.lua",
    "gcsim profile --snapshot app.heapsnapshot --trace app.trace app.lua",
  },
  runs_program = true,

  configure = function(command)
    program_args.add(command)
    command
      :option("--frames", "Tell sites apart by this many lines of the stack.", "1")
      :argname("N")
    command:option("--top", "How many sites to show.", "10"):argname("N")
    command
      :option("--step", "Collect after every so many bytes. By default 5% of the live heap.")
      :argname("SIZE")
    output.add_format(command)
    command:option("--html", "Write a page with charts to this file."):argname("FILE")
    command:option("--trace", "Write sizes and lifetimes as a GarCoSim trace."):argname("FILE")
    command:option("--snapshot", "Write the heap near its live peak."):argname("FILE")
  end,

  run = function(args, command_line)
    local top = flags.number("--top", args.top)
    if top < 1 or top % 1 > 0 then
      failure.usage("--top must be a whole number from 1, not %s", args.top)
    end
    local chosen = profile.check {
      frames = flags.number("--frames", args.frames),
      step = args.step and flags.number("--step", args.step),
      trace = args.trace,
    }
    local files = claim_files(args)
    local vm <close> = files.snapshot and core.new()
    local run = run_script(args, chosen, files.trace, vm)

    if args.format == "table" then
      console.write("\n", view.render(args.script, run, top --[[@as integer]]))
    elseif args.format == "json" then
      output.rows("json", FIELDS, { run.profile })
    else
      output.rows("csv", COLUMNS, tables.map(run.profile.sites, csv_row))
    end
    for _, caveat in ipairs(words.caveats(run.profile)) do
      console.note("%s", caveat)
    end
    if files.html then
      files.html:write(
        page.render(run, { subject = args.script, command = command_line, top = top })
      )
    end
    if vm then
      write_snapshot(vm, assert(files.snapshot), run.profile.snapshot_live_bytes)
    end
    return run.status
  end,
}
