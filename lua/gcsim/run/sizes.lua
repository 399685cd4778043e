--- Sizes of heap: multiples of a base, and the searches for the smallest size that will do.
local failure = require "gcsim.failure"

local sizes = {}

local STEP, GRAIN = 1.02, 16
local RUNGS_PER_DOUBLING = 35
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

--- The searches try only the sizes on this ladder. Its low rungs repeat a size.
---@param rung integer From 0.
---@return integer
local function size_at(rung)
  return GRAIN * math.ceil(STEP ^ rung)
end

--- Whether a run succeeds in a heap of a size. It may be asked about a size again.
---@alias gcsim.Fits fun(size: integer): boolean

--- The smallest size that fits, where every larger one fits too.
---@param fits gcsim.Fits
---@param most integer
---@return integer? size Nil if none up to `most` does.
function sizes.bisect(fits, most)
  local fails, succeeds = -1, 0
  while not fits(size_at(succeeds)) do
    fails, succeeds = succeeds, succeeds + RUNGS_PER_DOUBLING
    if size_at(succeeds) > most then
      return nil
    end
  end
  while succeeds - fails > 1 do
    local middle = (fails + succeeds) // 2
    if fits(size_at(middle)) then
      succeeds = middle
    else
      fails = middle
    end
  end
  return size_at(succeeds)
end

return sizes
