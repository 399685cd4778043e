local rankings = require "gcsim.run.ranking"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"

local function results_of(all_times)
  return tables.map(all_times, function(times)
    local samples = tables.map(times, function(time)
      return { mark_ns = time }
    end)
    return { stats = {}, samples = samples }
  end)
end

local function skewed_times(count, factor)
  local times = {}
  for i = 1, count do
    times[i] = factor * (1000 - 100 * math.log(1 - math.random()))
  end
  return times
end

describe("statistics", function()
  it("gives a median that was measured, and half the range", function()
    assert.equal(20, statistics.median { 30, 10, 20 })
    assert.equal(20, statistics.median { 40, 30, 10, 20 })
    assert.equal(0.5, statistics.spread { 30, 10, 20 })
    assert.equal(0.1, statistics.spread { 1, 9, 10, 10, 10, 10, 10, 10, 11, 999 })
  end)

  it("agrees with counting every ordering of two samples", function()
    local n, splits, with_upsets = 6, {}, {}
    for mask = 0, (1 << 2 * n) - 1 do
      local times, best, upsets = {}, {}, 0
      for value = 1, 2 * n do
        local is_best = mask >> (value - 1) & 1 == 1
        table.insert(is_best and best or times, value)
        upsets = upsets + (is_best and #times or 0)
      end
      if #best == n then
        table.insert(splits, { times = times, best = best, upsets = upsets })
        with_upsets[upsets] = (with_upsets[upsets] or 0) + 1
      end
    end
    for _, split in ipairs(splits) do
      local as_extreme = 0
      for upsets = 0, split.upsets do
        as_extreme = as_extreme + with_upsets[upsets]
      end
      for candidates, tests in pairs { [2] = 2, [8] = 7 } do
        local expected = as_extreme / #splits * tests <= 0.05
        assert.equal(expected, statistics.is_slower(split.times, split.best, candidates))
      end
    end
  end)

  it("knows how many repeats it needs", function()
    assert.same({ 4, 5, 5, 6 }, tables.map({ 2, 8, 13, 14 }, statistics.repeats_needed))
    assert.is_false(statistics.is_slower({ 100, 101, 102 }, { 1, 2, 3 }, 2))
  end)
end)

describe("a ranking", function()
  for _, repeats in ipairs { 5, 12, 40 } do
    it(("of equals over %d repeats calls under 5%% of them slower"):format(repeats), function()
      math.randomseed(repeats)
      local wrong, trials, candidates = 0, 100, 8
      for _ = 1, trials do
        local all_times = {}
        for i = 1, candidates do
          all_times[i] = skewed_times(repeats, 1)
        end
        for _, standing in pairs(rankings.rank(results_of(all_times), "mark_ns").standings) do
          wrong = wrong + (standing.verdict == "slower" and 1 or 0)
        end
      end
      assert.is_true(wrong < 0.05 * trials * candidates)
    end)

    it(("over %d repeats sees a real difference"):format(repeats), function()
      math.randomseed(repeats)
      local results = results_of { skewed_times(repeats, 2), skewed_times(repeats, 1) }
      local ranking = rankings.rank(results, "mark_ns")
      assert.equal(results[2], ranking.best)
      assert.equal("slower", ranking.standings[results[1]].verdict)
      assert.near(2, ranking.standings[results[1]].ratio, 0.4)
    end)
  end

  it("calls a difference of 1% noise, however steady", function()
    local results = results_of { { 100, 100, 100, 100, 100 }, { 101, 101, 101, 101, 101 } }
    assert.equal("noise", rankings.rank(results, "mark_ns").standings[results[2]].verdict)
  end)

  it("charges collectors for their barriers", function()
    assert.equal("mark_ns", rankings.measure { "strategy", "threads" })
    assert.equal("pause_ns", rankings.measure { "strategy", "threshold" })
    assert.equal("elapsed_ns", rankings.measure { "collector", "threshold" })
  end)
end)
