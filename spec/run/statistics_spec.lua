local rankings = require "gcsim.run.ranking"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"

local function results_of(all_times)
  return tables.map(all_times, function(times)
    local samples = tables.map(times, function(time)
      return { mark_ns = time }
    end)
    return { options = {}, stats = { marked = times[1] }, samples = samples }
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
      for candidates, tests in pairs { [2] = 2, [4] = 12 } do
        local expected = as_extreme / #splits * tests <= 0.05
        assert.equal(expected, statistics.is_slower(split.times, split.best, candidates))
      end
    end
  end)

  it("is as sensitive as the exact test beyond the repeats that it can count", function()
    local function most_upsets(n)
      for upsets = n * n // 3, 0, -1 do
        local times, best, left = {}, {}, upsets
        for i = 1, n do
          best[i], times[i] = i, n - math.min(left, n) + 0.5
          left = left - math.min(left, n)
        end
        if statistics.is_slower(times, best, 8) then
          return upsets
        end
      end
    end
    -- The most upsets that are still significant, from exact counts in big integers.
    for n, exact in pairs { [30] = 241, [31] = 261, [32] = 282, [33] = 304, [40] = 479 } do
      assert.near(exact - 0.5, most_upsets(n), 0.5)
    end
  end)

  it("knows how many repeats it needs", function()
    assert.same({ 4, 5, 7, 8 }, tables.map({ 2, 3, 8, 14 }, statistics.repeats_needed))
    assert.is_false(statistics.is_slower({ 100, 101, 102 }, { 1, 2, 3 }, 2))
  end)
end)

describe("a ranking", function()
  for _, repeats in ipairs { 7, 12, 40 } do
    it(
      ("of equals over %d repeats has a false alarm in under 5%% of tables #long"):format(repeats),
      function()
        math.randomseed(repeats)
        local alarms, trials = 0, 1000
        for _ = 1, trials do
          local all_times, is_alarmed = {}, false
          for i = 1, 8 do
            all_times[i] = skewed_times(repeats, 1)
          end
          for _, standing in pairs(rankings.rank(results_of(all_times), "mark_ns").standings) do
            is_alarmed = is_alarmed or standing.verdict == "slower"
          end
          alarms = alarms + (is_alarmed and 1 or 0)
        end
        assert.is_true(alarms < 0.05 * trials)
      end
    )

    it(("over %d repeats sees a real difference"):format(repeats), function()
      math.randomseed(repeats)
      local results = results_of { skewed_times(repeats, 2), skewed_times(repeats, 1) }
      local ranking = rankings.rank(results, "mark_ns")
      assert.equal(results[2], ranking.ranked[1])
      assert.equal("slower", ranking.standings[results[1]].verdict)
      assert.near(2, ranking.standings[results[1]].ratio, 0.4)
    end)
  end

  it("calls a difference of 1% noise, however steady", function()
    local results = results_of { { 100, 100, 100, 100, 100 }, { 101, 101, 101, 101, 101 } }
    assert.equal("noise", rankings.rank(results, "mark_ns").standings[results[2]].verdict)
  end)

  it("does not call noise what it has too few runs to test", function()
    local results = results_of { { 10, 11, 12, 13, 14 }, { 50 }, { 9000 } }
    local ranking = rankings.rank(results, "mark_ns")
    assert.equal("untested", ranking.standings[results[2]].verdict)
    assert.equal("slower", ranking.standings[results[3]].verdict)
    assert.equal(5, ranking.repeats_needed)
  end)

  it("has no winner at 0 ns", function()
    for _, all_times in ipairs { { { 0 }, { 0 } }, { { 0 }, { 5 } } } do
      assert.is_nil(rankings.rank(results_of(all_times), "mark_ns").winner)
    end
    local results = results_of { { 5 }, { 1 } }
    assert.equal(results[2], rankings.rank(results, "mark_ns").winner)
  end)

  it("calls rows with equal counters the same, unless one is shown to be slower", function()
    local results =
      results_of { { 10, 11, 12, 13, 14 }, { 10, 12, 13, 14, 15 }, { 50, 51, 52, 53, 54 } }
    results[3].stats = results[1].stats
    local standings = rankings.rank(results, "mark_ns").standings
    assert.same(
      { "same", "slower" },
      { standings[results[2]].verdict, standings[results[3]].verdict }
    )
    assert.is_nil(rankings.rank({ results[1], results[2] }, "mark_ns").winner)
  end)

  it("lets no collector win by working between its pauses", function()
    local results = results_of { { 1 }, { 2 }, { 900 } }
    results[1].options.collector, results[2].options.collector = "refcount", "refcount"
    assert.same({ results[3] }, rankings.rank(results, "mark_ns").ranked)
    assert.equal(results[1], rankings.rank({ results[1], results[2] }, "mark_ns").winner)
  end)

  it("charges collectors for their barriers", function()
    local plain = { { options = { collector = "copying" } } }
    assert.equal("mark_ns", rankings.measure({ "strategy", "threads" }, plain))
    assert.equal("pause_ns", rankings.measure({ "strategy", "threshold" }, plain))
    assert.equal("elapsed_ns", rankings.measure({ "collector", "threshold" }, plain))
  end)

  it("charges none for the simulated placing of blocks, but one in Lua for its own", function()
    local built_in = { options = { collector = "copying", heap_size = 4096 } }
    local in_lua = { options = { collector = "mine.lua", heap_size = 4096 } }
    assert.equal("tracing_cost", rankings.measure({ "collector" }, { built_in }))
    assert.equal("elapsed_ns", rankings.measure({ "collector" }, { built_in, in_lua }))
  end)
end)
