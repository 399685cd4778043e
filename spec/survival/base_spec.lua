local experiments = require "gcsim.run.experiment"
local gcsim = require "gcsim"

local function base_of(scenario, alignment)
  local experiment <close> = experiments.open(scenario)
  return experiment:base { alignment = alignment or 8 }
end

-- Makes and drops every kind of object. It reads no weak slot, so no collection changes its course.
local function random_program(seed)
  return function(vm)
    math.randomseed(seed)
    local top = vm:push_record(12, 50)
    local function some_object()
      local obj = top
      for _ = 1, math.random(0, 5) do
        local kind = vm:kind(obj)
        local slots = (kind == "pair" or kind == "record") and vm:slots(obj) or 0
        obj = slots > 0 and vm:get(obj, math.random(slots)) or obj
      end
      return obj
    end
    local makers = {
      function()
        vm:push_record(math.random(0, 3), math.random(0, math.random(9) > 1 and 300 or 12000))
      end,
      function()
        vm:push_pair(some_object(), 7)
      end,
      function()
        vm:build("tree", math.random(20))
      end,
      function()
        vm:push_weak(some_object())
      end,
      function()
        vm:push_ephemeron(some_object(), vm:push_record(0, math.random(3000)))
      end,
    }
    for _ = 1, 250 do
      makers[math.random(#makers)]()
      local holder = some_object()
      local kind = vm:kind(holder)
      if (kind == "pair" or kind == "record") and vm:slots(holder) > 0 then
        vm:set(holder, math.random(vm:slots(holder)), vm:peek())
      end
      vm:pop(vm:height() - 1)
      if math.random(40) == 1 then
        vm:collect()
      end
    end
  end
end

local function fits(program, options)
  local vm <close> = gcsim.new(options)
  return (pcall(program, vm))
end

describe("the base", function()
  for seed = 1, 12 do
    it("is what real runs of random program " .. seed .. " need, to the byte", function()
      local program, alignment = random_program(seed), 1 << seed % 5
      local base = base_of(program, alignment)
      assert.equal(gcsim.run(program, { stress = true }).stats.peak_bytes, base.live_peak)
      for collector, size in pairs { ["mark-compact"] = base.size, copying = base.copying_size } do
        local options = { collector = collector, alignment = alignment, heap_size = size }
        assert.is_true(fits(program, options), collector)
        options.heap_size = size - 1
        assert.is_false(fits(program, options), collector)
      end
    end)
  end

  it("is near the live heap, however large the garbage is", function()
    local base = base_of(function(vm)
      vm:build("list", 2000)
      for _ = 1, 30000 do
        vm:push_record(0, 65536)
        vm:pop()
      end
    end)
    assert.equal(2000 * 24 + 65536, base.size)
  end)

  it("rounds each block up to its size class", function()
    local base = base_of(function(vm)
      for _, bytes in ipairs { 0, 17, 1400, 2049 } do
        vm:push_record(0, bytes)
      end
    end)
    assert.equal(16 + 32 + 2048 + 4096, base.classes_size)
  end)

  it("does not count an object that only waits for its finalizer", function()
    local base = base_of(function(vm)
      for round = 1, 100 do
        vm:set_finalizer(vm:push_record(0, 800), function() end)
        vm:pop()
        if round % 30 == 0 then
          vm:collect()
        end
      end
    end)
    assert.equal(800, base.size)
  end)

  it("counts an object that its finalizer brings back", function()
    local base = base_of(function(vm)
      vm:set_finalizer(vm:push_record(0, 800), function(obj)
        vm:set_root("saved", obj)
      end)
      vm:pop()
      vm:collect()
      vm:push_record(0, 80)
    end)
    assert.equal(880, base.size)
  end)

  it("takes one run, with none of the scenario's options", function()
    local runs = 0
    local base = base_of {
      options = { heap_size = 100, collector = "copying" },
      run = function(vm)
        runs = runs + 1
        vm:push_record(0, 1001)
      end,
    }
    assert.same({ 1, 1001, 1008 }, { runs, base.live_peak, base.size })
  end)
end)
