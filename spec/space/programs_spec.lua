-- Random programs on the VM and on a plain model must agree address by address.
local core = require "gcsim.core"
local gcsim = require "gcsim"
local model = require "spec.space.model"
local support = require "spec.space.support"

local TABLE_SLOTS = 60

local function breadth_first(vm)
  local order, seen = {}, {}
  local function reach(obj)
    if obj and not seen[obj] then
      seen[obj], order[#order + 1] = true, obj
    end
  end
  for depth = vm:height(), 1, -1 do
    reach(vm:peek(depth))
  end
  local ids = {}
  for index, obj in ipairs(order) do
    ids[index] = vm:id(obj)
    for slot = 1, vm:slots(obj) do
      reach(vm:get(obj, slot))
    end
  end
  return ids
end

local function run(configuration, seed, steps)
  math.randomseed(seed)
  local options = {
    collector = configuration.collector,
    allocator = configuration.allocator,
    heap_size = math.random(6000, 70000),
    alignment = 1 << math.random(0, 4),
    policy = "manual",
    nursery = 1000, -- with a size of its own, a full heap means a full collection
    verify = true,
  }
  local vm <close> = gcsim.new(options)
  local expected = model.new(configuration.traits, options)
  local next_id, collections, refusals = 1, 0, 0

  -- Tells the model first, and returns whether the objects fit. Nothing here makes a cycle.
  local function foresee(count, bytes)
    local survivors = breadth_first(vm)
    if configuration.traits.counts then
      expected:collect(survivors)
    end
    local fits = expected:place(next_id, count, bytes)
    if not fits then
      expected:collect(survivors)
      collections = collections + 1
      fits = expected:place(next_id, count, bytes)
    end
    next_id = next_id + (fits and count or 0)
    return fits
  end

  local function attempt(fits, method, ...)
    local ok, problem = pcall(vm[method], vm, ...)
    assert.equal(fits, ok, ("seed %d: %s: %s"):format(seed, method, problem))
    assert(ok or core.error_details(problem).kind == "out-of-memory", problem)
    refusals = refusals + (ok and 0 or 1)
    return ok
  end

  foresee(1, 100)
  local slots = vm:push_record(TABLE_SLOTS, 100)
  for step = 1, steps do
    local choice, slot = math.random(20), math.random(TABLE_SLOTS)
    if choice <= 3 then
      vm:set(slots, slot, nil)
    elseif choice == 4 then
      local count, fits = math.random(30), true
      for _ = 1, count do
        fits = fits and foresee(1, 16)
      end
      attempt(fits, "churn", count)
    elseif choice == 5 then
      local pairs = math.random(12)
      if attempt(foresee(pairs, 24), "build", "shuffled", pairs, step) then
        vm:set(slots, slot, vm:pop())
      end
    else
      local bytes = support.random_size()
      if attempt(foresee(1, bytes), "push_record", math.random(0, 3), bytes) then
        vm:set(slots, slot, vm:pop())
      end
    end
    if step % 10 == 0 then
      local stats = vm:stats()
      local actual = { support.addresses(vm), stats.occupied_bytes, stats.collections }
      local addresses, occupied = expected:addresses()
      assert.same(
        { addresses, occupied, collections },
        actual,
        ("seed %d, step %d"):format(seed, step)
      )
    end
  end
  return collections, refusals
end

-- Enough holes for a tree of several levels. Some sweeps free many blocks, and some a few.
local function run_among_many_holes(configuration, seed)
  local SLOTS = 1500
  math.randomseed(seed)
  local options = {
    collector = configuration.collector,
    allocator = configuration.allocator,
    heap_size = 1 << 20,
    alignment = 8,
    policy = "manual",
  }
  local vm <close> = gcsim.new(options)
  local expected = model.new(configuration.traits, options)
  assert(expected:place(1, 1, 100))
  local slots, next_id = vm:push_record(SLOTS, 100), 2
  for _, count in ipairs { 3000, 80, 900, 10, 90, 2000, 300 } do
    expected:keep_gaps()
    for _ = 1, count do
      local bytes = math.random(200)
      assert(expected:place(next_id, 1, bytes))
      vm:push_record(0, bytes)
      vm:set(slots, math.random(SLOTS), vm:pop())
      next_id = next_id + 1
    end
    expected:collect(breadth_first(vm))
    vm:collect()
    assert.same({ expected:addresses() }, { support.addresses(vm), vm:stats().occupied_bytes })
  end
end

for _, configuration in ipairs(support.classic) do
  describe(configuration.name, function()
    it("places every block where the model does", function()
      local collections = run(configuration, 3, 150)
      assert.is_true(collections > 0 or configuration.traits.counts)
    end)

    if configuration.collector == "mark-sweep" and configuration.allocator:find("%-fit$") then
      it("does so among hundreds of holes #long", function()
        run_among_many_holes(configuration, 1)
      end)
    end

    it("does so in many longer programs, some of which run out of memory #long", function()
      local refusals = 0
      for seed = 10, 12 do
        refusals = refusals + select(2, run(configuration, seed, 300))
      end
      assert.is_true(refusals > 0)
    end)
  end)
end
