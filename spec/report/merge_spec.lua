local fixtures = require "spec.report.fixtures"
local report = require "gcsim.report"
local tables = require "gcsim.tables"

local result, texts = fixtures.result, fixtures.texts
local STACK, QUEUE = { strategy = "stack" }, { strategy = "queue" }
local FAST, SLOW = { 10, 11, 12, 13, 14 }, { 22, 23, 24, 25, 26 }

local function render(...)
  return report.render({ ... }, {})
end

local function count_sections(...)
  return select(2, render(...):gsub("<section", ""))
end

-- A result as 0.1.0 saved it.
local function old(options, times, fields, allocated)
  local made = result(options, times, fields)
  made.digest, made.invocation, made.taped = nil, nil, nil
  made.stats.allocated, made.stats.allocated_bytes = allocated or made.stats.allocated, nil
  return made
end

describe("merged results", function()
  it("are kept apart if as many objects had other sizes, as from another data file", function()
    local larger = result(QUEUE, FAST, { invocation = "later" })
    larger.stats.allocated_bytes = 987654
    local html = render(result(STACK, FAST), larger)
    assert.matches("2 experiments.* in what they allocated", texts(html, "h1")[1])
    assert.matches("of 987,654 bytes allocated", texts(html, "a")[2])
  end)

  local machine = tables.merge(result(STACK, {}).machine, { cpu = "Another CPU" })

  for reason, case in pairs {
    scenario = { { digest = "0123456789abcdef" }, "content 01234567" },
    parameters = { { params = { live = 7 } }, "live=7" },
    seed = { { seed = 5 }, "seed 5" },
    machine = { { machine = machine }, "Another CPU" },
    ["version of gcsim"] = { { version = "9.9" }, "gcsim 9.9" },
    ["the use of a tape"] = { { taped = true }, "from a tape" },
  } do
    it("are kept apart and labelled if they differ in " .. reason, function()
      local html = render(result(STACK, FAST), result(QUEUE, FAST, case[1]), result(QUEUE, SLOW))
      local sentence = "These results are 2 experiments, judged apart because they differ in %s."
      assert.same({ sentence:format(reason) }, texts(html, "h1"))
      assert.matches(case[2], texts(html, "a")[2], 1, true)
      assert.matches("took 2.00× as long", texts(html, "h2")[1], 1, true)
    end)
  end

  it("are one experiment under any name, if their content is the same", function()
    assert.equal(1, count_sections(result(STACK, FAST), result(QUEUE, SLOW, { scenario = "-" })))
  end)

  it("name their files and commands", function()
    local html = render(
      result(STACK, FAST, { file = "a.json", command = "gcsim a", invocation = "a" }),
      result(QUEUE, SLOW, { file = "b.json", command = "gcsim b", invocation = "b" })
    )
    assert.matches("^2queue.*b.json$", texts(html, "tr")[3])
    assert.same({ "gcsim a\ngcsim b\n" }, texts(html, "pre"))
    assert.matches("beyond the noise within a command.$", texts(html, "h1")[1])
    assert.matches("come from 2 commands", html)
  end)

  it("note the drift when one command line ran twice, and only then", function()
    local function drifts(make, second)
      local first = { command = "gcsim a" }
      local list = { make(STACK, FAST, first), make(QUEUE, SLOW, first) }
      list[3] = second and make(STACK, SLOW, tables.merge(first, second))
      return report.render(list, {}):find("come from 2 commands") ~= nil
    end
    assert.same({ false, true }, { drifts(result), drifts(result, { invocation = "again" }) })
    assert.same({ false, true }, { drifts(old), drifts(old, { file = "again.json" }) })
  end)

  it("number equal configurations, and count a copy once", function()
    local html = render(result(STACK, FAST), result(STACK, SLOW), result(STACK, FAST))
    assert.matches("result #1 had the least time in pauses.*result #2", texts(html, "h1")[1])
    assert.equal(3, #texts(html, "tr"))
  end)

  for heaps, size in pairs { ["no heap_size"] = math.huge, ["one size of heap"] = 700 } do
    it("keep the charts of a comparison with " .. heaps .. " beside a sweep", function()
      local function made(invocation, strategy, heap_size)
        local options = { strategy = strategy, heap_size = heap_size }
        return result(options, FAST, { invocation = invocation })
      end
      local alone = { made("a", "stack", size), made("a", "queue", size) }
      local sweep = { made("b", "stack", 500), made("b", "stack", 900), made("c", "stack", 800) }
      local html = render(alone[1], alone[2], table.unpack(sweep))
      assert.matches("2 experiments.* in the sizes of heap", texts(html, "h1")[1])
      assert.matches(heaps, texts(html, "a")[1])
      local content = report.render(alone, {}):match('<div class="charts">.*</table>')
      assert.is_truthy(html:find(content, 1, true))
      assert.equal(3, #texts(fixtures.figure(html, "collections"), "title"))
    end)
  end

  it("keep a command that failed throughout beside the others", function()
    local failed = tables.merge(fixtures.failed(QUEUE, "no"), { invocation = "other" })
    assert.equal(1, count_sections(failed, result(STACK, FAST, { taped = true })))
  end)
end)

describe("merged results without a digest", function()
  it("go by the scenario's path", function()
    local first = old(STACK, FAST, { scenario = "mine.lua" })
    assert.equal(1, count_sections(first, old(QUEUE, SLOW, { scenario = "mine.lua" })))
    assert.equal(2, count_sections(first, old(QUEUE, SLOW, { scenario = "yours.lua" })))
  end)

  it("are told apart by the objects that they allocated", function()
    local piped = { scenario = "-", command = "gcsim compare -" }
    local html = render(
      old(STACK, FAST, piped, 10),
      old(QUEUE, SLOW, piped, 10),
      old(STACK, FAST, piped, 7000),
      old(QUEUE, SLOW, piped, 7000)
    )
    assert.matches("2 experiments.* in what they allocated", texts(html, "h1")[1])
    assert.matches("7,000 objects allocated", texts(html, "a")[2])
  end)
end)
