local core = require "gcsim.core"
local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"

local raises = inspect.raises

local function names(entries)
  local list = {}
  for i, entry in ipairs(entries) do
    list[i] = entry.name
  end
  return list
end

describe("gcsim.new", function()
  it("has the documented defaults", function()
    local vm <close> = gcsim.new()
    local options = core.options(vm)
    for name, value in pairs {
      collector = "mark-sweep",
      strategy = "adaptive",
      max_heap = math.huge,
      threshold = 1000,
      policy = "grow",
      growth = 2,
      unit = "objects",
      max_depth = 100000,
      worklist = 1024,
      threads = core.machine().cores,
      stress = false,
      verify = false,
    } do
      assert.equal(value, options[name], name)
    end
    assert.equal("userdata", type(vm))
    assert.same(
      { "mark-sweep", "adaptive", 1000 },
      { vm:collector(), vm:strategy(), vm:threshold() }
    )
  end)

  it("takes back the options that a VM reports", function()
    for _, collector in ipairs(gcsim.collectors()) do
      local first <close> = gcsim.new { collector = collector, threshold = 7, growth = 1.5 }
      local second <close> = gcsim.new(core.options(first))
      assert.same(core.options(first), core.options(second))
    end
  end)

  it("takes integral floats, and math.huge for no limit", function()
    local vm <close> = gcsim.new { threshold = 1e6, max_heap = math.huge }
    assert.equal("1000000", tostring(vm:threshold()))
    local endless <close> = gcsim.new { threshold = math.huge }
    endless:churn(5000)
    assert.same({ math.huge, 5000 }, { endless:threshold(), endless:count() })
    assert.is_nil(endless:next_threshold())
  end)

  it("names an unknown option and the right ones", function()
    raises({ "treshold", "threshold", "max_heap", "strategy" }, gcsim.new, { treshold = 1 })
    raises({}, gcsim.new, { 1000 })
    raises("table", gcsim.new, "stack")
  end)

  it("names an unknown choice and the right ones", function()
    local catalog = core.catalog()
    for option, entries in pairs {
      strategy = catalog.strategies,
      collector = catalog.collectors,
      policy = catalog.policies,
      barrier = catalog.barriers,
      unit = catalog.units,
    } do
      raises({ "nonsense", table.unpack(names(entries)) }, gcsim.new, { [option] = "nonsense" })
      raises(option, gcsim.new, { [option] = entries[1].name .. "\0x" })
      raises(option, gcsim.new, { [option] = true })
    end
  end)

  it("names a number that is out of range, fractional or NaN", function()
    local counts =
      { "max_heap", "threshold", "max_depth", "worklist", "threads", "nursery", "step" }
    for _, option in ipairs(counts) do
      for _, wrong in ipairs { -1, 10.5, 0 / 0, -math.huge, "10", true } do
        raises(option, gcsim.new, { [option] = wrong })
      end
    end
    for _, option in ipairs { "worklist", "threads", "nursery", "step" } do
      raises(option, gcsim.new, { [option] = 0 })
    end
    raises({ "threads", "256" }, gcsim.new, { threads = 257 })
    for _, wrong in ipairs { 1, 0.5, -2, 0 / 0, "2" } do
      raises({ "growth", "1" }, gcsim.new, { growth = wrong })
    end
    raises("stress", gcsim.new, { stress = "false" })
    raises("verify", gcsim.new, { verify = 0 })
  end)

  it("either refuses a huge number or works with it", function()
    local sizes = { "max_heap", "threshold", "max_depth", "worklist", "nursery", "step", "growth" }
    for _, collector in ipairs(core.catalog().collectors) do
      for _, option in ipairs(sizes) do
        for _, huge in ipairs { 2 ^ 32, 2 ^ 40, math.maxinteger, 1e300 } do
          local options = { collector = collector.name, [option] = huge }
          if collector.scripted then
            options.strategy = option == "worklist" and "bounded" or "recursive"
          end
          local ok, vm = pcall(gcsim.new, options)
          if ok then
            vm:build("tree", 100)
            vm:churn(3000)
            assert.equal(100, vm:collect().live)
            assert.is_true(vm:stats().pauses < 100)
            vm:close()
          else
            assert.matches(option, vm)
          end
        end
      end
    end
  end)

  it("ignores options that the collector has no use for", function()
    local vm <close> = gcsim.new { nursery = 1, step = 1, barrier = "yuasa", worklist = 8 }
    vm:churn(1000)
    assert.equal(0, vm:stats().pauses)
  end)

  it("lists the strategies that a collector can use, when given another", function()
    for _, collector in ipairs(core.catalog().collectors) do
      local vm <close> = gcsim.new { collector = collector.name }
      assert.equal(collector.strategies[1], vm:strategy())
      local usable = table.concat(collector.strategies, " ")
      for _, strategy in ipairs(gcsim.strategies()) do
        if not usable:find(strategy, 1, true) then
          local texts = { collector.name, strategy, table.unpack(collector.strategies) }
          raises(texts, gcsim.new, { collector = collector.name, strategy = strategy })
          raises(texts, vm.set_strategy, vm, strategy)
        end
      end
    end
  end)
end)

describe("the module", function()
  it("lists every strategy and collector", function()
    local strategies, collectors = gcsim.strategies(), gcsim.collectors()
    assert.same(names(core.catalog().strategies), strategies)
    assert.same(names(core.catalog().collectors), collectors)
    table.sort(strategies)
    table.sort(collectors)
    assert.equal(
      "adaptive bounded elevator green-tea parallel prefetch queue recursive reversal stack",
      table.concat(strategies, " ")
    )
    assert.equal(
      "copying generational immix incremental mark-compact mark-sweep refcount "
        .. "scavenger sticky-immix",
      table.concat(collectors, " ")
    )
  end)
end)
