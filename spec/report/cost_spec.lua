-- With a heap_size, collectors are ranked by what carries over to a real VM.
local dkjson = require "dkjson"
local files = require "spec.support.files"
local fixtures = require "spec.report.fixtures"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

-- A table of strings, replaced at random.
local STRINGS = files.temp(
  "strings.lua",
  [[return { tape = true, params = { size = 48 }, run = function(vm, params)
    local strings = vm:push_record(200)
    for _ = 1, 20000 do
      vm:push_record(0, params.size)
      vm:set(strings, math.random(200), vm:pop())
    end
  end }]]
)

local function compare(flags)
  local run = process.run(("gcsim compare %s %s"):format(STRINGS, flags))
  assert.equal(0, run.status, run.stderr)
  return run.stdout, (run.stdout:gsub("%s+", " "))
end

describe("a comparison in a heap with a size", function()
  it("charges a collector for the bytes that it moves", function()
    local _, text = compare("--collector copying,mark-sweep --param size=8000 --heap-size 12x")
    assert.matches("tracing cost vs best collections moved barrier hits", text)
    assert.matches("mark%-sweep had the least tracing cost", text)
  end)

  it("names no winner of a sweep in which nothing collects", function()
    local _, text = compare("--collector copying,mark-sweep --heap-size 1GB,2GB")
    assert.matches("no heap was small enough to need a collection", text)
    assert.not_matches("had the least", text)
  end)

  it("shows a collector that works between pauses with that work, and does not rank it", function()
    local stats = gcsim.run(STRINGS, { collector = "refcount", heap_size = "4x" }).stats
    local lines, text = compare("--collector refcount,mark-compact,copying --heap-size 4x")
    assert.matches(
      "\nrefcount +[%d,]+ +%- [^\n]* " .. units.count(stats.count_changes) .. "\n",
      lines
    )
    assert.matches("mark%-compact had the least.*refcount is not ranked", text)
  end)

  it("shows the cycles that fell back to a full pause", function()
    local stats =
      gcsim.run(STRINGS, { collector = "incremental", step = 1, heap_size = "2x" }).stats
    assert.is_true(stats.fallbacks > 0)
    local _, text = compare("--collector incremental,mark-sweep --step 1 --heap-size 2x")
    assert.matches(("fell back.* %d of %d "):format(stats.fallbacks, stats.collections), text)
  end)

  it("names the best in each size, and what the next size saves #long", function()
    local lines, before = compare("--collector all --heap-size 3x,12x,40x"), nil
    for _, size in ipairs { "3x", "12x", "40x" } do
      local runs = tables.filter(
        gcsim.compare(STRINGS, { collector = "all", heap_size = size }),
        function(run)
          return run.stats and run.options.collector ~= "refcount"
        end
      )
      local best = tables.sorted_by(runs, function(run)
        return run.stats.tracing_cost
      end)[1]
      local cost, row = best.stats.tracing_cost, lines:match("\n" .. size .. " +([^\n]*)")
      assert.equal(best.options.collector, row:match("^%S+"))
      local saving = before and ("%+.0f%%"):format(100 * cost / before - 100) or "-"
      assert.same({ units.count(cost), saving }, { row:match("(%S+) +(%S+)$") })
      before = cost
    end
  end)

  it("runs each row once and untimed, unless times are asked for", function()
    for flags, samples in pairs { [""] = 1, ["--repeat 2"] = 2, ["--rank pause_ns"] = 5 } do
      local result = dkjson.decode(
        (compare("--collector mark-compact,copying --heap-size 9x --format json " .. flags))
      )
      assert.same({ samples, samples == 1 or nil }, { #result.samples, result.untimed })
    end
  end)

  it("shows the times of repeats in a table that is full, and explains no others", function()
    local flags = "--collector incremental,refcount,sticky-immix --step 1 --heap-size 2x,30x "
    local _, repeated = compare(flags .. "--repeat 2")
    assert.matches("hits all pauses.*Times are medians of 2 runs", repeated)
    local _, once = compare(flags .. "--tape false")
    assert.not_matches("hits all pauses", once)
    assert.not_matches("Each time", once)
    assert.matches("no room for times", once)
  end)

  it("does not call collectors equal because their times are too few to test", function()
    local _, text = compare(
      "--collector copying,mark-sweep,mark-compact --heap-size 9x,12x --rank elapsed_ns --repeat 1"
    )
    assert.matches("had the least elapsed time .*, but so few runs cannot tell that", text)
    assert.not_matches("2 others", text)
  end)

  it("takes a nursery that only the larger multiples have room for", function()
    local lines = compare("--collector scavenger --nursery-size 256k --heap-size 2x,100x")
    assert.matches("\n *2x +too small[^\n]*\n *100x +%d", lines)
  end)

  it("gives every collector its own symbol, and draws no time that it did not measure", function()
    local page = files.folder() .. "/page.html"
    compare("--collector all --heap-size 20x,40x --html " .. page)
    local html, shapes = files.read(page), {}
    local chart = fixtures.figure(html, "tracing_cost")
    for shape in chart:gmatch('<path class="symbol[^>]* d="(.-)"') do
      shapes[shape] = true
    end
    assert.equal(#gcsim.collectors(), #tables.keys(shapes))
    assert.is_nil(fixtures.figure(html, "pause_ns"))
  end)

  it("gives no symbols to strategies alone, whose points have their names", function()
    local page = files.folder() .. "/page.html"
    compare("--strategy stack,queue --repeat 1 --html " .. page)
    local legend = assert(files.read(page):match('class="legend".-</ul>'))
    assert.matches("best trade-off", legend, 1, true)
    assert.not_matches("queue", legend)
  end)
end)
