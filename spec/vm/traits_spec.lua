local configurations = require "spec.support.configurations"
local core = require "gcsim.core"
local tables = require "gcsim.tables"

local catalog = core.catalog()

-- The counters of a program that stores young objects into an old one, and moves them about.
local function figures(options)
  local vm <close> = core.new(tables.merge({ threshold = 400, nursery = 50, step = 20 }, options))
  local holder = vm:push_record(40)
  for round = 1, 200 do
    vm:build("random", 15, round)
    vm:set(holder, round % 40 + 1, vm:pop())
    vm:set(holder, round * 7 % 40 + 1, vm:get(holder, round * 11 % 40 + 1))
  end
  local stats = vm:stats()
  return table.concat({ stats.pauses, stats.marked, stats.edges, stats.barrier_hits }, " ")
end

for name, traits in pairs(configurations.traits) do
  describe(name .. " does as its traits say:", function()
    local vm

    before_each(function()
      vm = core.new { collector = name, policy = "manual", step = 4 }
    end)

    after_each(function()
      vm:close()
    end)

    it("moves and compacts", function()
      local gap, list = vm:push_int(1), vm:build("list", 3)
      local first = vm:address(list)
      vm:set_root("list", vm:pop())
      vm:pop()
      vm:collect()
      local second = vm:address(list)
      vm:collect()
      assert.is_false(vm:is_alive(gap))
      assert.same(
        { traits.compacts, name == "copying" },
        { traits.compacts and second ~= first, vm:address(list) ~= second }
      )
      assert.is_true(traits.moves or second == first)
    end)

    it("generations and slices", function()
      vm:build("list", 50)
      assert.equal(traits.generations > 1, vm:collect("minor").kind == "minor")
      assert.equal(traits.slices, not select(2, vm:step()))
    end)

    it("counts", function()
      vm:churn(5)
      assert.equal(traits.counts, vm:stats().freed > 0)
    end)

    it("options", function()
      for option, value in pairs { nursery = 70, step = 33, barrier = "none" } do
        local _, changed = pcall(figures, { collector = name, [option] = value })
        local has_effect = changed ~= figures { collector = name }
        assert.equal(tables.contains(traits.options, option), has_effect, option)
      end
      assert.equal(tables.contains(traits.options, "barrier"), traits.barriers[1] ~= nil)
    end)
  end)
end

describe("a strategy", function()
  for _, strategy in ipairs(catalog.strategies) do
    it(strategy.name .. " names its worklist, and the options that affect it", function()
      assert.matches("%a", strategy.worklist.name)
      assert.matches("%a", strategy.worklist.kind)
      for option, value in pairs { max_depth = 2, worklist = 1 } do
        local _, changed = pcall(figures, { strategy = strategy.name, [option] = value })
        local has_effect = changed ~= figures { strategy = strategy.name }
        assert.equal(tables.contains(strategy.options, option), has_effect, option)
      end
    end)
  end
end)
