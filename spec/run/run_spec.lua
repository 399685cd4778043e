local files = require "spec.support.files"
local gcsim = require "gcsim"

local function churn(vm, params)
  vm:churn(params.n)
end

local function scenario()
  return { options = { threshold = 10, max_heap = 500 }, params = { n = 100 }, run = churn }
end

local function error_of(f)
  local ok, problem = pcall(f)
  assert.is_false(ok)
  return problem
end

describe("gcsim.run", function()
  it("returns a result, and adds no collection at the end", function()
    local result = gcsim.run(scenario())
    assert.equal(1, result.format)
    assert.same({ n = 100 }, result.params)
    assert.same({ 10, 500, "grow" }, {
      result.options.threshold,
      result.options.max_heap,
      result.options.policy,
    })
    assert.same({ 9, 10 }, { result.stats.collections, result.stats.objects })
    assert.same({ 1, gcsim.version }, { result.seed, result.version })
    assert.is_true(result.machine.cores >= 1)
  end)

  it("carries the whole run for charts", function()
    local result = gcsim.run(scenario(), nil, { n = 100000 })
    local pauses, curve = 0, result.utilisation
    for _, bucket in ipairs(result.timeline) do
      pauses = pauses + bucket.pauses
    end
    assert.equal(9999, pauses)
    assert.equal(result.stats.pause_ns, result.samples[1].pause_ns)
    assert.same(
      { 1000, 2000, 5000 },
      { curve[1].window_ns, curve[2].window_ns, curve[3].window_ns }
    )
    assert.equal(result.stats.elapsed_ns, curve[#curve].window_ns)
    assert.is_true(curve[#curve].mmu > 0 and curve[#curve].mmu < 1)
    assert.is_boolean(curve[1].exact)
  end)

  it("lets the caller override options and params", function()
    local result = gcsim.run(scenario(), { threshold = 50 }, { n = 2e2 })
    assert.same({ 3, 500 }, { result.stats.collections, result.options.max_heap })
    assert.equal("integer", math.type(result.params.n))
  end)

  it("leaves the caller's tables and the result's params unchanged", function()
    local greedy = {
      options = { threshold = 10 },
      params = { sizes = { 1, 2 }, more = {} },
      run = function(_, params)
        table.remove(params.sizes)
        table.remove(params.more)
        params.extra = true
      end,
    }
    local options, params = { growth = 3 }, { more = { 3 } }
    local result = gcsim.run(greedy, options, params)
    assert.same({ { threshold = 10 }, { sizes = { 1, 2 }, more = {} } }, {
      greedy.options,
      greedy.params,
    })
    assert.same({ { growth = 3 }, { more = { 3 } } }, { options, params })
    assert.same({ sizes = { 1, 2 }, more = { 3 } }, result.params)
  end)

  it("closes its VM, also after an error, which passes unchanged", function()
    local vms, problem = {}, {}
    gcsim.run(function(vm)
      vms[1] = vm
    end)
    assert.equal(
      problem,
      error_of(function()
        gcsim.run(function(vm)
          vms[2] = vm
          error(problem)
        end)
      end)
    )
    assert.error_matches(function()
      vms[1]:count()
    end, "closed")
    assert.error_matches(function()
      vms[2]:count()
    end, "closed")
  end)

  it("seeds math.random alike, unless the seed is changed", function()
    local drawn = {}
    local function draw()
      drawn[#drawn + 1] = math.random(0)
    end
    gcsim.run(draw)
    gcsim.run(draw)
    gcsim.run(draw, nil, nil, { seed = 2 })
    assert.equal(drawn[1], drawn[2])
    assert.not_equal(drawn[1], drawn[3])
  end)

  it("does not leave the caller with the same random numbers after each run", function()
    gcsim.run(scenario())
    local first = math.random(0)
    gcsim.run(scenario())
    assert.not_equal(first, math.random(0))
  end)

  it("gives any params to a scenario that declares none", function()
    assert.equal(7, gcsim.run(churn, nil, { n = 7 }).stats.allocated)
  end)

  it("drops the scenario's strategy for a collector that cannot use it", function()
    local recursive = { options = { strategy = "recursive" }, run = function() end }
    assert.equal("queue", gcsim.run(recursive, { collector = "copying" }).options.strategy)
  end)

  describe("points at the caller's line for", function()
    local mistakes = {
      ["unknown param 'm'.* n$"] = { scenario(), nil, { m = 1 } },
      ["unknown param 'n'.* none$"] = { function() end, nil, { n = 1 } },
      ["stak.*stack"] = { scenario(), { strategy = "stak" } },
      ["treshold.*threshold"] = { scenario(), { treshold = 1 } },
      ["queue"] = { scenario(), { collector = "copying", strategy = "stack" } },
      ["options must be a table"] = { scenario(), "stack" },
      ["params must be a table"] = { scenario(), nil, 5 },
      ["unknown setting 'sead'"] = { scenario(), nil, nil, { sead = 1 } },
      ["seed must be an integer"] = { scenario(), nil, nil, { seed = 1.5 } },
      ["unknown scenario 'shape'.*shapes"] = { "shape" },
      ["cannot open absent.lua"] = { "absent.lua" },
      ["a scenario is a table.* not nil"] = {},
      ["needs a function `run`"] = { {} },
      ["`params` must be a table"] = { { params = 1, run = churn } },
      ["`option` should be `options`"] = { { option = {}, run = churn } },
    }
    for pattern, arguments in pairs(mistakes) do
      it(pattern, function()
        local line
        local problem = error_of(function()
          line = debug.getinfo(1, "l").currentline + 1
          gcsim.run(table.unpack(arguments, 1, 4))
        end)
        assert.matches("^[^:]*run_spec.lua:" .. line .. ": .*" .. pattern, problem)
        assert.not_matches("%.lua:%d+:.*%.lua:%d+:", problem)
      end)
    end
  end)
end)

describe("a scenario's file", function()
  local source = "return function(vm)\n  vm:churn(3)\n  vm:pop()\nend\n"
  local forms = {
    plain = source,
    CRLF = source:gsub("\n", "\r\n"),
    ["a BOM"] = "\u{FEFF}" .. source,
    ["a BOM and a #! line"] = "\u{FEFF}#!/usr/bin/env gcsim\n" .. source:gsub("\n", " ", 1),
  }
  for name, text in pairs(forms) do
    it("keeps its line numbers as " .. name, function()
      assert.matches(
        "mine.LUA:3: .*stack",
        error_of(function()
          gcsim.run(files.temp("mine.LUA", text))
        end)
      )
    end)
  end

  it("needs no extension", function()
    local path = files.temp("mine", "return function(vm) vm:churn(3) end")
    local result = gcsim.run(path)
    assert.same({ path, 3 }, { result.scenario, result.stats.allocated })
  end)

  local faults = {
    ["mine.lua:2: .*expected"] = "\nreturn function(vm end",
    ["mine.lua returns nil"] = "local function run() end",
    ["mine.lua is not plain text; .*UTF%-8"] = "\xff\xfer\0e\0t\0",
    ["mine.lua is not plain text"] = string.dump(churn),
  }
  for pattern, text in pairs(faults) do
    it("is refused with " .. pattern, function()
      assert.matches(
        pattern,
        error_of(function()
          gcsim.run(files.temp("mine.lua", text))
        end)
      )
    end)
  end
end)
