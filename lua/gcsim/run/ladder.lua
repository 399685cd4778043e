--- The sizes of heap that a search tries, and which of them it needs to know about next. A search
--- looks only at the outcomes so far, so its answer does not depend on the order of the runs.
local ladder = {}

local STEP, GRAIN = 1.02, 16

ladder.SUCCESSES_FOR_SAFE = 12

--- Whether a run succeeded in a heap of a size; nil if none has been tried.
---@alias gcsim.Fits fun(size: integer): boolean?

---@class gcsim.Progress
---@field wanted integer[] The sizes to try next, all of which the answer needs. Empty at the end.
---@field minimum? integer The first size that fits.
---@field safe? integer The first of a long row that fit.

--- The base, and then sizes that are 2% apart.
---@param base integer
---@param least integer Smaller sizes are known not to fit.
---@param most number
---@return integer[]
function ladder.sizes(base, least, most)
  local sizes, size, rung = {}, base, 0
  while size <= most do
    sizes[#sizes + 1] = size >= least and size or nil
    local below = size
    while size <= below do
      size, rung = GRAIN * math.ceil(STEP ^ rung), rung + 1
    end
  end
  return sizes
end

--- Tries every size in turn. With holes, a larger heap can fail where a smaller one did not.
---@param sizes integer[]
---@param fits gcsim.Fits
---@return gcsim.Progress
function ladder.climb(sizes, fits)
  local successes, minimum = 0, nil
  for rung, size in ipairs(sizes) do
    if fits(size) == nil then
      local last = math.min(rung + ladder.SUCCESSES_FOR_SAFE - successes - 1, #sizes)
      return { wanted = table.move(sizes, rung, last, 1, {}), minimum = minimum }
    end
    successes = fits(size) and successes + 1 or 0
    minimum = minimum or fits(size) and size or nil
    if successes == ladder.SUCCESSES_FOR_SAFE then
      return { wanted = {}, minimum = minimum, safe = sizes[rung - successes + 1] }
    end
  end
  return { wanted = {}, minimum = minimum }
end

--- For a collector that leaves no holes, and so fits every size above one that it fits. That is
--- usually among the first, so the steps start small, and double until one fits.
---@param sizes integer[]
---@param fits gcsim.Fits
---@return gcsim.Progress
function ladder.bisect(sizes, fits)
  local fails, succeeds = 0, #sizes + 1
  while succeeds - fails > 1 do
    local rung = math.min(math.max(2 * fails, 1), (fails + succeeds) // 2)
    if fits(sizes[rung]) == nil then
      return { wanted = { sizes[rung] } }
    elseif fits(sizes[rung]) then
      succeeds = rung
    else
      fails = rung
    end
  end
  return { wanted = {}, minimum = sizes[succeeds], safe = sizes[succeeds] }
end

return ladder
