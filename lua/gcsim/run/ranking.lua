--- Which of several results is best, and which differences from it are more than noise.
local results = require "gcsim.run.result"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"

local rankings = {}

-- Where code and data happen to lie shifts every repeat alike, so no number of them exposes it.
local SMALLEST_DIFFERENCE = 0.02

-- With too few runs for the test, only a factor as large as this is taken as real.
local BEYOND_DOUBT = 100

-- The options that change only how marking is done.
local OF_MARKING = { strategy = true }
for _, strategy in pairs(traits.strategies) do
  for _, name in ipairs(strategy.options) do
    OF_MARKING[name] = true
  end
end

-- These cost time between the pauses too.
local OF_THE_WHOLE_RUN = { collector = true, barrier = true, verify = true, allocator = true }

-- These tell of the room that a run had, and not of its work.
local OF_ROOM = { next_threshold = true, largest_hole = true }

---@alias gcsim.Placing
---| "best"
---| "same" # It has the best's count; or it did the same work, and is not shown to be slower.
---| "untested" # There are too few runs to tell it from the best.
---| "noise"
---| "slower"

---@class gcsim.Standing
---@field median integer
---@field ratio? number To the best; nil if that is 0.
---@field verdict gcsim.Placing

---@class gcsim.Ranking
---@field measure string
---@field ranked gcsim.Result[] The contenders, the lowest first.
---@field winner? gcsim.Result That first one, unless its count is shared, its time is 0, or all
--- the others did the same work.
---@field standings table<gcsim.Result, gcsim.Standing?>
---@field repeats_needed? integer Set when there are too few to test some result.

--- The figure by which it is fair to rank configurations that differ in these options. Barriers and
--- reference counts cost time between the pauses, so collectors are ranked by the whole run. But
--- with a `heap_size` much of that is the simulator's, and moving a byte takes no time at all.
---@param varying string[]
---@param runs { options: table, stats: table? }[]
---@return "mark_ns"|"pause_ns"|"elapsed_ns"|"tracing_cost"
function rankings.measure(varying, runs)
  local of_marking, of_the_whole_run = 0, false
  for _, name in ipairs(varying) do
    of_marking = of_marking + (OF_MARKING[name] and 1 or 0)
    of_the_whole_run = of_the_whole_run or OF_THE_WHOLE_RUN[name]
  end
  if of_marking == #varying then
    return "mark_ns"
  elseif not traits.are_placed(runs) then
    return of_the_whole_run and "elapsed_ns" or "pause_ns"
  end
  -- The cost is the same under every strategy, and results from before 0.3.0 have none.
  local ran = results.succeeded(runs)[1]
  local cost_tells = of_marking == 0 and not tables.contains(varying, "verify")
  return cost_tells and (not ran or ran.stats.tracing_cost) and "tracing_cost" or "pause_ns"
end

--- The results that can be ranked by a figure. A collector that counts references does most of its
--- work between the pauses, so a figure of the pauses compares it only with its own kind.
---@param list gcsim.Result[]
---@param measure string
---@return gcsim.Result[] contenders
---@return gcsim.Result[] aside Those that have the figure, but would win by what it leaves out.
function rankings.contenders(list, measure)
  local contenders, aside = {}, {}
  for _, result in ipairs(list) do
    if results.has_figure(result, measure) then
      local is_partial = results.is_of_pauses(measure) and traits.counts(result.options)
      table.insert(is_partial and aside or contenders, result)
    end
  end
  return contenders[1] and contenders or aside, contenders[1] and aside or {}
end

--- Rows whose counters are equal did the same work.
---@param a gcsim.Result
---@param b gcsim.Result
---@return boolean
local function did_same_work(a, b)
  for name in pairs(tables.merge(a.stats, b.stats)) do
    if a.stats[name] ~= b.stats[name] and not (results.is_time(name) or OF_ROOM[name]) then
      return false
    end
  end
  return true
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
---@return gcsim.Standing
local function standing_of(ranking, result)
  local best, measure, candidates = ranking.ranked[1], ranking.measure, #ranking.ranked
  local median, lowest = results.median(result, measure), results.median(best, measure)
  local times = results.is_time(measure) and results.times(result.samples, measure)
  local verdict = median == lowest and "same" or "slower"
  if result == best then
    verdict = "best"
  elseif times and median > 0 then
    verdict = judge_times(times, results.times(best.samples, measure), candidates)
    if verdict == "untested" then
      ranking.repeats_needed = statistics.repeats_needed(candidates)
    end
    verdict = verdict ~= "slower" and did_same_work(best, result) and "same" or verdict
  end
  return { median = median, ratio = lowest > 0 and median / lowest or nil, verdict = verdict }
end

---@param list gcsim.Result[]
---@param measure string A time in the samples, such as "mark_ns", or a counter in the stats.
---@return gcsim.Ranking
function rankings.rank(list, measure)
  local ranked = tables.sorted_by(rankings.contenders(list, measure), function(result)
    return results.median(result, measure)
  end)
  local ranking = { measure = measure, ranked = ranked, winner = ranked[1], standings = {} }
  local same, is_time = 0, results.is_time(measure)
  for _, result in ipairs(ranked) do
    ranking.standings[result] = standing_of(ranking, result)
    same = same + (ranking.standings[result].verdict == "same" and 1 or 0)
  end
  local is_tie = same > 0 and (not is_time or same == #ranked - 1)
  if is_tie or is_time and ranked[1] and results.median(ranked[1], measure) == 0 then
    ranking.winner = nil
  end
  return ranking
end

return rankings
