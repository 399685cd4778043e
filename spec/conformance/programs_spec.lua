local configurations = require "spec.support.configurations"
local run_program = require "spec.conformance.program"
local union = require "spec.support.union"

-- A longer search: GCSIM_SEEDS=100 make test SPECS=spec/conformance/programs_spec.lua
local SEEDS = tonumber(os.getenv("GCSIM_SEEDS")) or 1

local STRONG = {
  int = 6,
  pair = 20,
  record = 8,
  build = 1,
  churn = 1,
  push = 4,
  pop = 24,
  set = 12,
  store_top = 12,
  move = 16,
  root = 4,
  collect = 1,
  audit = 1,
}
local WEAK = union(STRONG, { weak = 6, ephemeron = 10, set_weak = 4, finalizer = 4 })

-- Small enough that nurseries fill, worklists overflow and cycles take many slices.
local function tight_options(seed)
  return {
    threshold = ({ 0, 10, 40 })[seed % 3 + 1],
    policy = ({ "grow", "interval", "sqrt", "manual" })[seed % 4 + 1],
    nursery = ({ 1, 4, 16, 64, 8 })[seed % 5 + 1],
    step = ({ 4, 8, 16, 64, 2, 32, 1 })[seed % 7 + 1],
    worklist = 8,
  }
end

local function agrees(configuration, programs, length, weights, options)
  for seed = 1, programs * SEEDS do
    local vm <close> = configuration:new_vm(union(tight_options(seed), options))
    run_program(vm, seed, length, weights)
    assert.is_true(vm:stats().freed > 0)
  end
end

for _, configuration in ipairs(configurations.conforming) do
  describe(configuration.name .. " agrees with the model", function()
    for name, weights in pairs { ["strong slots"] = STRONG, ["all features"] = WEAK } do
      it("on " .. name, function()
        agrees(configuration, 3, 500, union(weights, { step = 2, minor = 2 }), {})
      end)

      it("on " .. name .. ", with verify #long", function()
        agrees(configuration, 1, 500, union(weights, { step = 2, minor = 2 }), { verify = true })
      end)

      it("on " .. name .. ", with stress #long", function()
        agrees(configuration, 1, 250, weights, { stress = true })
      end)

      it("on " .. name .. ", with stress and verify", function()
        agrees(configuration, 1, 150, weights, { stress = true, verify = true })
      end)
    end
  end)
end

for _, configuration in ipairs(configurations.collectors) do
  describe(configuration.name .. " agrees with the model", function()
    if configuration.traits.slices then
      it("between many slices #long", function()
        agrees(configuration, 28, 800, union(WEAK, { step = 40, collect = 0, audit = 0 }), {})
      end)
    elseif configuration.traits.generations > 1 then
      it("between many minor collections #long", function()
        agrees(configuration, 20, 600, union(WEAK, { minor = 8, collect = 0 }), {})
      end)
    end

    it("in a heap_size that keeps running full #long", function()
      local weights = union(WEAK, { collect = 0, record = 40 })
      local moved = 0
      for seed, old_space in ipairs { "immix", "copying", "mark-sweep" } do
        local vm <close> = configuration:new_vm {
          heap_size = 200000,
          block_size = 8192,
          line_size = 64,
          nursery_size = configuration.collector == "scavenger" and 512 or nil,
          old_space = old_space,
          allocator = ({ "first-fit", "best-fit", "next-fit" })[seed],
          step = 50,
          verify = true,
        }
        run_program(vm, seed, 900, weights, 10000)
        local stats = vm:stats()
        assert.is_true(stats.allocated_bytes > 200000 and stats.freed > 0)
        moved = moved + stats.moved
      end
      assert.equal(configuration.traits.moves, moved > 0)
    end)

    it("on a heap of thousands of objects #long", function()
      local options = { policy = "grow", threshold = 5000, nursery = 2000, step = 200 }
      local weights = union(WEAK, { collect = 0, audit = 0, churn = 0, build = 0 })
      local length = configuration.traits.counts and 2000 or 30000
      agrees(configuration, 1, length, weights, options)
    end)
  end)
end
