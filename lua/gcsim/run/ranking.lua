--- Which of several results is fastest, and which differences from it are more than noise.
local effect = require "gcsim.run.effect"
local results = require "gcsim.run.result"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"

local rankings = {}

-- Where code and data happen to lie shifts every repeat alike, so no number of them exposes it.
local SMALLEST_DIFFERENCE = 0.02

-- With too few runs for the test, only a factor as large as this is taken as real.
local BEYOND_DOUBT = 100

-- Rows with the same counters can differ by more than this only if the scenario itself does.
local MOST_FOR_SAME_WORK = 1.5

-- The options that change only how marking is done.
local OF_MARKING = { strategy = true }
for _, strategy in pairs(traits.strategies) do
  for _, name in ipairs(strategy.options) do
    OF_MARKING[name] = true
  end
end

-- These cost time between the pauses too.
local OF_THE_WHOLE_RUN = { collector = true, barrier = true, verify = true, allocator = true }

---@alias gcsim.Placing
---| "best"
---| "same" # It did the same work as the best, or has the same counter.
---| "untested" # There are too few runs to tell it from the best.
---| "noise"
---| "slower"

---@class gcsim.Standing
---@field median integer
---@field spread number As `statistics.spread` gives it.
---@field ratio? number To the best; nil if that is 0.
---@field verdict gcsim.Placing

---@class gcsim.Ranking
---@field measure string
---@field best? gcsim.Result The lowest; nil if no result has the figure.
---@field winner? gcsim.Result The best, unless another is the same or its time is 0.
---@field idle string[] The options that tell the best from those that are the same, to no effect.
---@field standings table<gcsim.Result, gcsim.Standing> For the results that have the figure.
---@field repeats_needed? integer Set when a result is untested.

--- Whether one of these options costs time between the pauses too.
---@param varying string[]
---@return boolean
function rankings.bears_on_whole_run(varying)
  for _, name in ipairs(varying) do
    if OF_THE_WHOLE_RUN[name] then
      return true
    end
  end
  return false
end

--- The time by which it is fair to rank configurations that differ in these options. Barriers and
--- reference counts cost time between the pauses, so collectors are ranked by the whole run,
--- unless that is swollen by the simulator's own work.
---@param varying string[]
---@param runs { options: table }[]
---@return "mark_ns"|"pause_ns"|"elapsed_ns"
function rankings.measure(varying, runs)
  if rankings.bears_on_whole_run(varying) then
    return traits.are_placed(runs) and "pause_ns" or "elapsed_ns"
  end
  for _, name in ipairs(varying) do
    if not OF_MARKING[name] then
      return "pause_ns"
    end
  end
  return "mark_ns"
end

---@param times integer[]
---@param best integer[]
---@param candidates integer
---@return gcsim.Placing
local function judge_times(times, best, candidates)
  if not statistics.can_tell(#times, #best, candidates) then
    local fastest, slowest_best = statistics.range(times), select(2, statistics.range(best))
    return fastest > BEYOND_DOUBT * slowest_best and "slower" or "untested"
  end
  local is_slower = statistics.median(times) > statistics.median(best) * (1 + SMALLEST_DIFFERENCE)
    and statistics.is_slower(times, best, candidates)
  return is_slower and "slower" or "noise"
end

---@param ranking gcsim.Ranking
---@param result gcsim.Result
---@param candidates integer
---@return gcsim.Standing
local function standing_of(ranking, result, candidates)
  local best, measure = assert(ranking.best), ranking.measure
  local median, lowest = results.median(result, measure), results.median(best, measure)
  local times = results.is_time(measure) and results.times(result.samples, measure)
  local verdict = median == lowest and "same" or "slower"
  if result == best then
    verdict = "best"
  elseif times and median > 0 then
    verdict = judge_times(times, results.times(best.samples, measure), candidates)
    local idle = effect.idle_between(best, result)
    if idle and (verdict ~= "slower" or median < MOST_FOR_SAME_WORK * lowest) then
      verdict = "same"
      tables.append(ranking.idle, idle)
    end
  end
  return {
    median = median,
    spread = times and statistics.spread(times) or 0,
    ratio = lowest > 0 and median / lowest or nil,
    verdict = verdict,
  }
end

---@param list gcsim.Result[]
---@param measure string A time in the samples, such as "mark_ns", or a counter in the stats.
---@return gcsim.Ranking
function rankings.rank(list, measure)
  local ranked = tables.map(list, function(result)
    return results.has_figure(result, measure) and result or nil
  end)
  local best, lowest = nil, math.huge
  for _, result in ipairs(ranked) do
    if results.median(result, measure) < lowest then
      best, lowest = result, results.median(result, measure)
    end
  end
  local ranking = { measure = measure, best = best, idle = {}, standings = {} }
  local has_winner = lowest > 0 or not results.is_time(measure)
  for _, result in ipairs(ranked) do
    local standing = standing_of(ranking, result, #ranked)
    ranking.standings[result], has_winner = standing, has_winner and standing.verdict ~= "same"
    if standing.verdict == "untested" then
      ranking.repeats_needed = statistics.repeats_needed(#ranked)
    end
  end
  ranking.winner = has_winner and best or nil
  ranking.idle = tables.distinct(ranking.idle, tostring)
  return ranking
end

return rankings
