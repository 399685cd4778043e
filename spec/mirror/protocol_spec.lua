-- What gcsim asks of a collector written in Lua, and when.
local core = require "gcsim.core"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local support = require "spec.mirror.support"

local failure = support.failure

-- A VM whose collector has the named functions, and the list of their calls.
local function open_recorded(functions, words)
  local calls = {}
  local vm, mem = support.open(function(mem, size)
    local bump, gc = support.bump_with()(mem, size).alloc, {}
    for name in functions:gmatch("%a+") do
      gc[name] = function(...)
        table.insert(calls, table.concat({ name, ... }, " "))
        return name == "alloc" and bump(...)
      end
    end
    return gc
  end, words or 64)
  return vm, calls, mem
end

describe("a collector in Lua", function()
  it("needs a heap_size within the limit, and takes no strategy", function()
    local bump = support.bump_with()
    assert.matches("needs a heap_size, such as", (failure(gcsim.new, { collector = bump })))
    for _, options in ipairs { { heap_size = (1 << 32) + 1 }, { heap_size = 1 << 62 } } do
      options.collector = bump
      assert.matches("needs a heap_size of at most 4294967296", (failure(gcsim.new, options)))
    end
    local options = { collector = bump, heap_size = 64, strategy = "stack" }
    assert.matches("cannot use the strategy 'stack'", (failure(gcsim.new, options)))
    options.strategy = nil
    local vm <close> = gcsim.new(options)
    assert.matches("cannot use the strategy 'lua'", (failure(vm.set_strategy, vm, print)))
    assert.same(
      { "lua", "lua", bump },
      { vm:collector(), vm:strategy(), core.options(vm).collector }
    )
    gcsim.new(core.options(vm)):close()
  end)

  it("gets heap_size // 8 words of zeros", function()
    for _, bytes in ipairs { 7, 8, 71, 1 << 26 } do
      local vm <close> = gcsim.new {
        heap_size = bytes,
        collector = function(mem, size)
          assert.equal(bytes // 8, size)
          assert.is_true(size == 0 or mem[1] == 0 and mem[size] == 0)
          mem:free(1, size)
          return support.bump_with()(mem, size)
        end,
      }
      assert.equal(bytes >= 16, (pcall(vm.push_int, vm, 1)))
    end
  end)

  it("is asked for a header, the slots and the data, and keeps the header", function()
    local vm <close>, calls, mem = open_recorded "alloc"
    for address = 1, 64 do
      mem[address] = 9
    end
    vm:push_int(-5)
    vm:push_record(0, 0)
    vm:push_record(3, 8)
    local last = vm:push_record(1, 25)
    assert.same({ "alloc 2", "alloc 1", "alloc 4", "alloc 4" }, calls)
    assert.same({ 9, -5, 9, 9, 0, 0, 0, 9, 0, 0, 0, 9 }, (core.words(vm, 1, 12)))
    assert.same({ 56, 4, 1 }, { vm:address(last), mem:size(8), mem:slots(8) })
  end)

  for functions, expected in pairs {
    ["alloc"] = "alloc 9",
    ["alloc minor"] = "alloc 9, minor, alloc 9",
    ["alloc collect"] = "alloc 9, collect, alloc 9",
    ["alloc minor collect"] = "alloc 9, minor, alloc 9, collect, alloc 9",
  } do
    it("with " .. functions .. " runs out of memory, and goes on", function()
      local vm <close>, calls = open_recorded(functions, 8)
      local message, details = failure(vm.push_record, vm, 8)
      assert.equal(expected, table.concat(calls, ", "))
      assert.matches("out of memory: alloc(9) returned nil, with 0 of 8 words", message, 1, true)
      assert.same({ "out-of-memory", 9 }, { details.kind, core.mirror(vm).wanted })
      assert.equal(1, vm:id(vm:push_int(1)))
    end)
  end

  it("collects in place of a minor pause, and otherwise pauses for nothing", function()
    local vm <close>, calls = open_recorded "alloc collect"
    assert.same({ "full", "full" }, { vm:collect("minor").kind, vm:step().kind })
    assert.same({ "collect", "collect" }, calls)
    local other <close>, other_calls = open_recorded "alloc minor"
    assert.same({ "full", "minor" }, { other:collect().kind, other:step().kind })
    assert.same({ "minor" }, other_calls)
  end)

  it("heeds threshold, max_heap and verify", function()
    local options = { threshold = 4, policy = "fixed", max_heap = 6, verify = true }
    local vm <close> = support.open("lazy", 64, options)
    vm:churn(5)
    assert.equal("threshold", vm:history()[1].cause)
    assert.matches("max_heap is 6", (failure(vm.build, vm, "list", 7)))
  end)

  it("occupies whole words, for as long as it leaves them unfreed", function()
    local vm <close> = support.open("cheney", 64)
    vm:push_record(1, 25)
    vm:churn(1)
    assert.equal(48, vm:stats().occupied_bytes)
    local record = vm:collect()
    assert.same({ 32, 1, 25 }, { record.occupied_bytes, record.moved, record.moved_bytes })
  end)

  it("can be stopped for thrashing", function()
    local vm <close> = support.open("sliding", 3002)
    core.fail_when_thrashing(vm, 2)
    vm:build("list", 1000)
    assert.equal("thrashing", select(2, failure(vm.churn, vm, 100)).kind)
  end)

  it("has no weak references or finalizers", function()
    local vm <close> = support.open("cheney", 64)
    local object = vm:push_int(1)
    assert.matches("no weak references", (failure(vm.push_weak, vm, object)))
    assert.matches("no weak references", (failure(vm.push_ephemeron, vm, object, object)))
    assert.matches("no finalizers", (failure(vm.set_finalizer, vm, object, print)))
    assert.equal(1, vm:collect().live)
  end)

  it("captures weak values as nil slots, and keeps the values of weak keys", function()
    local vm <close> = support.open("cheney", 400)
    local weak, key = {}, {}
    local root =
      { setmetatable({ weak }, { __mode = "v" }), setmetatable({ [key] = {} }, { __mode = "k" }) }
    vm:capture(root)
    assert.equal(2, vm:collect().freed)
    for object in vm:objects() do
      assert.equal("record", vm:kind(object))
    end
  end)

  it("leaves only garbage when a batch does not fit", function()
    local vm <close> = support.open("sliding", 30)
    assert.matches("out of memory", (failure(vm.build, vm, "tree", 11)))
    local stats = vm:stats()
    assert.same(
      { 10, 240, 0, 0 },
      { stats.allocated, stats.allocated_bytes, stats.freed, stats.height }
    )
    vm:build("tree", 10)
    assert.same({ 10, 10 }, { vm:count(), vm:stats().freed })
  end)

  it("is timed without the checks", function()
    local vm <close> = support.open(support.bump_with(), 60000)
    vm:build("list", 20000)
    vm:reset_stats()
    local before = core.now_ns()
    for _ = 1, 5 do
      vm:collect()
    end
    local stats, last = vm:stats(), vm:history()[5]
    assert.is_true(stats.elapsed_ns < core.now_ns() - before)
    assert.is_true(last.start_ns + last.pause_ns <= core.started_ns(vm) + stats.elapsed_ns)
  end)
end)

describe("write", function()
  it("sees a new object's root, its values, and the pops, before the next pause", function()
    local vm <close>, calls = open_recorded "alloc write collect"
    vm:push_int(1)
    vm:push(nil)
    vm:set(vm:push_pair(), "right", nil)
    vm:collect()
    assert.same({
      "alloc 2",
      "write 0 -1 1",
      "alloc 3",
      "write 0 -2 3",
      "write 3 4 1",
      "write 3 5 0",
      "write 0 -1 0",
      "collect",
    }, calls)
  end)

  it("lets a count of 0 free at once, and that shows outside pauses", function()
    local vm <close> = support.open("counting", 64)
    local pair = vm:push_pair(1, 2)
    local left = vm:get(pair, "left")
    vm:collect()
    vm:set(pair, "left", nil)
    vm:pop()
    vm:push(left)
    vm:push_record(0)
    assert.same({ false, true }, { vm:is_alive(pair), vm:is_alive(left) })
    assert.same({ 2, 2, 3 }, { vm:count(), vm:stats().freed, vm:stats().peak_objects })
  end)

  it("needs no more roots for more stores between two allocations #long", function()
    local vm <close> = support.open("counting", 64)
    local holder, a, b = vm:push_record(1), vm:push_int(1), vm:push_int(2)
    vm:pop(2)
    for _ = 1, 150000 do
      vm:set(holder, 1, a)
      vm:push(b)
      vm:set(holder, 1, vm:pop())
    end
    assert.is_true(core.mirror(vm).calls > 500000 and core.mirror(vm).roots < 20000)
    vm:collect()
    assert.same({ false, true }, { vm:is_alive(a), vm:is_alive(b) })
  end)
end)

describe("garbage that was not freed", function()
  it("is alive, but cannot be used after a pause", function()
    local vm <close> = support.open(support.bump_with(), 64)
    local holder, garbage = vm:push_record(1), vm:push_pair(nil, nil)
    vm:pop()
    vm:collect()
    assert.same({ true, 2, "pair" }, { vm:is_alive(garbage), vm:count(), vm:kind(garbage) })
    for _, call in ipairs {
      { vm.push, vm, garbage },
      { vm.get, vm, garbage, 1 },
      { vm.set, vm, garbage, 1, holder },
      { vm.set, vm, holder, 1, garbage },
      { vm.set_root, vm, "x", garbage },
    } do
      local message, details = failure(table.unpack(call))
      assert.matches("object 2 was garbage at a pause", message)
      assert.same({ "freed", 2 }, { details.kind, details.id })
    end
  end)

  it("cannot be used by a trace", function()
    local vm <close> = support.open(support.bump_with(), 64, { stress = true })
    local trace = files.temp("late.trace", "a T1 O1 S8 N0\na T1 O2 S8 N0\n+ T1 O1\n")
    assert.matches("line 3: object O1", (failure(vm.replay, vm, trace)))
  end)

  it("is found by core.leak, which tells cycles apart", function()
    local vm <close> = support.open(support.bump_with(), 64)
    local cycle = vm:push_pair(nil, nil)
    vm:set(cycle, "left", cycle)
    assert.is_nil(core.leak(vm))
    vm:pop()
    assert.same({ cycle, true }, { core.leak(vm) })
    local loose = vm:push_pair(1, 2)
    vm:pop()
    assert.same({ loose, false }, { core.leak(vm) })
  end)
end)
