-- The rules of immix and sticky-immix, each on an example worked by hand.
local inspect = require "spec.support.inspect"
local worked = require "spec.space.worked"

local BLOCK, FULL = 1024, "######## "

for _, collector in ipairs { "immix", "sticky-immix" } do
  -- Survivors in lines 0, 2 and 3, so the holes are from 128 to 256 and from 512 to 1,024.
  local function with_two_holes(options)
    local heap = worked(collector, options)
    heap:keep(100)
    heap:drop(200)
    heap:keep(100)
    heap.vm:collect()
    return heap
  end

  describe(collector .. " allocates", function()
    it("end to end, but never across the edge of a block", function()
      local heap <close> = worked(collector)
      assert.same({ 0, 104, 360, 616, BLOCK }, heap:keep(100, 256, 256, 256, 153))
    end)

    it("in the unmarked lines, in order, before any clean block", function()
      local heap <close> = with_two_holes()
      assert.same({ 128, 192, 512, 768, BLOCK }, heap:keep(64, 64, 256, 256, 8))
    end)

    it("past a hole that is too small, and does not go back", function()
      local heap <close> = with_two_holes()
      assert.same({ 512, 712 }, heap:keep(200, 16))
    end)

    it("an object of over 256 bytes in a clean block, unless it fits at the cursor", function()
      local heap <close> = with_two_holes()
      assert.same({ BLOCK, 128, BLOCK + 264, 512, 712 }, heap:keep(257, 16, 300, 200, 300))
    end)

    it("such an object in a waiting hole once no block is clean", function()
      local heap <close> = with_two_holes { heap_size = BLOCK, defrag = false }
      assert.same({ 512, 128, 816 }, heap:keep(300, 128, 16))
      assert.equal(1, heap.vm:stats().collections)
    end)

    it("in all blocks but the headroom, of which there is none without defrag", function()
      for defrag, blocks in pairs { [true] = 98 - 2, [false] = 98 } do
        local heap <close> = worked(collector, { heap_size = 98 * BLOCK + 1000, defrag = defrag })
        heap:lines(FULL:rep(blocks))
        inspect.refuses("out of memory", heap.vm, "push_int", 1)
      end
    end)

    it("an object of over 8,192 bytes in whole pages above the heap", function()
      local heap <close> = worked(collector, { heap_size = 1 << 20, block_size = 32768 })
      assert.same({ 0, 1 << 20, (1 << 20) + 12288 }, heap:keep(8192, 8193, 8193))
    end)

    it("an object that no block holds there too, at the cost of clean blocks", function()
      local heap <close> = worked(collector)
      assert.same({ 12288, 16384, 0 }, heap:keep(BLOCK + 1, BLOCK + 1, BLOCK))
      inspect.refuses("out of memory", heap.vm, "push_int", 1)
    end)

    it("without end if there is no heap_size, and collects at the threshold", function()
      local heap <close> = worked(collector, { heap_size = false, threshold = 100 })
      heap:lines(("."):rep(100))
      assert.same({ 0 }, heap:keep(8))
      assert.equal("threshold", heap.vm:history()[1].cause)
    end)
  end)

  describe(collector .. " evacuates", function()
    -- The first collection finds the waste, and the second acts on it.
    local function moved_bytes(heap, picture)
      heap:lines(picture)
      assert.equal(0, heap.vm:collect().moved)
      return heap.vm:collect().moved_bytes
    end

    it("the sparse blocks, in order of address, into the lowest clean one", function()
      local heap <close> = worked(collector)
      assert.equal(512, moved_bytes(heap, "#..#...# ....#... ########"))
      assert.same({ 3072, 3200, 3328, 3456, 2048 }, { table.unpack(heap:addresses(), 1, 5) })
      assert.same({ 3584, 0 }, heap:keep(256, BLOCK))
    end)

    it("only when over a tenth of the heap is wasted", function()
      for picture, moved in pairs { ["####.... ####...."] = 0, ["####.... ###....."] = 7 * 128 } do
        local heap <close> = worked(collector)
        assert.equal(moved, moved_bytes(heap, picture))
      end
    end)

    it("also when the waste is in marked lines", function()
      local heap <close> = worked(collector)
      assert.equal(16 * 16, moved_bytes(heap, ":::::::: ::::::::"))
    end)

    it("no block that is over 90% full", function()
      local heap <close> = worked(collector)
      heap:keep(920)
      heap:keep(928)
      assert.equal(920 + 128, moved_bytes(heap, "#......."))
    end)

    it("the emptiest blocks first, as far as the clean ones hold them", function()
      local heap <close> = worked(collector, { heap_size = 4 * BLOCK })
      assert.equal(7 * 128, moved_bytes(heap, "#####... ###..... ####...."))
      assert.same({ 512, 3072 }, { table.unpack(heap:addresses(), 5, 6) })
    end)

    it("before it gives up", function()
      local heap <close> = worked(collector, { heap_size = 4 * BLOCK })
      heap:lines((":"):rep(24))
      assert.same({ 3072 + 24 * 16 }, heap:keep(16))
    end)

    it("again and again, for as long as that gains a block", function()
      for _, call in ipairs { { "push_record", 0, 40 * BLOCK }, { "build", "list", 40 * 42 } } do
        local heap <close> = worked(collector, { heap_size = 50 * BLOCK })
        heap:lines((":"):rep(49 * 8))
        heap.vm[call[1]](heap.vm, call[2], call[3])
        assert.is_true(heap.vm:stats().collections > 2)
      end
    end)

    it("nothing without defrag", function()
      local heap <close> = worked(collector, { defrag = false })
      assert.equal(0, moved_bytes(heap, (":"):rep(80)))
      inspect.refuses("out of memory", heap.vm, "push_int", 1)
    end)
  end)
