local fixtures = require "spec.report.fixtures"
local gcsim = require "gcsim"
local report = require "gcsim.report"

local failed, result, texts = fixtures.failed, fixtures.result, fixtures.texts
local STACK, QUEUE, REVERSAL =
  { strategy = "stack" }, { strategy = "queue" }, { strategy = "reversal" }
local FAST, CLOSE, SLOW = { 10, 11, 12, 13, 14 }, { 9, 12, 13, 14, 20 }, { 22, 23, 24, 25, 26 }

local function render(...)
  return report.render({ ... }, {})
end

local function tips(html, class)
  return texts(assert(fixtures.figure(html, class), class), "title")
end

describe("a report's finding", function()
  local function finds(sentence, ...)
    local list = { ... }
    it("can be: " .. sentence, function()
      assert.same({ "On article, " .. sentence }, texts(report.render(list, {}), "h1"))
    end)
  end

  local lead = "stack had the least mark time, 12.0 ms"
  finds(
    lead .. "; the next, queue, took 2.00× as long, which is beyond the noise.",
    result(QUEUE, SLOW),
    result(STACK, FAST)
  )
  finds(
    lead .. ", but queue is within the noise of it.",
    result(STACK, FAST),
    result(QUEUE, CLOSE),
    result(REVERSAL, SLOW)
  )
  finds(
    lead .. ", but 1 run cannot tell that from noise.",
    result(STACK, { 12 }),
    result(QUEUE, { 100 })
  )
  finds(
    lead .. "; the next, queue, took 900× as long, which is beyond the noise.",
    result(STACK, FAST),
    result(QUEUE, { 10800 })
  )
  finds(
    lead .. ", but 1 run cannot tell that from noise.",
    result(STACK, FAST),
    result(QUEUE, { 50 })
  )
  finds(
    "every configuration did the same work, and none is shown to be faster.",
    result({ nursery = 5000 }, FAST),
    result({ nursery = 9000 }, CLOSE)
  )
  finds(
    "stack (nursery 5) had the least time in pauses, 12.0 ms, but stack (nursery 9) is within "
      .. "the noise of it.",
    result({ nursery = 5 }, FAST),
    result({ nursery = 9 }, CLOSE),
    result({ nursery = 9, strategy = "queue" }, SLOW)
  )
  finds(
    "marked is 1,500 in every configuration.",
    result(STACK, FAST, { rank = "marked" }),
    result(QUEUE, SLOW, { rank = "marked" })
  )
  finds(
    "no configuration's mark time stands out from the noise: "
      .. "the medians run from 12.0 ms to 13.0 ms.",
    result(STACK, FAST),
    result(QUEUE, CLOSE)
  )
  finds(
    "only stack ran, with its mark time at 12.0 ms; 1 configuration failed.",
    failed(QUEUE, "no"),
    result(STACK, FAST)
  )
  finds("all 2 configurations failed.", failed(QUEUE, "no"), failed(STACK, "no"))
  finds(
    "no configuration had any mark time to compare.",
    result(STACK, { 0 }),
    result(QUEUE, { 0 })
  )
  finds(
    "the mark time ran from none at all, with queue, to 5.00 ms.",
    result(STACK, { 5 }),
    result(QUEUE, { 0 })
  )

  local function sized(collector, heap_size)
    return { collector = collector, heap_size = heap_size }
  end
  finds(
    "a had the least elapsed time from 500 B to 700 B; b and c in 900 B.",
    result(sized("a", 900), SLOW),
    result(sized("a", 700), FAST),
    result(sized("a", 500), SLOW),
    result(sized("b", 700), SLOW),
    result(sized("b", 900), FAST),
    failed(sized("c", 500), "no"),
    result(sized("c", 900), CLOSE)
  )
  finds(
    "the time in pauses went from 24.0 ms in a heap of 500 B to 12.0 ms in 900 B.",
    result(sized("a", 900), FAST),
    result(sized("a", 500), SLOW)
  )

  it("is of no sweep if nothing was tried in two sizes", function()
    local html = render(result(sized("a", 500), FAST), result(sized("b", 900), SLOW))
    assert.matches("had the least elapsed time", texts(html, "h1")[1])
    assert.is_nil(fixtures.figure(html, "collections"))
  end)

  it("names a file without its folder", function()
    local html = render(result(STACK, { 1 }, { scenario = "far/away/mine.lua" }))
    assert.matches("^In one run, mine.lua spent", texts(html, "h1")[1])
  end)

  it("ranks collectors by elapsed time, and leaves out the strategy that each brings", function()
    local copying = result({ collector = "copying", strategy = "queue" }, FAST)
    local html = render(result(STACK, SLOW), copying)
    assert.matches(
      "copying had the least elapsed time, 12.0 ms; the next, mark-sweep,",
      html,
      1,
      true
    )
  end)
end)

