local core = require "gcsim.core"
local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"
local support = require "spec.space.support"
local union = require "spec.support.union"

-- The sizes of the gaps between the blocks, in order of address.
local function holes(vm, size)
  local blocks, found, at = { { size, 0 } }, {}, 0
  for obj in vm:objects() do
    blocks[#blocks + 1] = { core.block(vm, obj) }
  end
  table.sort(blocks, function(a, b)
    return a[1] < b[1]
  end)
  for _, block in ipairs(blocks) do
    found[#found + 1] = block[1] > at and block[1] - at or nil
    at = block[1] + block[2]
  end
  return found
end

-- Robson's adversary. Before each doubling of the size, it frees all blocks but those that lie on
-- one address in each stretch of that size, so that no hole is large enough.
local function play_robson(allocator, heap_size)
  local options = { collector = "refcount", allocator = allocator, alignment = 1 }
  local vm <close> = gcsim.new(union(options, { heap_size = heap_size }))
  local blocks, live, offset = {}, 0, 0
  for size in ("1 2 4 8 16 32"):gmatch("%d+") do
    local stretch, wasted = tonumber(size), { [offset] = 0 }
    local other = offset + stretch // 2
    wasted[other] = 0
    for block in pairs(blocks) do
      for at in pairs(wasted) do
        local covers = (at - vm:address(block)) % stretch < vm:bytes(block)
        wasted[at] = wasted[at] + (covers and stretch - vm:bytes(block) or 0)
      end
    end
    offset = wasted[other] > wasted[offset] and other or offset
    for block, name in pairs(blocks) do
      if (offset - vm:address(block)) % stretch >= vm:bytes(block) then
        live, blocks[block] = live - vm:bytes(block), nil
        vm:set_root(name, nil)
      end
    end
    while live + stretch <= 1024 do
      local block = vm:push_record(0, stretch)
      live, blocks[block] = live + stretch, "block " .. vm:id(block)
      vm:set_root(blocks[block], vm:pop())
    end
  end
end

describe("the textbook's answer holds for", function()
  for allocator, expected in pairs {
    ["first-fit"] = { 14, 60, 50, 6, 20, 40 },
    ["best-fit"] = { 80, 30, 60, 2, 6, 4, 8 },
  } do
    it(allocator .. " in Aho, Lam, Sethi and Ullman's exercise 7.4.1", function()
      local vm <close> = gcsim.new { heap_size = 357, alignment = 1, allocator = allocator }
      for _, size in ipairs { 80, 30, 60, 50, 70, 20, 40 } do
        vm:push_record(0, size)
        vm:pop()
        vm:push_record(0, 1)
      end
      vm:collect()
      for _, size in ipairs { 32, 64, 48, 16 } do
        vm:push_record(0, size)
      end
      assert.same(expected, holes(vm, 357))
      assert.equal(math.max(table.unpack(expected)), vm:stats().largest_hole)
    end)
  end

  for collector, expected in pairs {
    ["mark-compact"] = { from = 0, order = "ACEFGHI" },
    copying = { from = 10000, order = "ACFHIGE" },
  } do
    it(collector .. " in their exercises 7.6.4 and 7.6.5", function()
      local vm <close> = gcsim.new { collector = collector, heap_size = 20000, alignment = 4 }
      local named = {}
      for name in ("ABCDEFGHI"):gmatch(".") do
        named[name] = vm:push_record(2, 100)
      end
      local edges = "A1C B1D B2E C1F D1G E1C F1H G1E G2H H1I I1G"
      for from, slot, to in edges:gmatch("(%u)(%d)(%u)") do
        vm:set(named[from], tonumber(slot), named[to])
      end
      vm:pop(8)
      vm:collect()
      for place, name in expected.order:gmatch("()(.)") do
        assert.equal(expected.from + 100 * (place - 1), vm:address(named[name]), name)
      end
    end)
  end

  for _, allocator in ipairs { "first-fit", "best-fit" } do
    it(allocator .. " at Robson's bound: 1,024 live bytes in blocks up to 32 need 3,553", function()
      local bound = 1024 * (1 + 5 / 2) - 32 + 1
      assert.is_true(pcall(play_robson, allocator, bound))
      assert.matches("out of memory", select(2, pcall(play_robson, allocator, bound - 1)))
    end)
  end

  it("first fit, under which a larger heap can fail where a smaller one did not", function()
    for size = 64, 96, 8 do
      local vm <close> = gcsim.new { allocator = "first-fit", heap_size = size }
      local fits = pcall(function()
        for _, step in ipairs { { "a", 16 }, { "b", 24 }, { "a" }, { "c", 16 }, { "d", 16 } } do
          vm:set_root(step[1], step[2] and vm:push_record(0, step[2]))
          vm:pop(vm:height())
        end
        vm:set_root("c", nil)
        vm:push_record(0, 24)
      end)
      assert.equal(size == 64 or size == 96, fits, size)
    end
  end)

  it("Knuth's fifty-percent rule: half as many holes as blocks #long", function()
    math.randomseed(1)
    local options = { collector = "refcount", allocator = "first-fit", alignment = 1 }
    options.heap_size = 1e12
    local vm <close> = gcsim.new(options)
    local blocks, counts = vm:push_record(5000), {}
    for round = 1, 150000 do
      vm:push_record(0, math.random(1e7))
      vm:set(blocks, math.random(5000), vm:pop())
      if round > 100000 and round % 2000 == 0 then
        counts[#counts + 1] = #holes(vm, 1e12) / vm:count()
      end
    end
    assert.near(0.5, support.sum(counts) / #counts, 0.01)
  end)
end)

for _, configuration in ipairs(support.configurations) do
  local function open(options)
    options.collector, options.allocator = configuration.collector, configuration.allocator
    return gcsim.new(options)
  end

  describe(configuration.name, function()
    it("refuses an object larger than the heap, and stays usable", function()
      local vm <close> = open { heap_size = 65536, block_size = 4096 }
      vm:build("tree", 10)
      local texts = { "out of memory", "102400 bytes", "65536", "bytes are free", "largest hole" }
      inspect.refuses(texts, vm, "push_record", 0, 102400)
      inspect.refuses({ "out of memory", "5000 objects" }, vm, "build", "list", 5000)
      vm:build("tree", 10)
      assert.equal(20, vm:collect().live)
    end)

    it("takes no memory for a heap of 2^62 bytes", function()
      local vm <close> = open { heap_size = 1 << 62 }
      local first, second = vm:push_record(0, (1 << 36) - 1), vm:push_record(0, 1 << 35)
      assert.equal(1 << 36, vm:address(second) - vm:address(first))
    end)
  end)
end

describe("heap_size", function()
  it("leaves the threshold off, unless one is given", function()
    local waiting <close> = gcsim.new { heap_size = 1e6 }
    local eager <close> = gcsim.new { heap_size = 1e6, threshold = 10 }
    waiting:churn(62465) -- 244 pages of 256, and one more
    eager:churn(11)
    assert.same({ "heap-full", 1 }, { waiting:history()[1].cause, waiting:stats().pauses })
    assert.same({ "threshold", 1 }, { eager:history()[1].cause, eager:stats().pauses })
  end)

  it("works beside max_heap", function()
    local vm <close> = gcsim.new { heap_size = 1e6, max_heap = 5 }
    inspect.refuses("max_heap is 5", vm, "build", "list", 6)
  end)

  it("starts a cycle of slices once half of the free bytes are taken", function()
    local vm <close> =
      gcsim.new { collector = "incremental", allocator = "first-fit", heap_size = 1600 }
    vm:push_record(0, 320)
    local starts = {}
    vm:on_collect(function(record)
      starts[#starts + 1] = record.before
    end)
    vm:churn(80)
    assert.same({ 1 + (800 - 320) // 16, 1 + 1280 // 2 // 16 }, starts)
  end)

  it("undoes a build that does not fit, the rover too", function()
    local vm <close> = gcsim.new { allocator = "next-fit", heap_size = 96 }
    vm:push_record(0, 8)
    vm:pop()
    vm:push_record(0, 8)
    inspect.refuses("out of memory", vm, "build", "list", 4)
    assert.equal(16, vm:address(vm:push_record(0, 8)))
  end)

  it("says when the allocator has not even a page", function()
    local vm <close> = gcsim.new { heap_size = 4000 }
    inspect.refuses("whole pages of 4096", vm, "push_int", 1)
  end)

  it("adds no figures and no map where it is not set", function()
    local vm <close> = gcsim.new { allocator = "best-fit" }
    core.keep_space_map(vm)
    assert.same({}, { vm:stats().occupied_bytes, vm:collect().largest_hole, (core.space_map(vm)) })
  end)

  it("and its companions name a wrong value", function()
    for _, wrong in ipairs { 0, -1, 1.5, "64kB", 2 ^ 63, 0 / 0 } do
      inspect.raises("heap_size", gcsim.new, { heap_size = wrong })
    end
    inspect.raises({ "worst-fit", "best-fit" }, gcsim.new, { allocator = "worst-fit" })
    for _, wrong in ipairs { 0, 3, 32 } do
      inspect.raises({ "alignment", "16" }, gcsim.new, { alignment = wrong })
    end
  end)
end)
