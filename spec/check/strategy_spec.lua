local core = require "gcsim.core"
local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"
local process = require "spec.support.process"

local recursive = dofile "spec/check/right/recursive.lua"

local function ids(vm, iterator)
  local list = {}
  for obj in iterator do
    list[#list + 1] = vm:id(obj)
  end
  table.sort(list)
  return list
end

-- Collects once, with `look(heap)` called before a right marker.
local function collect_with(vm, look)
  vm:set_strategy(function(heap)
    look(heap)
    recursive(heap)
  end)
  return vm:collect()
end

describe("the heap of a Lua strategy", function()
  local vm
  before_each(function()
    vm = gcsim.new()
  end)

  it("does not change what is reachable by reversing a pointer", function()
    local leaf, garbage = vm:push_int(1), vm:push_int(2)
    vm:pop(2)
    local pair, answers = vm:push_pair(leaf, nil), nil
    collect_with(vm, function(heap)
      heap:set(pair, 1, garbage)
      answers = { vm:is_reachable(leaf), vm:is_reachable(garbage), tostring(vm:why(leaf)) }
      answers[4] = vm:retained(leaf)
      heap:set(pair, 1, leaf)
    end)
    assert.same({ true, false, "stack[1] -> pair 3 .left -> int 1", 1 }, answers)
  end)

  it("says whether a mark is the first", function()
    local int, answers = vm:push_int(1), nil
    collect_with(vm, function(heap)
      answers = { heap:is_marked(int), heap:mark(int), heap:is_marked(int), heap:mark(int) }
    end)
    assert.same({ false, true, true, false }, answers)
  end)

  it("lists roots and children without nils, and objects with the garbage", function()
    local record = vm:push_record(4)
    vm:set(record, 2, 20)
    vm:set(record, 4, 40)
    vm:push(nil)
    vm:set_root("name", 5)
    vm:churn(1)
    collect_with(vm, function(heap)
      assert.same({ 1, 4 }, ids(vm, heap:roots()))
      assert.same({ 2, 3 }, ids(vm, heap:children(record)))
      assert.same({ 1, 2, 3, 4, 5 }, ids(vm, heap:objects()))
      assert.same({ "record", 4 }, { heap:kind(record), heap:slots(record) })
      assert.is_nil(heap:get(record, 1))
      assert.equal(vm:get(record, 2), heap:get(record, 2))
    end)
  end)

  it("gives ids and labels", function()
    local pair = vm:push_pair(1, nil)
    vm:set_label(pair, "head")
    collect_with(vm, function(heap)
      assert.same({ 2, "head" }, { heap:id(pair), heap:label(pair) })
      assert.is_nil(heap:label(heap:get(pair, 1)))
    end)
  end)

  it("has a spare bit for each object, which no later marking sees", function()
    local first, second = vm:push_pair(nil, nil), vm:push_int(1)
    for _ = 1, 2 do
      collect_with(vm, function(heap)
        assert.same({ false, false }, { heap:flag(first), heap:flag(second) })
        heap:set_flag(first, true)
        heap:set_flag(second, true)
        heap:set_flag(second, false)
        assert.same({ true, false }, { heap:flag(first), heap:flag(second) })
        inspect.raises("true or false", heap.set_flag, heap, first, 1)
      end)
    end
  end)

  it("has the operands of the call that is allocating among its roots", function()
    local seen
    local function strategy(heap)
      seen = ids(vm, heap:roots())
      recursive(heap)
    end
    vm = gcsim.new { stress = true, strategy = strategy }
    vm:push_int(1)
    vm:push_pair(vm:pop(), 2)
    assert.same({ 1, 2 }, seen)
  end)

  it("hides weak slots, and leaves ephemerons to the core", function()
    local key = vm:push_int(1)
    local weak, kept, lost = vm:push_weak(2), vm:push_ephemeron(key, 3), vm:push_ephemeron(4, 5)
    collect_with(vm, function(heap)
      for _, obj in ipairs { weak, kept, lost } do
        assert.equal(0, heap:slots(obj))
        assert.same({}, ids(vm, heap:children(obj)))
      end
    end)
    assert.equal(3, vm:value(vm:get(kept, 2)))
    assert.same({}, { vm:get(weak, 1), vm:get(lost, 1), vm:get(lost, 2) })
    assert.equal(5, vm:count())
  end)

  it("is valid only during its call, and so are its iterators", function()
    local pair, old, iterators = vm:push_pair(1, 2), nil, nil
    collect_with(vm, function(heap)
      old, iterators = heap, { heap:roots(), heap:children(pair), heap:objects() }
    end)
    local function refuses_all()
      inspect.raises("only during", old.mark, old, pair)
      inspect.raises("only during", old.flag, old, pair)
      inspect.raises("only during", old.set, old, pair, 1, nil)
      for _, iterator in ipairs(iterators) do
        inspect.raises("only during", iterator)
      end
    end
    refuses_all()
    collect_with(vm, refuses_all)
    vm:close()
    refuses_all()
  end)

  it("refuses wrong arguments", function()
    vm:push_int(0)
    local freed = vm:pop()
    vm:collect()
    local pair, foreign = vm:push_pair(1, nil), gcsim.new():push_int(1)
    collect_with(vm, function(heap)
      inspect.raises("nil", heap.mark, heap, nil)
      inspect.raises("':'", heap.mark, pair)
      inspect.raises("freed", heap.children, heap, freed)
      inspect.raises("another VM", heap.set, heap, pair, 1, foreign)
      inspect.raises("slot", heap.get, heap, pair, 3)
      inspect.raises("handle", heap.set, heap, pair, 1, 5)
      inspect.raises("handle", heap.set, heap, pair, 1)
    end)
  end)

  it("counts marked and edges as a strategy in C does", function()
    vm:build("random", 500)
    vm:set(vm:push_record(7), 3, 1)
    vm:push_ephemeron(vm:peek(), 2)
    vm:set_strategy("stack")
    local in_c = vm:collect()
    vm:set_strategy(recursive)
    local in_lua = vm:collect()
    assert.same({ in_c.marked, in_c.edges }, { in_lua.marked, in_lua.edges })
    assert.equal("lua", in_lua.strategy)
  end)
end)

for _, collector in ipairs(core.catalog().collectors) do
  describe("a Lua strategy under " .. collector.name, function()
    if not collector.scripted then
      return it("is refused", function()
        inspect.raises(
          "cannot use",
          gcsim.new,
          { collector = collector.name, strategy = recursive }
        )
      end)
    end

    local vm, pair
    before_each(function()
      vm = gcsim.new { collector = collector.name }
      pair = vm:push_pair(1, nil)
      vm:collect()
      vm:set(pair, "right", 2)
      vm:churn(1)
    end)

    local function scramble(heap)
      heap:mark(pair)
      heap:set(pair, 1, pair)
    end

    -- stylua: ignore
    for fault, case in pairs {
      ["loses an object"] = { "int 3 unmarked, but it is reachable: stack[1] -> pair 2 .right",
        function(heap) heap:mark(pair) heap:mark(heap:get(pair, 1)) end },
      ["marks garbage"] = { "garbage: no root leads to int 4",
        function(heap) for obj in heap:objects() do heap:mark(obj) end end },
      ["leaves a slot changed"] = { "slot 1 of pair 2, and it was not restored",
        function(heap) recursive(heap) scramble(heap) end },
      ["raises"] = { "my own", function(heap) scramble(heap) error("my own") end },
      ["yields"] = { "yield", function(heap) scramble(heap) coroutine.yield() end },
      ["allocates"] = { "change", function(heap) scramble(heap) vm:push_int(1) end },
      ["collects"] = { "change", function(heap) scramble(heap) vm:collect() end },
      ["closes the VM"] = { "change", function(heap) scramble(heap) vm:close() end },
    } do
      it("leaves the heap as it was if it " .. fault, function()
        local before = inspect.graph(vm)
        vm:set_strategy(case[2])
        local ok, message = coroutine.wrap(pcall)(vm.collect, vm)
        assert.is_false(ok)
        assert.matches(case[1], message, 1, true)
        assert.equal(before, inspect.graph(vm))
        assert.same({ 1, 2, 3, 4 }, inspect.ids(vm))
        vm:set_strategy("stack")
        vm:collect("minor")
        vm:collect()
        assert.equal(before, inspect.graph(vm))
        assert.same({ 1, 2, 3 }, inspect.ids(vm))
      end)
    end
  end)
end

describe("a strategy's file", function()
  it("stands beside a built-in strategy in a comparison", function()
    local strategies = "stack,spec/check/right/reversal.lua"
    local result = process.run("gcsim compare shapes --param n=100 --strategy " .. strategies)
    assert.equal(0, result.status, result.stderr)
    assert.matches("reversal.lua", result.stdout, 1, true)
  end)
end)
