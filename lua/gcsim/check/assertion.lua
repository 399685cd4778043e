-- Registers the assertions `correct_marker` and `correct_collector` with luassert. After the marker
-- or the collector, they take the options and the settings of `gcsim.check`.
local assert = require "luassert"
local check = require "gcsim.check"
local failure = require "gcsim.failure"
local say = require "say"
local scripts = require "gcsim.run.script"
local tables = require "gcsim.tables"
local trials = require "gcsim.check.trial"

--- A misspelt variable would check the built-in configuration and pass, and a misspelt file would
--- pass the negation. So both are errors.
---@param name string
---@param role "strategy"|"collector"
---@param code any
---@param options? table
---@param settings? gcsim.CheckSettings
---@return gcsim.Verdict
local function verdict_on(name, role, code, options, settings)
  if code == nil then
    failure.usage("the assertion '%s' takes a function, a file or a name", name)
  elseif scripts.is_path(code) then
    scripts.read(code)
  end
  options = tables.merge(failure.optional_table(options, "options"), { [role] = code })
  return check.verdict_on(options, settings)
end

for role, noun in pairs(trials.NOUNS) do
  local name = "correct_" .. noun
  local positive, negative = "gcsim." .. name .. ".positive", "gcsim." .. name .. ".negative"
  say:set(positive, "Expected the " .. noun .. " to be correct, but it fails:\n%s")
  say:set(negative, "Expected the " .. noun .. " to fail, but it passed %s programs")

  assert:register("assertion", name, function(_, arguments, level)
    local ok, verdict = pcall(verdict_on, name, role, table.unpack(arguments, 1, 3))
    if not ok and failure.kind(verdict) then
      error(tostring(verdict), (level or 1) + 1)
    elseif not ok then
      error(verdict, 0)
    end
    arguments[1] = verdict.scenario or verdict.error or verdict.programs
    arguments.nofmt = { true }
    return verdict.ok
  end, positive, negative)
end
