--- Which of several results is fastest, and which differences from it are more than noise.
local results = require "gcsim.run.result"
local statistics = require "gcsim.run.statistics"

local rankings = {}

-- Where code and data happen to lie shifts every repeat alike, so no number of them exposes it.
local SMALLEST_DIFFERENCE = 0.02

-- These options change only how marking is done.
local OF_MARKING = { strategy = true, max_depth = true, worklist = true, threads = true }

---@class gcsim.Standing
---@field median integer
---@field spread number As `statistics.spread` gives it.
---@field ratio? number To the best; nil if that is 0.
---@field verdict "best"|"noise"|"slower"

---@class gcsim.Ranking
---@field best? gcsim.Result Nil if every result is a failure.
---@field standings table<gcsim.Result, gcsim.Standing> For those that are not.
---@field repeats_needed? integer Set when there were too few repeats to tell anything from noise.

--- The time by which it is fair to rank configurations that differ in these options. Barriers and
--- reference counts cost time between the pauses, so collectors are ranked by the whole run.
---@param varying string[]
---@return "mark_ns"|"pause_ns"|"elapsed_ns"
function rankings.measure(varying)
  local measure = "mark_ns"
  for _, name in ipairs(varying) do
    if name == "collector" or name == "barrier" or name == "verify" then
      return "elapsed_ns"
    elseif not OF_MARKING[name] then
      measure = "pause_ns"
    end
  end
  return measure
end

---@param list gcsim.Result[]
---@param measure string A time in the samples, such as "mark_ns".
---@return gcsim.Ranking
function rankings.rank(list, measure)
  local ran = results.succeeded(list)
  local best, standings = ran[1], {}
  if not best then
    return { standings = standings }
  end
  for _, result in ipairs(ran) do
    best = results.median(result, measure) < results.median(best, measure) and result or best
  end
  local best_times, lowest = results.times(best.samples, measure), results.median(best, measure)
  for _, result in ipairs(ran) do
    local times = results.times(result.samples, measure)
    local slower = statistics.median(times) > lowest * (1 + SMALLEST_DIFFERENCE)
      and statistics.is_slower(times, best_times, #ran)
    standings[result] = {
      median = statistics.median(times),
      spread = statistics.spread(times),
      ratio = lowest > 0 and statistics.median(times) / lowest or nil,
      verdict = result == best and "best" or slower and "slower" or "noise",
    }
  end
  local needed = statistics.repeats_needed(#ran)
  return {
    best = best,
    standings = standings,
    repeats_needed = #best_times < needed and needed or nil,
  }
end

return rankings
