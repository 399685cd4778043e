--- How much one page shows. A scenario is refused as soon as it is known to be larger.
local units = require "gcsim.format.units"

---@alias gcsim.Limit "objects"|"slots"|"roots"|"calls"|"steps"|"words"

local limits = {
  objects = 500, -- allocated in the whole run, as each has its own place in the picture
  slots = 2000,
  roots = 1000,
  calls = 3000,
  steps = 20000,
  words = 32768, -- of a collector written in Lua
}

limits.EVENTS_IN_A_STEP = 4 -- at most, over any long stretch

local SMALLER = "Make it smaller with --param NAME=VALUE (gcsim list shows a bundled scenario's),"
  .. " or copy a few lines of it into a file of your own. For the whole, use gcsim run or inspect"
local FEWER_STEPS = "Collect less often (raise --threshold, --nursery or --step; drop --stress),"
  .. " or make the heap smaller with --param NAME=VALUE"

local FAULTS = {
  objects = "allocates more than %s objects",
  slots = "has more than %s slots in its objects",
  roots = "holds more than %s roots and stack entries",
  calls = "makes more than %s calls that change the VM",
  steps = "takes more than %s steps",
  words = "gives its collector more than %s words",
}
local ADVICE = { steps = FEWER_STEPS, words = "Give a --heap-size of 256kB or less" }

--- Why the scenario is too large, if `amount` is beyond that limit.
---@param name gcsim.Limit
---@param amount number
---@return string?
function limits.exceeded(name, amount)
  if amount > limits[name] then
    local fault = FAULTS[name]:format(units.count(limits[name]))
    return ("is too large to show: it %s. %s."):format(fault, ADVICE[name] or SMALLER)
  end
end

return limits
