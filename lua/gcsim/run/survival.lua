--- The share of a scenario's bytes that is still reachable at each age.
local configurations = require "gcsim.run.configuration"
local core = require "gcsim.core"

local survival = {}

---@class gcsim.SurvivalPoint
---@field age integer In bytes allocated since the object was.
---@field share number Of all the bytes allocated.
---@field object_share number The same, of the objects.

local FIRST_AGE = 16

--- Runs the scenario once. What is reachable when it ends counts as reachable at every age. No
--- option changes a lifetime, so the VM's defaults replace the scenario's, which may be tight.
---@param experiment gcsim.Experiment
---@return gcsim.SurvivalPoint[] curve At each power of two up to the bytes allocated.
---@return { objects: integer, bytes: integer } allocated
function survival.measure(experiment)
  local allocated, died
  experiment:play(experiment:configure(configurations.new({}).options), function(vm, program)
    core.measure_lifetimes(vm)
    program()
    vm:collect()
    allocated, died = core.lifetimes(vm)
  end)
  local curve, bytes, objects = {}, allocated.bytes, allocated.objects
  for power = 0, 62 do
    local age = 1 << power
    bytes, objects = bytes - died[power + 1].bytes, objects - died[power + 1].objects
    if age >= FIRST_AGE and age <= allocated.bytes then
      curve[#curve + 1] =
        { age = age, share = bytes / allocated.bytes, object_share = objects / allocated.objects }
    end
  end
  return curve, allocated
end

return survival
