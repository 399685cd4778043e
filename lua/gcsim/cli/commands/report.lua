local destinations = require "gcsim.cli.destination"
local failure = require "gcsim.failure"
local notes = require "gcsim.cli.notes"
local reader = require "gcsim.report.reader"
local report = require "gcsim.report"
local tables = require "gcsim.tables"

---@type gcsim.Command
return {
  summary = "Draw saved results as one page with charts.",
  usage = "RESULTS... --html FILE",
  examples = {
    "gcsim report laptop.json server.json --html both.html",
    "gcsim compare shapes --format json | gcsim report - --html shapes.html",
  },

  configure = function(command)
    command:argument("results", "Files from --format json, or - for standard input."):args("+")
    command:option("--html", "The page to write."):argname("FILE"):count(1)
  end,

  run = function(args)
    -- In `--html *.json`, the first file of results would be lost.
    if args.html:lower():find("%.jsonl?$") then
      failure.usage("--html names the page to write, such as report.html, not %s", args.html)
    end
    local page, results = destinations.claim("--html", args.html, args.results), {}
    local empty = {}
    for _, path in ipairs(args.results) do
      local read = reader.read(path)
      empty[#empty + 1] = not read[1] and (path == "-" and "standard input" or path) .. " is empty"
        or nil
      tables.append(results, read)
    end
    if not results[1] then
      failure.input("%s", table.concat(empty, "; "))
    end
    notes.left_out(empty)
    page:write(report.render(results, empty))
  end,
}
