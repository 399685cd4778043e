--- Tells a leak from data that is only large. A leak is live bytes that keep growing and are never
--- given back. What is alive at the exit would not do: by then a function's locals are gone.
local leaks = {}

local TEARDOWN = 0.05 -- of the run: what is dropped this late was still a leak
local DROPPED = 0.2 -- of the live bytes: a smaller fall at the end is no teardown
local WARM_UP = 0.25 -- of the run: what is built this early is no leak by itself
local LEAST_GROWTH = 4000 -- bytes, after the warm-up
local EIGHTHS_WITH_GROWTH, FEWEST_RISES = 3, 4
local LONGEST_REST = 0.2 -- of the run
local NOTICEABLE = 0.2 -- of the live heap

--- The last sample that counts: the final one, or the one before a late drop.
---@param times integer[]
---@param live integer[]
---@return integer
local function last_before_teardown(times, live)
  local first, last = #times, #times
  while first > 1 and times[first] >= times[last] * (1 - TEARDOWN) do
    first = first - 1
  end
  local highest = math.max(table.unpack(live, first, last))
  while live[last] < (1 - DROPPED) * highest do
    last = last - 1
  end
  return last
end

--- At each sample, the bytes that are never given back after it.
---@param live integer[]
---@param last integer
---@return integer[] kept
---@return integer deepest_fall
local function never_given_back(live, last)
  local kept, deepest_fall = { [0] = 0 }, 0
  for index = last, 1, -1 do
    kept[index] = math.min(live[index], kept[index + 1] or live[index])
    deepest_fall = math.max(deepest_fall, live[index] - kept[index])
  end
  return kept, deepest_fall
end

--- Whether it grew in several parts of the run, and not in one phase.
---@param times integer[]
---@param kept integer[]
---@param growth integer
---@return boolean
local function is_spread(times, kept, growth)
  local gains, rises, eighths = {}, 0, 0
  for index = 1, #kept do
    local eighth, gain = (times[index] - 1) * 8 // times[#kept], kept[index] - kept[index - 1]
    gains[eighth], rises = (gains[eighth] or 0) + gain, rises + (gain > 0 and 1 or 0)
  end
  for _, gain in pairs(gains) do
    eighths = eighths + (gain >= growth / 20 and 1 or 0)
  end
  return rises >= FEWEST_RISES and eighths >= EIGHTHS_WITH_GROWTH
end

--- Whether it has not levelled off, as a cache does. A table doubles, so its rests double too.
---@param times integer[]
---@param kept integer[]
---@param growth integer
---@return boolean
local function goes_on(times, kept, growth)
  local rose_at, rest_before = 0, 0
  for index = 1, #kept do
    if kept[index] > kept[index - 1] then
      rose_at, rest_before = times[index], times[index] - rose_at
    end
    if kept[index] >= kept[#kept] - growth / 10 then
      break
    end
  end
  return times[#kept] - rose_at <= math.max(2.5 * rest_before, LONGEST_REST * times[#kept])
end

---@param times integer[] The bytes allocated at each sample.
---@param live integer[] One line's live bytes there.
---@return integer? sample If the line leaks, the sample at which to read how much.
function leaks.find(times, live)
  local last = last_before_teardown(times, live)
  local kept, deepest_fall = never_given_back(live, last)
  local warm = 0
  while warm < last and times[warm + 1] <= WARM_UP * times[last] do
    warm = warm + 1
  end
  local growth = kept[last] - kept[warm]
  local is_leak = growth >= math.max(LEAST_GROWTH, 2 * deepest_fall)
    and is_spread(times, kept, growth)
    and goes_on(times, kept, growth)
  return is_leak and last or nil
end

--- How much higher the heap is late in the run than before, in any manner: at its lowest in the
--- last quarter against the second, or at its end against its peak before the last quarter.
---@param times integer[]
---@param live integer[]
---@return integer bytes 0 if that is little.
function leaks.rise(times, live)
  local last = last_before_teardown(times, live)
  local floors, earlier_peak = {}, 0
  for index = 1, last do
    local quarter = math.min(4 * times[index] // math.max(times[last], 1), 3) + 1
    floors[quarter] = math.min(floors[quarter] or live[index], live[index])
    earlier_peak = quarter < 4 and math.max(earlier_peak, live[index]) or earlier_peak
  end
  local rise = math.max(floors[2] and floors[4] - floors[2] or 0, live[last] - earlier_peak)
  return rise >= math.max(LEAST_GROWTH, NOTICEABLE * live[last]) and rise or 0
end

return leaks
