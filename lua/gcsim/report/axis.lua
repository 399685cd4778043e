--- Where values fall along one side of a chart, and the round numbers that label it.
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local axes = {}

local MOST_STEPS = 6 -- so that the labels fit side by side on a phone
local ROOM = 1.03
local WIDEST_LINEAR_RATIO = 25
local WIDEST_CLOSE_RATIO = 8 -- for an even axis that is to keep points apart
local NARROWEST_RATIO = 1.1 -- to magnify less than this would make noise look like a finding

---@class gcsim.Quantity
---@field show fun(value: any): string
---@field suffixes string[] For ticks; each is 1000 of the one before.

---@type gcsim.Quantity
axes.TIME = { show = units.time, suffixes = { " ns", " µs", " ms", " s" } }
---@type gcsim.Quantity
axes.BYTES = { show = units.bytes, suffixes = { " B", " kB", " MB", " GB", " TB", " PB", " EB" } }
---@type gcsim.Quantity
axes.OBJECTS = {
  show = function(count)
    return units.several(count, "object")
  end,
  suffixes = { "", "k", "M", "G" },
}

---@type gcsim.Quantity
axes.COUNT = { show = units.count, suffixes = axes.OBJECTS.suffixes }

---@class gcsim.Axis
---@field title string
---@field at fun(value: number): number From 0 at its start to 1 at its end.
---@field ticks { value: number, text: string }[]

---@param value number
---@param suffixes string[]
---@return { value: number, text: string }
local function tick(value, suffixes)
  local scaled, unit = value, 1
  while scaled >= 1000 and unit < #suffixes do
    scaled, unit = scaled / 1000, unit + 1
  end
  return { value = value, text = value == 0 and "0" or ("%g%s"):format(scaled, suffixes[unit]) }
end

--- The distance between ticks: the least of 1, 2, 5, 10, 20... that gives no more than `steps`.
--- It goes below 1 only for an axis that ends at a fraction, since half an object is no tick.
---@param highest number
---@param steps number
---@return number
local function step_for(highest, steps)
  local value = math.max(highest / steps, highest % 1 == 0 and 1 or 0)
  local decade = 10 ^ math.floor(math.log(value, 10))
  local digit = value / decade
  return decade * (digit <= 1 and 1 or digit <= 2 and 2 or digit <= 5 and 5 or 10)
end

---@param title string
---@param suffixes string[]
---@param lowest number A multiple of `step`.
---@param highest number
---@param step number
---@return gcsim.Axis
local function even(title, suffixes, lowest, highest, step)
  local ticks = {}
  for index = 0, math.floor((highest - lowest) / step + 1e-9) do
    table.insert(ticks, tick(lowest + index * step, suffixes))
  end
  local function at(value)
    return (value - lowest) / (highest - lowest)
  end
  return { title = title, ticks = ticks, at = at }
end

--- From zero to exactly `highest`.
---@param title string
---@param suffixes string[]
---@param highest number
---@return gcsim.Axis
function axes.linear(title, suffixes, highest)
  highest = highest > 0 and highest or 1
  return even(title, suffixes, 0, highest, step_for(highest, MOST_STEPS + 0.5))
end

--- From zero to a round number that leaves a little room above `highest`.
---@param title string
---@param suffixes string[]
---@param highest number
---@return gcsim.Axis
function axes.above(title, suffixes, highest)
  local step = step_for(highest, MOST_STEPS / ROOM)
  return even(title, suffixes, 0, (highest * ROOM // step + 1) * step, step)
end

---@param values number[]
---@return number lowest Of those above zero.
---@return number highest
---@return boolean has_zero
local function extent(values)
  local lowest, highest, has_zero = math.huge, 0, false
  for _, value in ipairs(values) do
    lowest, highest = value > 0 and math.min(lowest, value) or lowest, math.max(highest, value)
    has_zero = has_zero or value <= 0
  end
  highest = highest > 0 and highest or 1
  return math.min(lowest, highest), highest, has_zero
end

--- Whole powers of ten. Zero has no logarithm, so it gets a tick of its own before them.
---@param title string
---@param suffixes string[]
---@param values number[]
---@return gcsim.Axis
function axes.logarithmic(title, suffixes, values)
  local lowest, highest, has_zero = extent(values)
  local first = math.floor(math.log(lowest, 10))
  local last = math.max(math.ceil(math.log(highest, 10)), first + 1)
  local stride = math.ceil((last - first) / (has_zero and MOST_STEPS - 1 or MOST_STEPS))
  local start, ticks = has_zero and first - stride or first, { has_zero and tick(0, {}) or nil }
  for power = first, last, stride do
    table.insert(ticks, tick(10 ^ power, suffixes))
  end
  local function at(value)
    return value > 0 and (math.log(value, 10) - start) / (last - start) or 0
  end
  return { title = title .. " (log scale)", ticks = ticks, at = at }
end

--- The same axis for values in another unit or from another origin: `value * scale + origin`.
---@param axis gcsim.Axis
---@param scale number
---@param origin number
---@return gcsim.Axis
function axes.mapped(axis, scale, origin)
  local ticks = tables.map(axis.ticks, function(old)
    return { value = old.value * scale + origin, text = old.text }
  end)
  local function at(value)
    return axis.at((value - origin) / scale)
  end
  return { title = axis.title, ticks = ticks, at = at }
end

--- Linear, unless that would crush the small values against zero.
---@param title string
---@param suffixes string[]
---@param values number[]
---@return gcsim.Axis
function axes.fit(title, suffixes, values)
  local lowest, highest = extent(values)
  return highest / lowest > WIDEST_LINEAR_RATIO and axes.logarithmic(title, suffixes, values)
    or axes.above(title, suffixes, highest)
end

--- Just wide enough for the values, so that points lie far apart. It need not start at zero, and so
--- it is no axis for bars.
---@param title string
---@param suffixes string[]
---@param values number[]
---@return gcsim.Axis
function axes.around(title, suffixes, values)
  local lowest, highest, has_zero = extent(values)
  if has_zero or highest / lowest < NARROWEST_RATIO then
    return axes.fit(title, suffixes, values)
  elseif highest / lowest > WIDEST_CLOSE_RATIO then
    return axes.logarithmic(title, suffixes, values)
  end
  local step = step_for(highest - lowest, MOST_STEPS - 1)
  return even(title, suffixes, lowest // step * step, math.ceil(highest / step) * step, step)
end

return axes