describe("the report of a run", function()
  local function page_of(run, options)
    return render(gcsim.run(run, options))
  end

  it("has only the heap when nothing was collected", function()
    local html = page_of(function(vm)
      vm:churn(500)
    end)
    assert.matches("allocated 500 objects in .* and never paused", texts(html, "h1")[1])
    assert.same({ "at the end\n500 objects" }, tips(html, "heap"))
    assert.is_nil(fixtures.figure(html, "pauses"))
  end)

  it("gives the heap around a single pause, in the VM's unit", function()
    local html = page_of(function(vm)
      vm:push_int(1)
      vm:churn(120)
    end, { unit = "bytes", threshold = 1600 })
    assert.matches("in one pause of", texts(html, "h1")[1])
    assert.matches("before: 1.60 kB\nafter: 16 B\nnext threshold: 1.60 kB$", tips(html, "heap")[1])
    assert.equal(1, #tips(html, "pauses"))
  end)

  it("starts at reset_stats", function()
    local run = gcsim.run(function(vm)
      vm:churn(100000)
      vm:reset_stats()
      vm:churn(1)
    end)
    local share = (run.timeline[1].start_ns - run.start_ns) / run.stats.elapsed_ns
    local drawn = fixtures.figure(render(run), "pauses"):match('class="tip" x1="(.-)%%"')
    assert.is_true(run.start_ns > 0)
    assert.near(share * 100, tonumber(drawn), 0.01)
  end)

  it("keeps a million collections small, whole and with their longest pause #long", function()
    local run = gcsim.run(function(vm)
      vm:churn(1000000)
    end, { threshold = 0, policy = "fixed" })
    local html, pauses = render(run), 0
    assert.is_true(#html < 1000000)
    for _, tip in ipairs(tips(html, "pauses")) do
      pauses = pauses + tonumber((tip:match("^[%d,]+"):gsub(",", "")))
    end
    assert.equal(1000000, pauses)
    local longest = require("gcsim.format.units").time(run.stats.pause_max_ns)
    assert.matches("longest: " .. longest, fixtures.figure(html, "pauses"), 1, true)
  end)

  it("keeps every mark inside its chart, under every collector and policy #long", function()
    local grid = {
      collector = gcsim.collectors(),
      policy = { "grow", "manual" },
      unit = { "objects", "bytes" },
      threshold = { 0, 3000, math.huge },
    }
    for _, run in ipairs(gcsim.compare("binary-trees", grid, { depth = 6 })) do
      local body = render(run):match("<main>.*</main>")
      assert.is_nil(body:find("%f[%a]nan%f[%A]") or body:find("%f[%a]inf%f[%A]"))
      for position in body:gmatch(' c[xy]="(.-)%%"') do
        assert.is_true(tonumber(position) >= 0 and tonumber(position) <= 100, position)
      end
    end
  end)
end)

describe("the report of a comparison", function()
  it("marks exactly the trade-offs that nothing beats #long", function()
    math.randomseed(7)
    local list, expected, marked = {}, {}, {}
    for threshold = 1, 60 do
      local peak = math.random(12)
      list[threshold] = result({ threshold = threshold }, { 13 - peak + math.random(4) })
      list[threshold].stats.peak_objects = peak
    end
    for _, a in ipairs(list) do
      local beaten = false
      for _, b in ipairs(list) do
        local heap = b.stats.peak_objects - a.stats.peak_objects
        local time = b.samples[1].pause_ns - a.samples[1].pause_ns
        beaten = beaten or heap <= 0 and time <= 0 and heap + time < 0
      end
      expected["threshold " .. a.options.threshold] = not beaten
    end
    for _, tip in ipairs(tips(report.render(list, {}), "trade-off")) do
      marked[tip:match(" ([^\n]*)")] = tip:find("a best trade-off", 1, true) ~= nil
    end
    assert.same(expected, marked)
  end)

  it("shows the spread, and no memory for a marker in Lua", function()
    local html =
      render(result(STACK, FAST), result(QUEUE, SLOW), result({ strategy = "a.lua" }, SLOW))
    assert.is_nil(table.concat(tips(html, "scratch")):match("a%.lua"))
    assert.matches(
      "stack\nmark time: 12.0 ms (10.0 ms to 14.0 ms)",
      tips(html, "scratch")[1],
      1,
      true
    )
  end)

  it("shows what failed and what was left out", function()
    local html = report.render({ result(STACK, FAST), failed(QUEUE, "too deep") }, { "a; b" })
    assert.equal("2queuefailed: too deep", texts(html, "tr")[3])
    assert.matches("Left out: a; b.", html, 1, true)
  end)
end)
