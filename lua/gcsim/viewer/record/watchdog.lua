--- Stops a strategy or a collector written in Lua that would never return.
local limits = require "gcsim.viewer.record.limits"
local places = require "gcsim.viewer.record.places"
local units = require "gcsim.format.units"

local INSTRUCTIONS_BETWEEN_LOOKS = 100000
local MOST_LOOKS = 2000 -- in a whole run, for a loop that logs nothing

--- Returns a function that turns the watch on or off.
---@param count_events fun(): integer Those that wait to be told.
---@return fun(on: boolean)
return function(count_events)
  local looks = 0
  local function look()
    if places.is_library(debug.getinfo(2, "S").source) then
      return
    end
    looks = looks + 1
    if count_events() > limits.steps * limits.EVENTS_IN_A_STEP then
      local steps = units.count(limits.steps)
      error(("stopped after more than %s steps: this may loop for ever"):format(steps), 2)
    elseif looks > MOST_LOOKS then
      local instructions = units.count(MOST_LOOKS * INSTRUCTIONS_BETWEEN_LOOKS)
      error(("stopped after %s instructions: this may loop for ever"):format(instructions), 2)
    end
  end
  return function(on)
    if on then
      debug.sethook(look, "", INSTRUCTIONS_BETWEEN_LOOKS)
    elseif debug.gethook() == look then
      debug.sethook()
    end
  end
end
