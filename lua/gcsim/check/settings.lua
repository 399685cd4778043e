--- The settings of a check.
local complete_settings = require("gcsim.run.settings").complete
local failure = require "gcsim.failure"
local growth = require "gcsim.check.growth"
local tables = require "gcsim.tables"

local settings = {}

---@class gcsim.CheckSettings
---@field depth? integer The length of the deep lists; by default 10,000.
---@field programs? integer How many random programs; by default 200.
---@field seed? integer Which random programs; by default 1.
---@field timeout? number Seconds of counted work; by default 20, or more for more programs.
---@field time? "any"|"linear" How work may grow with the heap.
---@field space? "any"|"constant" How Lua memory may grow with the heap.
---@field kind? "any"|"non-moving"|"copying"|"counting"|"generational"
---@field leaks? "none"|"cycles"|"all" The garbage that a collector may leave.

--- Each one's default and range.
settings.INTEGERS = {
  depth = { 10000, 1, 1000000 },
  programs = { 200, 0, 1000000 },
  seed = { 1, math.mininteger, math.maxinteger },
}

--- Each one's values, the default first.
settings.CHOICES = {
  kind = { "any", "non-moving", "copying", "counting", "generational" },
  leaks = { "none", "cycles", "all" },
  space = { "any", "constant" },
  time = { "any", "linear" },
}

local TIMEOUT = 20

local KINDS = tables.merge(settings.INTEGERS, settings.CHOICES, { timeout = "any" })

--- The options and the settings are easily taken for one table.
---@param options table
function settings.refuse_among(options)
  for _, name in ipairs(tables.keys(KINDS)) do
    if options[name] ~= nil then
      failure.usage("%s is no option, but a setting: those go in the argument after", name)
    end
  end
end

---@param complete gcsim.CheckSettings
---@return number
local function timeout_for(complete)
  local given = complete.timeout
  if given ~= nil and not (math.type(given) and given > 0) then
    failure.usage("timeout must be a number of seconds above 0, not %s", given)
  end
  local programs, depth = settings.INTEGERS.programs[1], settings.INTEGERS.depth[1]
  return given or TIMEOUT * math.max(complete.programs / programs, complete.depth / depth, 1)
end

--- Refuses a demand that nothing would check.
---@param complete gcsim.CheckSettings
---@param role? "strategy"|"collector"
local function refuse_idle(complete, role)
  local demand = complete.time ~= "any" and "time" or complete.space ~= "any" and "space"
  local of_collector = complete.leaks ~= "none" and "leaks" or complete.kind ~= "any" and "kind"
  if of_collector and role ~= "collector" then
    failure.usage("%s is for a collector that is written in Lua", of_collector)
  elseif demand and not role then
    failure.usage("%s is for a marker or a collector that is written in Lua", demand)
  elseif demand and complete.depth < growth.LEAST_DEPTH then
    failure.usage("%s needs a depth of at least %d", demand, growth.LEAST_DEPTH)
  end
end

--- Checks the settings that were given, and fills in the rest.
---@param given? gcsim.CheckSettings
---@param role? "strategy"|"collector" The option that the user's code stands for.
---@return gcsim.CheckSettings
function settings.complete(given, role)
  local complete = complete_settings(given, KINDS)
  complete.timeout = timeout_for(complete)
  refuse_idle(complete, role)
  return complete
end

return settings
