local core = require "gcsim.core"
local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"

local function finish_cycle(vm)
  local slices = 0
  repeat
    local _, finished = vm:step()
    slices = slices + 1
    assert(slices < 1e6, "the cycle does not end")
  until finished
  return slices
end

local function tail_of(vm, list)
  while vm:get(list, "right") do
    list = vm:get(list, "right")
  end
  return list
end

describe("mark-sweep", function()
  it("never moves an object, and has only full pauses", function()
    local vm <close> = gcsim.new()
    vm:churn(100)
    local int = vm:push_int(1)
    local address = vm:address(int)
    local record, finished = vm:step()
    assert.same({ "full", true, "full" }, { record.kind, finished, vm:collect("minor").kind })
    local stats = vm:stats()
    assert.same({ address, 0, 0 }, { vm:address(int), stats.moved, stats.barrier_hits })
    inspect.refuses({ "major", "minor", "full" }, vm, "collect", "major")
  end)
end)

describe("mark-compact", function()
  it("slides the survivors together in order", function()
    local vm <close> = gcsim.new { collector = "mark-compact", policy = "manual" }
    local kept, addresses = {}, {}
    for i = 1, 300 do
      local pair = vm:push_pair(nil, nil)
      addresses[i] = vm:address(pair)
      kept[#kept + 1] = i % 3 == 0 and pair or nil
      vm:pop(i % 3 == 0 and 0 or 1)
    end
    assert.equal(100, vm:collect().moved)
    for i, pair in ipairs(kept) do
      assert.same({ addresses[i], 3 * i }, { vm:address(pair), vm:id(pair) })
    end
    assert.equal(0, vm:collect().moved)
  end)
end)

describe("copying", function()
  it("moves every survivor each time, into breadth-first order", function()
    local vm <close> = gcsim.new { collector = "copying" }
    local queue = { vm:build("shuffled", 255) }
    for _ = 1, 2 do
      assert.equal(255, vm:collect().moved)
    end
    for i, pair in ipairs(queue) do
      assert.is_true(i == 1 or vm:address(pair) > vm:address(queue[i - 1]))
      for slot = 1, 2 do
        queue[#queue + 1] = vm:get(pair, slot)
      end
    end
    assert.equal(255, #queue)
  end)
end)

describe("generational", function()
  local vm

  before_each(function()
    vm = gcsim.new { collector = "generational", nursery = 100, threshold = 1e6 }
  end)

  after_each(function()
    vm:close()
  end)

  it("runs a minor collection when the nursery is full", function()
    vm:churn(1001)
    local stats, record = vm:stats(), vm:history()[1]
    assert.same({ 10, 10, 1 }, { stats.collections, stats.minor_collections, stats.objects })
    assert.same({ "minor", "threshold", 100 }, { record.kind, record.cause, record.freed })
  end)

  it("leaves old garbage to a full collection", function()
    vm:build("tree", 50)
    vm:collect()
    vm:pop()
    vm:churn(7)
    local record = vm:step()
    assert.same({ "minor", 7, 0 }, { record.kind, record.freed, record.marked })
    assert.equal(50, vm:collect().freed)
  end)

  it("remembers an old object that points to a young one, once", function()
    local old = vm:push_record(3)
    vm:build("tree", 50)
    vm:collect()
    vm:set(old, 1, vm:peek())
    assert.equal(0, vm:stats().barrier_hits)
    vm:set(old, 2, 2)
    vm:set(old, 3, 3)
    local record = vm:collect("minor")
    assert.same({ 0, 2, 3 }, { record.freed, record.marked, vm:value(vm:get(old, 3)) })
    assert.is_true(vm:stats().barrier_hits >= 1)
    assert.is_true(vm:stats().remembered_peak >= 1)
  end)

  it("passes over the roots that have not changed since the last collection", function()
    for i = 1, 50 do
      vm:set_root("root " .. i, vm:push_int(i))
    end
    vm:collect()
    vm:churn(3)
    vm:set_root("root 7", -7)
    vm:set_root("new", 0)
    vm:set_root("root 2", nil)
    local seen = {}
    vm:set_strategy(function(heap)
      for root in heap:roots() do
        seen[vm:value(root)] = heap:mark(root)
      end
    end)
    assert.equal(3, vm:collect("minor").freed)
    assert.same({ [-7] = true, [0] = true }, seen)
    for i = 3, 50 do
      assert.equal(i == 7 and -7 or i, vm:value(vm:root("root " .. i)))
    end
  end)

  it("does not go through a tall stack again for a finalizer", function()
    for i = 1, 5000 do
      vm:push_int(i)
    end
    vm:collect()
    vm:set_finalizer(vm:push_int(0), function() end)
    vm:pop()
    local record = vm:collect("minor")
    assert.same({ 1, 0 }, { record.marked, record.freed })
    assert.is_true(record.work < 10, record.work)
  end)

  it("does under a tenth of mark-sweep's work beside a large old heap #long", function()
    local function work(collector)
      local other <close> = gcsim.new { collector = collector }
      other:build("tree", 1e6)
      other:collect()
      other:reset_stats()
      other:churn(2e7)
      return other:stats().marked + other:stats().moved
    end
    assert.is_true(work("generational") < work("mark-sweep") / 10)
  end)
end)

for _, barrier in ipairs { "dijkstra", "steele", "yuasa" } do
  describe("incremental with " .. barrier, function()
    local STEP = 16

    local function new_vm()
      local options = { collector = "incremental", barrier = barrier, step = STEP }
      options.policy, options.verify = "manual", true
      return gcsim.new(options)
    end

    -- Calls `disturb(vm, ...)` after each number of slices in turn, on a new heap from `prepare`.
    local function at_every_slice(prepare, disturb)
      for slices = 0, math.maxinteger do
        local vm <close> = new_vm()
        local prepared = { prepare(vm) }
        for _ = 1, slices do
          if select(2, vm:step()) then
            return assert.is_true(slices > 3)
          end
        end
        disturb(vm, table.unpack(prepared))
      end
    end

    it("loses no object that moves behind the marker", function()
      local hits = 0
      at_every_slice(function(vm)
        local head = vm:build("list", 40)
        local tail = tail_of(vm, head)
        vm:set(tail, 1, 0)
        return head, tail
      end, function(vm, head, tail)
        vm:set(head, 1, vm:get(tail, 1))
        vm:set(tail, 1, nil)
        finish_cycle(vm)
        assert.equal(41, vm:count())
        hits = hits + vm:stats().barrier_hits
      end)
      assert.is_true(hits > 0)
    end)

    it("keeps garbage that is stored again, or else has freed it to every method", function()
      at_every_slice(function(vm)
        local head = vm:build("list", 40)
        vm:push_pair(1, 2)
        return head, vm:pop()
      end, function(vm, head, garbage)
        if vm:is_alive(garbage) then
          vm:set(head, 1, garbage)
          finish_cycle(vm)
          assert.equal(43, vm:count())
        else
          assert.same({ 40, 40 }, { vm:count(), #inspect.ids(vm) })
          inspect.refuses("freed", vm, "set", head, 1, garbage)
        end
      end)
    end)

    it("keeps what is read from a weak slot while marking", function()
      at_every_slice(function(vm)
        vm:build("list", 40)
        return vm:push_weak(7)
      end, function(vm, weak)
        local marking = vm:stats().pauses > 0
        local target = vm:get(weak, 1)
        finish_cycle(vm)
        assert.equal(marking and target ~= nil, vm:count() == 42)
      end)
    end)

    it("keeps or clears the value of an ephemeron that gets a live key", function()
      at_every_slice(function(vm)
        local ephemerons = {}
        for i = 1, 40 do
          ephemerons[i] = vm:push_ephemeron(0, i)
        end
        return ephemerons, vm:build("list", 40)
      end, function(vm, ephemerons, key)
        local kept = 0
        for _, ephemeron in ipairs(ephemerons) do
          vm:set(ephemeron, 1, key)
        end
        finish_cycle(vm)
        for i, ephemeron in ipairs(ephemerons) do
          local value = vm:get(ephemeron, 2)
          assert(vm:get(ephemeron, 1) == key and (not value or vm:value(value) == i), i)
          kept = kept + (value and 1 or 0)
        end
        assert.equal(80 + kept, vm:collect().live)
      end)
    end)

    it("keeps the floating garbage that its barrier is known for", function()
      local vm <close> = new_vm()
      local head = vm:build("list", 40)
      local tail = tail_of(vm, head)
      vm:set(tail, "left", 1)
      local erased, stored_briefly = vm:get(tail, "left"), vm:push_int(2)
      vm:pop()
      vm:step()
      vm:set(tail, "left", nil)
      vm:set(head, "left", stored_briefly)
      vm:set(head, "left", nil)
      finish_cycle(vm)
      assert.equal(barrier == "yuasa", vm:is_alive(erased))
      assert.equal(barrier ~= "steele", vm:is_alive(stored_briefly))
    end)

    it("leaves exactly the reachable objects after collect() in mid-cycle", function()
      at_every_slice(function(vm)
        return vm:build("list", 40)
      end, function(vm, head)
        vm:churn(3)
        vm:set(head, "right", nil)
        assert.equal(1, vm:collect().live)
      end)
    end)

    for name, fill in pairs {
      ["a huge record"] = function(vm, n)
        local record = vm:push_record(n)
        for slot = 1, n, 3 do
          vm:set(record, slot, slot)
        end
      end,
      ["a tall stack"] = function(vm, n)
        for i = 1, n do
          vm:push(i % 2 == 0 and i or nil)
        end
      end,
      ["many named roots"] = function(vm, n)
        for i = 1, n do
          vm:set_root("root " .. i, i)
        end
      end,
      ["many weak references"] = function(vm, n)
        for i = 1, n do
          vm:push_weak(i)
        end
      end,
    } do
      it("takes " .. name .. " in pieces", function()
        local vm <close> = new_vm()
        fill(vm, 6000)
        assert.is_true(finish_cycle(vm) >= 6000 / (2 * STEP))
        for _, record in ipairs(vm:history()) do
          assert(record.kind == "step" and record.work <= 2 * STEP, record.work)
          assert(record.marked <= 2 * STEP and record.edges <= 2 * STEP, record.index)
        end
        assert.equal(1, vm:stats().collections)
      end)
    end

    for method, case in pairs {
      push_record = { arguments = { 5000 }, rounds = 3000, peak = 50 },
      build = { arguments = { "tree", 5000 }, rounds = 300, peak = 20000 },
    } do
      it("keeps pace with garbage from " .. method, function()
        local vm <close> =
          gcsim.new { collector = "incremental", barrier = barrier, threshold = 10 }
        vm:on_collect(function(record)
          assert(record.kind == "step" and record.work <= 2000, record.work)
        end)
        for _ = 1, case.rounds do
          vm[method](vm, table.unpack(case.arguments))
          vm:pop()
        end
        assert.is_true(vm:stats().peak_objects <= case.peak, vm:stats().peak_objects)
      end)
    end

    it("bounds its slices and its heap beside a million live pairs #long", function()
      local vm <close> = gcsim.new { collector = "incremental", barrier = barrier }
      local step, most = core.options(vm).step, 0
      vm:build("tree", 1e6)
      vm:on_collect(function(record)
        most = math.max(most, record.work, record.marked, record.edges)
      end)
      vm:churn(6e6)
      assert.is_true(vm:stats().collections >= 2)
      assert.is_true(most <= 2 * step, most)
      assert.is_true(vm:stats().peak_objects < 3e6, vm:stats().peak_objects)
    end)
  end)
end

describe("refcount", function()
  local vm

  before_each(function()
    vm = gcsim.new { collector = "refcount", threshold = math.huge }
  end)

  after_each(function()
    vm:close()
  end)

  it("frees what has dropped to zero at the next allocation", function()
    local weak = vm:push_weak(nil)
    local pair = vm:push_pair(1, 2)
    vm:set(weak, 1, vm:pop())
    assert.is_true(vm:is_alive(pair))
    vm:push_int(3)
    assert.same({ 1, 5 }, inspect.ids(vm))
    assert.is_nil(vm:get(weak, 1))
    assert.same({ 3, 0 }, { vm:stats().freed, vm:stats().pauses })
  end)

  it("spares what is stored again before then", function()
    vm:push_pair(1, 2)
    vm:push_pair(vm:pop(), 3)
    vm:churn(2)
    assert.equal("1 pair 2 3 pair 4 5 int=3 int=1 int=2", inspect.graph(vm))
  end)

  it("frees a list of a million pairs without recursion, as one pause", function()
    vm:build("list", 1e6)
    vm:pop()
    vm:push_int(1)
    local record = vm:history()[1]
    assert.same({ 1, 1e6, 1 }, { vm:count(), vm:stats().freed, vm:stats().pauses })
    assert.equal("step", record.kind)
    assert.is_true(record.freed > 999000)
  end)

  it("counts the freeing of one wide record as a pause", function()
    vm:push_record(100000)
    vm:pop()
    vm:push_int(1)
    local record = vm:history()[1]
    assert.same({ "step", 1, 100001 }, { record.kind, record.freed, record.work })
  end)

  it("leaves cycles and objects with finalizers to a collection", function()
    local finalized = false
    vm:build("random", 100000)
    vm:set_finalizer(vm:push_int(1), function()
      finalized = true
    end)
    vm:pop(2)
    vm:push_int(2)
    assert.is_true(vm:count() > 50000)
    assert.is_false(finalized)
    assert.equal(2, vm:collect().live)
    assert.is_true(finalized)
  end)
end)
