-- Registers the assertions `correct_marker` and `correct_collector` with luassert. After the marker
-- or the collector, they take the options and the settings of `gcsim.check`.
local assert = require "luassert"
local check = require "gcsim.check"
local failure = require "gcsim.failure"
local say = require "say"
local tables = require "gcsim.tables"
local trials = require "gcsim.check.trial"

for role, noun in pairs(trials.NOUNS) do
  local name = "correct_" .. noun
  local positive, negative = "gcsim." .. name .. ".positive", "gcsim." .. name .. ".negative"
  say:set(positive, "Expected the " .. noun .. " to be correct, but it fails:\n%s")
  say:set(negative, "Expected the " .. noun .. " to fail, but it passed %s programs")

  assert:register("assertion", name, function(_, arguments, level)
    -- With nil, a misspelt variable would check the built-in configuration, and pass.
    if arguments[1] == nil then
      error(
        ("the assertion '%s' takes a function, a file or a name"):format(name),
        (level or 1) + 1
      )
    end
    local options = failure.blame_caller(function()
      return tables.merge(
        failure.optional_table(arguments[2], "options"),
        { [role] = arguments[1] }
      )
    end)
    local verdict = check.run(nil, options, arguments[3])
    arguments[1] = verdict.scenario or verdict.error or verdict.programs
    arguments.nofmt = { true }
    return verdict.ok
  end, positive, negative)
end
