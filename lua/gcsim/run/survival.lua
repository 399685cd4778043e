--- The share of a scenario's bytes that is still reachable at each age, and the share that a
--- nursery of that size promotes.
---
--- The second does not follow from the first. A nursery also promotes what is born just before it
--- fills, and what only dead old objects hold. So `generational` really runs, with each size.
local configurations = require "gcsim.run.configuration"
local side_by_side = require "gcsim.run.side_by_side"

local survival = {}

---@class gcsim.SurvivalPoint
---@field age integer In bytes allocated since the object was.
---@field share number Of all the bytes allocated.
---@field object_share number The same, of the objects.
---@field promoted? number Of the bytes that pass through a nursery of `age` bytes.

local FIRST_AGE = 16
local SMALLEST_NURSERY, LARGEST_NURSERY = 1 << 10, 1 << 30

-- A nursery that fills less often says little, and one that fills more often takes long.
local FEWEST_FILLS, MOST_FILLS = 2, 1 << 15

-- Times the base. A full old space cuts a nursery short, and so should be rare.
survival.OLD_SPACE = 10

---@param base gcsim.Base
---@return gcsim.SurvivalPoint[]
local function reachable_shares(base)
  local allocated, curve = base.allocated, {}
  local bytes, objects = allocated.bytes, allocated.objects
  for power = 0, 62 do
    local age, died = 1 << power, base.died[power + 1]
    bytes, objects = bytes - died.bytes, objects - died.objects
    if age >= FIRST_AGE and age <= allocated.bytes then
      curve[#curve + 1] =
        { age = age, share = bytes / allocated.bytes, object_share = objects / allocated.objects }
    end
  end
  return curve
end

--- What the last nursery holds as the run ends has had no chance of promotion.
---@param vm gcsim.VM
---@return number?
local function promoted_share(vm)
  local stats, history = vm:stats(), vm:history()
  local uncollected = stats.bytes - (#history > 0 and history[#history].live_bytes or 0)
  local collected = stats.allocated_bytes - uncollected
  return collected > 0 and math.min(stats.promoted_bytes / collected, 1) or nil
end

--- Like the base, it takes none of the scenario's options.
---@param base gcsim.Base
---@param nursery_size integer
---@return gcsim.Configuration
local function generational(base, nursery_size)
  return configurations.alone {
    collector = "generational",
    nursery_size = nursery_size,
    heap_size = survival.OLD_SPACE * base.size + nursery_size,
  }
end

---@param experiment gcsim.Experiment
---@param base gcsim.Base
---@param curve gcsim.SurvivalPoint[]
---@return string? problem Why some run failed.
local function add_promoted_shares(experiment, base, curve)
  local plan, points = {}, {}
  for _, point in ipairs(curve) do
    local size, fills = point.age, base.allocated.bytes / point.age
    local is_usual = size >= SMALLEST_NURSERY and size <= LARGEST_NURSERY
    if is_usual and fills >= FEWEST_FILLS and fills <= MOST_FILLS then
      plan[#plan + 1] = generational(base, size)
      points[plan[#plan]] = point
    end
  end
  experiment.watcher = {
    start = function(vm, configuration)
      points[vm] = points[configuration]
    end,
    finish = function(vm)
      points[vm].promoted = promoted_share(vm)
    end,
  }
  local problem
  for place, tried in ipairs(side_by_side.try(experiment, plan)) do
    problem = problem or experiment:confirm(plan[place], tried).error
  end
  return problem
end

--- What is reachable when the scenario ends counts as reachable at every age.
---@param experiment gcsim.Experiment
---@return gcsim.SurvivalPoint[] curve At each power of two up to the bytes allocated.
---@return gcsim.Base base
---@return string? problem Why some point lacks `promoted`, if that is for a failure.
function survival.measure(experiment)
  local base = experiment:base(configurations.alone({}).options)
  local curve = reachable_shares(base)
  return curve, base, add_promoted_shares(experiment, base, curve)
end

return survival
