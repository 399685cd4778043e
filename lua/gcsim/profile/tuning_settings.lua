--- The settings of Lua's collector that `gcsim tune` tries, each as a statement: its own list, the
--- user's, and the one that the program makes itself.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local tables = require "gcsim.tables"

local settings = {}

local IS_5_4 = _VERSION == "Lua 5.4"

--- The first is how the command lua starts.
local STANDARD = {
  { "generational" },
  { "generational", 10, 30 },
  { "generational", 50, 200 },
  { "incremental", 110 },
  { "incremental", 120 },
  { "incremental", 150 },
  { "incremental", 200 },
  { "incremental", 400 },
  -- Lua 5.5 does far less in a step, and there a multiplier of 0 does a whole cycle at once.
  IS_5_4 and { "incremental", 120, 400 } or { "incremental", 120, 0 },
  IS_5_4 and { "incremental", 200, 400 } or { "incremental", 120, 1000 },
}

--- Lua 5.5 ignores the numbers after a mode, and takes each by one of these names instead.
local PARAMETERS = {
  generational = { "minormul", "minormajor" },
  incremental = { "pause", "stepmul" },
}

---@param setting any[] A mode and its numbers.
---@return string
local function statement_of(setting)
  local mode = setting[1]
  if IS_5_4 then
    local arguments = { ("%q"):format(mode), table.unpack(setting, 2) }
    return ("collectgarbage(%s)"):format(table.concat(arguments, ", "))
  end
  local calls = { ("collectgarbage(%q)"):format(mode) }
  for i = 2, #setting do
    calls[i] = ('collectgarbage("param", %q, %d)'):format(PARAMETERS[mode][i - 1], setting[i])
  end
  return table.concat(calls, "; ")
end

--- It tries the statement on an empty script, so that a mistake costs no run of the program.
---@param statement string
---@param interpreter string
local function check(statement, interpreter)
  local outcome = core.trial({ interpreter, "-" }, {
    setting = statement,
    errors = io.stderr,
    most_ns = 5000000000,
    most_bytes = core.memory_limit() // 2,
  })
  if outcome.status ~= 0 or not statement:find("%S") then
    failure.usage(
      "--setting takes a statement, such as %s, not '%s'",
      statement_of(STANDARD[5]),
      statement
    )
  end
end

--- The standard settings, and then the user's.
---@param statements string[]
---@param interpreter string
---@return string[]
function settings.with(statements, interpreter)
  for _, statement in ipairs(statements) do
    check(statement, interpreter)
  end
  return tables.unique(tables.append(tables.map(STANDARD, statement_of), statements))
end

---@class gcsim.OwnSetting
---@field statement string The first call of each kind on each line.
---@field places string[] Each is "FILE:LINE", in the order in which they first ran.

--- How the program set the collector, if it did. To stop the collector is a setting only if it
--- stays stopped: a program that restarts it may be guarding some work.
---@param outcome gcsim.TrialOutcome Of a run with no setting.
---@return gcsim.OwnSetting?
function settings.own(outcome)
  local calls, places = {}, {}
  for call, place in outcome.own_calls:gmatch("(.-)\t(.-:%-?%d+)\n") do
    if outcome.is_stopped or not call:find('"stop"', 1, true) then
      calls[#calls + 1], places[#places + 1] = call, place
    end
  end
  return calls[1] and { statement = table.concat(calls, "; "), places = tables.unique(places) }
end

return settings