end

describe("sticky-immix", function()
  it("keeps old objects and their lines in a minor collection, and moves nothing", function()
    local heap <close> = worked "sticky-immix"
    heap:lines "#......."
    heap.vm:collect()
    heap.vm:pop()
    heap:lines ".#"
    local minor = heap.vm:collect("minor")
    assert.same({ 1, 1, 0, 128 }, { minor.marked, minor.freed, minor.moved, minor.promoted_bytes })
    assert.same({ 128, 384 }, heap:keep(128, 128))
  end)

  it("remembers an old slot once, until the next collection", function()
    local heap <close> = worked "sticky-immix"
    local vm = heap.vm
    local old = vm:push_record(1)
    vm:collect("minor")
    vm:set(old, 1, 1)
    vm:set(old, 1, 2)
    assert.same({ 1, 0 }, { vm:collect("minor").marked, vm:collect("minor").marked })
    assert.equal(1, vm:stats().remembered)
  end)

  it("collects fully after a minor one has left under 30% of the room free", function()
    for blocks, kinds in pairs { [6] = "minor minor minor", [7] = "minor full minor" } do
      local heap <close> = worked "sticky-immix"
      heap:lines(FULL:rep(blocks))
      assert.equal(kinds, heap:next_pauses(3))
    end
  end)

  it("collects fully if under 5% of the heap was allocated since the last", function()
    for last_block, kind in pairs { ["####"] = "minor", ["#####"] = "full" } do
      local heap <close> = worked "sticky-immix"
      heap:lines(FULL:rep(8) .. last_block)
      heap.vm:collect()
      assert.equal(kind, heap:next_pauses(1))
    end
  end)

  it("collects fully if over a tenth of the heap is wasted", function()
    for dark_lines, kind in pairs { [9] = "minor", [10] = "full" } do
      local heap <close> = worked "sticky-immix"
      heap:lines((":"):rep(dark_lines))
      heap.vm:collect()
      assert.equal(kind, heap:next_pauses(1))
    end
  end)

  it("collects fully when a minor one has made no room, and for a large object", function()
    local heap <close> = worked "sticky-immix"
    heap:lines(FULL:rep(4))
    heap.vm:collect()
    heap.vm:pop(32)
    heap:lines(FULL:rep(5))
    assert.equal("minor full", heap:pauses_in(heap.drop, heap, 128))
    assert.equal("full", heap:pauses_in(heap.drop, heap, 4096))
  end)
end)
