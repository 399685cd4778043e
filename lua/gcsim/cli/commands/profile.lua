local console = require "gcsim.cli.console"
local core = require "gcsim.core"
local destinations = require "gcsim.cli.destination"
local failure = require "gcsim.failure"
local files = require "gcsim.files"
local findings = require "gcsim.profile.findings"
local flags = require "gcsim.cli.flags"
local output = require "gcsim.cli.output"
local outputs = require "gcsim.profile.outputs"
local profile = require "gcsim.profile"
local profile_text = require "gcsim.profile.text"
local program_args = require "gcsim.cli.program_args"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"
local words = require "gcsim.profile.words"

local NEARLY_ALL = 0.9
local MOST_SECONDS = 1e9

local REWRITTEN = { "html", "pprof", "snapshot" } -- the flags whose files --every writes
local COLUMNS = { "source", "line", "type", "objects", "bytes", "peak_live_bytes", "lifetime_p50" }
tables.append(COLUMNS, { "growth_bytes", "surviving_bytes", "callers" })

---@param flag string
---@param given? string
---@return integer? nanoseconds
local function duration(flag, given)
  if not given then
    return nil
  end
  local seconds = tonumber(given)
  if
    not (seconds and seconds >= 0 and seconds <= MOST_SECONDS)
    or flag == "--every" and seconds == 0
  then
    failure.usage("%s takes a number of seconds, such as 30 or 0.5, not '%s'", flag, given)
  end
  return math.ceil(seconds * 1e9)
end

--- None may be another, the script, or an argument of the script, which it may well read.
---@param args table
---@return table<string, gcsim.Draft?>
local function claim_files(args)
  local drafts, names = {}, { "trace", table.unpack(REWRITTEN) }
  for _, name in ipairs(names) do
    local in_use = tables.map(names, function(other)
      return other ~= name and args[other] or nil
    end)
    tables.append(tables.append(in_use, { args.script }), args.arguments)
    drafts[name] = args[name] and destinations.claim("--" .. name, args[name], in_use)
  end
  return drafts
end

--- What --every calls. The program may have moved to another folder by then, and a file that cannot
--- be written is no reason to end it.
---@param args table
---@param profiler gcsim.CoreProfiler
---@param find fun(): gcsim.Findings
---@return fun()
---@return { live_bytes: integer? } last_snapshot
local function rewriter(args, profiler, find)
  local paths, last_snapshot, last_problem = {}, {}, nil
  for _, name in ipairs(REWRITTEN) do
    paths[name] = args[name] and core.real_path(args[name])
  end
  if args.every and not next(paths) then
    failure.usage "--every rewrites the files of --html, --pprof and --snapshot: give one of them"
  end
  local function rewrite()
    local found = find()
    for name, path in pairs(paths) do
      local draft <close> = files.draft(path)
      if name == "snapshot" then
        last_snapshot.live_bytes = outputs.write_snapshot(profiler, draft)
          or last_snapshot.live_bytes
      else
        draft:write(outputs.FORMATS[name](found))
      end
    end
  end
  return function()
    local _, problem = pcall(rewrite)
    problem = problem and failure.message(problem)
    if problem and problem ~= last_problem then
      console.complain(problem)
    end
    last_problem = problem
  end,
    last_snapshot
end

---@param profiler gcsim.CoreProfiler
---@param draft gcsim.Draft
---@param written_before? integer The live bytes of the one that --every has written.
---@return integer? live_bytes
local function write_snapshot(profiler, draft, written_before)
  local live, saved = outputs.write_snapshot(profiler, draft)
  if not live and not written_before then
    console.note("%s was not written, since the heap could not be captured.", draft.path)
  elseif live and saved < NEARLY_ALL * live then
    console.note(
      "%s has %s of the %s that were live. It leaves out code, and the buffers of C functions.",
      draft.path,
      units.bytes(assert(saved)),
      units.bytes(live)
    )
  end
  return live or written_before
end

---@param site gcsim.Site
---@return table
local function csv_row(site)
  local callers = table.concat(tables.map(site.callers or {}, findings.name), " < ")
  return tables.merge(site, { callers = callers })
