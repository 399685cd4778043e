local console = require "gcsim.cli.console"
local failure = require "gcsim.failure"
local flags = require "gcsim.cli.flags"
local output = require "gcsim.cli.output"
local program_args = require "gcsim.cli.program_args"
local settings = require "gcsim.run.settings"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local tuning = require "gcsim.profile.tuning"
local tuning_settings = require "gcsim.profile.tuning_settings"
local view = require "gcsim.cli.views.tuning"

local COLUMNS =
  { "setting", "cpu_ns", "peak_bytes", "fits", "recommended", "error", "process_peak_bytes" }
local SETTINGS = { ["--repeat"] = { 5, 1, 1000 } }

---@param args table
---@return gcsim.TuningPlan
local function plan_of(args)
  local given = { ["--repeat"] = args["repeat"] and flags.number("--repeat", args["repeat"]) }
  local repeats = settings.complete(given, SETTINGS)["--repeat"]
  local max_heap = args.max_heap and flags.number("--max-heap", args.max_heap)
  if max_heap and max_heap < 1 then
    failure.usage("--max-heap takes a size, such as 20MB, not '%s'", args.max_heap)
  end
  local words = program_args.words(args)
  return {
    words = words,
    settings = tuning_settings.with(args.setting, words[1]),
    repeats = repeats,
    max_heap = max_heap,
    output = args.format == "table" and io.stdout or io.stderr,
    progress = function(done, total, setting)
      console.status(("run %d of %d: %s"):format(done + 2, total + 1, view.label(setting)))
    end,
    on_own_setting = function(own)
      console.note("%s", view.own_setting(own))
    end,
  }
end

---@type gcsim.Command
return {
  summary = "Run a Lua program under several settings of Lua's collector, and recommend one.",
  usage = "[options] SCRIPT [ARGS...]",
  examples = { "gcsim tune app.lua input.txt", "gcsim tune --max-heap 20MB app.lua" },
  runs_program = true,

  configure = function(command)
    program_args.add(command)
    command
      :option("--max-heap", "Recommend the fastest setting that fits in this, such as 20MB.")
      :argname("SIZE")
    command:option("--repeat", "The runs of each setting. By default 5."):argname("N")
    command
      :option("--setting", "One more setting to try, as a statement of Lua. It may be repeated.")
      :argname("STATEMENT")
      :count("*")
    output.add_format(command)
  end,

  run = function(args)
    local plan = plan_of(args)
    console.note(
      "this runs %s %d times, side effects included. Only the first run's output is shown.",
      text.line(args.script),
      plan.repeats * #plan.settings + 1
    )
    local rows, first = tuning.run(plan)
    if args.format == "table" then
      console.write("\n", view.table(rows, plan.repeats), "\n")
    else
      output.rows(args.format, COLUMNS, rows)
    end
    for _, caveat in ipairs(view.caveats(rows, first)) do
      console.note("%s", caveat)
    end
    local chosen = tables.filter(rows, function(row)
      return row.recommended
    end)[1] or failure.input("%s", view.nothing_fits(rows, plan.max_heap))
    if args.format == "table" then
      console.write(view.advice(rows, chosen --[[@as gcsim.Tuned]], plan.max_heap))
    end
  end,
}
