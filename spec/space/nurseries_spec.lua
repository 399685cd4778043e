-- The rules of scavenger and generational in docs/spaces.md, each on an example worked by hand.
local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"
local union = require "spec.support.union"
local worked = require "spec.space.worked"

describe("scavenger", function()
  local FIRST_HALF, SECOND_HALF = 8192, 9216

  local function open(options)
    return worked("scavenger", union({ nursery_size = 1024 }, options))
  end

  it("takes two halves from the top of the heap, each an eighth and at most 4 MiB", function()
    for size, half in pairs { [1 << 20] = 1 << 17, [1 << 30] = 4 << 20 } do
      local heap <close> = worked("scavenger", { heap_size = size })
      assert.same({ size - 2 * half }, heap:keep(8))
    end
  end)

  for tenure, path in ipairs {
    { 0, 0, 0 },
    { SECOND_HALF, 0, 0 },
    { SECOND_HALF, FIRST_HALF, 0 },
  } do
    it("promotes an object on survival number " .. tenure, function()
      local heap <close> = open { tenure = tenure }
      heap:drop(100)
      heap:keep(100)
      for survival, address in ipairs(path) do
        local record = heap.vm:collect("minor")
        assert.same({ address }, heap:addresses())
        assert.equal(survival == tenure and 100 or 0, record.promoted_bytes)
        assert.equal(survival <= tenure and 100 or 0, record.moved_bytes)
      end
    end)
  end

  it("copies breadth first", function()
    local heap <close> = open()
    local vm = heap.vm
    local deep = vm:push_int(1)
    local left, right = vm:push_pair(vm:pop(), nil), vm:push_int(2)
    local top = vm:push_pair()
    vm:collect("minor")
    for obj, offset in pairs { [top] = 0, [left] = 24, [right] = 48, [deep] = 64 } do
      assert.equal(SECOND_HALF + offset, vm:address(obj))
    end
  end)

  it("promotes every survivor in a full collection, into the room that it has made", function()
    local heap <close> = open { tenure = 5 }
    heap:keep(128)
    heap.vm:collect()
    heap.vm:pop()
    heap:keep(100, 100)
    heap.vm:collect()
    assert.same({ 0, 104 }, heap:addresses())
  end)

  it("remembers the slots of a promoted object that hold a young one", function()
    local heap <close> = open()
    local vm = heap.vm
    local parent = vm:push_record(1)
    vm:collect("minor")
    vm:set(parent, 1, 7)
    for _, remembered in ipairs { 0, 1, 1 } do
      vm:collect("minor")
      assert.equal(remembered, vm:stats().remembered)
    end
    assert.same({ 7, 0 }, { vm:value(vm:get(parent, 1)), vm:stats().barrier_hits })
  end)

  it("leaves young what the old space cannot place, and then collects fully", function()
    local heap <close> = open { old_space = "mark-sweep", allocator = "first-fit", tenure = 1 }
    for _ = 1, 32 do
      heap:keep(128, 128)
      heap.vm:collect()
    end
    for depth = 1, 64, 2 do
      heap.vm:set_root("kept " .. depth, heap.vm:peek(depth))
    end
    heap.vm:pop(64)
    heap.vm:collect()
    heap:keep(200) -- half of the old space is free, in holes of 128
    assert.equal("minor full", heap:next_pauses(2))
    assert.is_true(heap:addresses()[1] >= FIRST_HALF)
  end)

  for old_space, room in pairs { immix = 7168, copying = 4096, ["mark-sweep"] = 8192 } do
    it("collects the young alone while " .. old_space .. " has both halves' room", function()
      for free, kind in pairs { [2048] = "minor", [2048 - 128] = "full" } do
        local heap <close> = open { old_space = old_space }
        heap:lines(("#"):rep((room - free) // 128))
        heap.vm:collect()
        assert.equal(kind, heap:next_pauses(1))
      end
    end)
  end

  it("repeats a minor collection until a nursery full of survivors has aged", function()
    local heap <close> = open { tenure = 3 }
    heap:lines "########"
    assert.equal("minor minor minor", heap:pauses_in(heap.drop, heap, 8))
  end)

  it("puts what its nursery cannot take in the old space, where it is born young", function()
    local heap <close> = open { nursery_size = 512 }
    local vm = heap.vm
    assert.same({ 0, 12288 }, heap:keep(513, 1025))
    heap:drop(513)
    local record = vm:collect("minor")
    assert.same({ 1, 0, 513 + 1025 }, { record.freed, record.moved, record.promoted_bytes })
    assert.is_true(vm:address(vm:build("list", 22)) < 10240 - 2 * 512)
  end)

  it("keeps out of its nursery what no Immix block could take from it", function()
    local heap <close> = open { block_size = 256 }
    assert.same({ FIRST_HALF, 12288 }, heap:keep(256, 257))
  end)

  it("says why it ran out of memory if its old space has not one block to use", function()
    local heap <close> = worked("scavenger", { heap_size = 20000, block_size = 32768 })
    heap:keep(2496)
    inspect.refuses({ "largest hole is 0", "block_size" }, heap.vm, "push_int", 1)
  end)

  it("collects when its nursery is full, also without heap_size", function()
    local heap <close> = open { heap_size = false }
    heap:lines "........ ."
    local record = heap.vm:history()[1]
    assert.same({ "minor", "heap-full", 8 }, { record.kind, record.cause, record.before })
  end)
end)

describe("generational, with no size for its nursery,", function()
  for limit, options in pairs {
    ["a full heap"] = { heap_size = 1280 },
    ["the threshold"] = { heap_size = false, threshold = 10, policy = "fixed" },
    max_heap = { heap_size = false, max_heap = 10 },
  } do
    it("collects the young at " .. limit .. ", until the old have over half the room", function()
      for lines, kinds in pairs { [5] = "minor minor minor", [6] = "minor full minor" } do
        local heap <close> = worked("generational", options)
        heap:lines(("#"):rep(lines))
        assert.equal(kinds, heap:next_pauses(3))
      end
    end)
  end

  it("collects fully at once if the minor one made no room", function()
    local heap <close> = worked("generational", { heap_size = 1280 })
    heap:lines "####"
    heap.vm:collect()
    heap.vm:pop(4)
    heap:lines "######"
    assert.equal("minor full", heap:pauses_in(heap.drop, heap, 128))
  end)

  it("marks a fifth of what mark-compact does, or less, where new objects die at once", function()
    for _, options in ipairs { { heap_size = 2e6 }, {} } do
      local function marked(collector)
        local vm <close> = gcsim.new(union(options, { collector = collector }))
        vm:build("tree", 5000)
        for _ = 1, 100000 do
          vm:push_record(0, 1000)
          vm:pop()
        end
        return vm:stats().marked
      end
      assert.is_true(5 * marked("generational") < marked("mark-compact"))
    end
  end)
end)

describe("nursery_size", function()
  it("starts a minor collection of generational before the young outgrow it", function()
    local heap <close> = worked("generational", { nursery_size = 400 })
    heap:lines "#.. #.. ."
    local first, second = table.unpack(heap.vm:history())
    assert.same(
      { "minor", 3, "minor", 4 },
      { first.kind, first.before, second.kind, second.before }
    )
  end)

  it(
    "lets generational make an object that is larger, and leaves a full heap to a full one",
    function()
      local heap <close> = worked("generational", { nursery_size = 6000 })
      heap:keep(7000)
      assert.equal("minor full", heap:next_pauses(2))
    end
  )

  it("must leave the old space room", function()
    for collector, size in pairs { generational = 4096, scavenger = 2048 } do
      local options = { collector = collector, heap_size = 4096, nursery_size = size }
      inspect.raises({ "nursery_size", tostring(size), "no room", "4096" }, gcsim.new, options)
    end
  end)

  it("and the other sizes name a wrong value", function()
    for option, wrongs in pairs {
      nursery_size = { 0, 15, -1, 100.5, "1MB", 2 ^ 61 },
      tenure = { 0, 256 },
      block_size = { 32, 1000, 1 << 25 },
      line_size = { 8, 100, 65536 },
      old_space = { "refcount" },
    } do
      for _, wrong in ipairs(wrongs) do
        inspect.raises(option, gcsim.new, { collector = "scavenger", [option] = wrong })
      end
    end
  end)
end)