end

---@param format string
---@param found gcsim.Findings
local function show(format, found)
  if format == "table" then
    console.write("\n", profile_text.render(found))
  elseif format == "json" then
    console.write_data(outputs.FORMATS.json(found))
  else
    output.rows("csv", COLUMNS, tables.map(found.profile.sites, csv_row))
  end
  for _, caveat in ipairs(words.caveats(found)) do
    console.note("%s", caveat)
  end
  if format == "csv" and found.profile.sample > 1 then
    console.note(
      "the figures are estimates, from one sample in every %s.",
      units.bytes(found.profile.sample)
    )
  end
end

---@type gcsim.Command
return {
  summary = "Run a Lua program, and show which lines allocate, for how long, and which leak.",
  usage = "[options] SCRIPT [ARGS...]",
  examples = {
    "gcsim profile app.lua input.txt",
    "gcsim profile --frames 2 --html profile.html app.lua",
    "gcsim profile --sample 4kB --after 10 --every 60 --html server.html server.lua",
    "gcsim profile --snapshot app.heapsnapshot --trace app.trace app.lua",
  },
  runs_program = true,

  configure = function(command)
    program_args.add(command)
    command
      :option("--sample", "Record one block in so many bytes, such as 4kB. 1 records all.", "1")
      :argname("SIZE")
    command:option("--after", "Leave out so many seconds at the start."):argname("SECONDS")
    command
      :option("--every", "Rewrite the files this often, as the program runs.")
      :argname("SECONDS")
    command
      :option("--frames", "Tell sites apart by this many lines of the stack.", "1")
      :argname("N")
    command:option("--top", "How many lines to show.", "10"):argname("N")
    command
      :option("--step", "Collect after every so many bytes. By default 5 to 10% of the heap.")
      :argname("SIZE")
    output.add_format(command)
    command:option("--html", "Write a page with charts and flame graphs."):argname("FILE")
    command:option("--pprof", "Write the stacks in the format of pprof."):argname("FILE")
    command:option("--trace", "Write sizes and lifetimes as a GarCoSim trace."):argname("FILE")
    command
      :option("--snapshot", "Write the heap with its leak, or else near its peak.")
      :argname("FILE")
  end,

  run = function(args, command_line)
    local top = flags.number("--top", args.top)
    if top < 1 or top % 1 > 0 then
      failure.usage("--top must be a whole number from 1, not %s", args.top)
    end
    local chosen = profile.check {
      sample = flags.number("--sample", args.sample),
      frames = flags.number("--frames", args.frames),
      step = args.step and flags.number("--step", args.step),
      trace = args.trace,
      snapshot = args.snapshot,
    }
    local times =
      { after_ns = duration("--after", args.after), every_ns = duration("--every", args.every) }
    local drafts = claim_files(args)
    local trace = drafts.trace and drafts.trace.file
    local profiler <close> = core.profiler(tables.merge(chosen, times, { trace = trace }))
    local function find()
      local counted = profiler:findings(args.html or args.pprof)
      return tables.merge(
        findings.complete(counted, args.script),
        { top = top, command = command_line }
      )
    end

    local rewrite, last_snapshot = rewriter(args, profiler, find)
    local status, problem = profiler:run(program_args.words(args), args.format ~= "table", rewrite)
    os.setlocale("C")
    if not status then
      failure.input("%s did not start, so there is no profile", args.script)
    end
    local found = find()
    found.status, found.profile.error = status, problem

    local is_written, unwritten = pcall(function()
      if drafts.trace then
        drafts.trace:keep()
      end
      for _, name in ipairs { "html", "pprof" } do
        if drafts[name] then
          drafts[name]:write(outputs.FORMATS[name](found))
        end
      end
      found.profile.snapshot_live_bytes = drafts.snapshot
        and write_snapshot(profiler, drafts.snapshot, last_snapshot.live_bytes)
    end)
    show(args.format, found) -- a full disk must not cost the run its report
    return is_written and status or error(unwritten, 0)
  end,
}
