--- Sizes of heap that are given as multiples of a base.
local failure = require "gcsim.failure"

local sizes = {}

local MILLION = 1000000

---@class gcsim.Multiple
---@field millionths integer Kept whole, since 1.1 * 1000 is not quite 1100.
---@field factor number

--- Reads a multiple, such as "1.5x".
---@param value any
---@return gcsim.Multiple? multiple Nil unless the value is a text that ends like one.
function sizes.multiple(value)
  local digits = type(value) == "string" and value:gsub("×", "x"):match("^(.-) ?[xX]$")
  if not digits then
    return nil
  end
  local factor = digits:find("^[%d.]+$") and tonumber(digits)
  if not factor or factor < 0.001 or factor > MILLION then
    failure.usage("a multiple for heap_size goes from 0.001x to %dx, not %s", MILLION, value)
  end
  return { factor = factor, millionths = math.floor(factor * MILLION + 0.5) }
end

--- That multiple of `base`, rounded up to a byte.
---@param multiple gcsim.Multiple
---@param base integer
---@return integer
function sizes.times(multiple, base)
  local whole, part = multiple.millionths // MILLION, multiple.millionths % MILLION
  return whole * base + (part * base + MILLION - 1) // MILLION
end

return sizes
