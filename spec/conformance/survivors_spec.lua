local configurations = require "spec.support.configurations"
local inspect = require "spec.support.inspect"

for _, configuration in ipairs(configurations.conforming) do
  describe(configuration.name, function()
    local vm

    before_each(function()
      vm = configuration:new_vm()
    end)

    after_each(function()
      vm:close()
    end)

    it("keeps two ints on the stack, and frees them once popped", function()
      vm:push_int(1)
      vm:push_int(2)
      assert.equal(2, vm:collect().live)
      vm:pop(2)
      assert.equal(0, vm:collect().live)
    end)

    it("keeps nested pairs, and frees them once popped", function()
      vm:push_pair(1, 2)
      vm:push_pair(3, 4)
      vm:push_pair()
      local record = vm:collect()
      assert.same({ 7, 7, 136 }, { record.live, vm:count(), record.live_bytes })
      assert.equal("1 pair 2 3 pair 4 5 pair 6 7 int=1 int=2 int=3 int=4", inspect.graph(vm))
      vm:pop()
      assert.equal(7, vm:collect().freed)
      assert.same({}, inspect.ids(vm))
    end)

    it("keeps a reachable cycle, and frees an unreachable one", function()
      local first = vm:push_pair(nil, nil)
      local second = vm:push_pair(first, nil)
      vm:set(first, "left", second)
      vm:set(second, "right", second)
      vm:pop()
      assert.equal(2, vm:collect().live)
      vm:pop()
      assert.equal(2, vm:collect().freed)
      assert.is_false(vm:is_alive(first) or vm:is_alive(second))
    end)

    it("collects an empty heap, and a stack of nils", function()
      assert.equal(0, vm:collect().before)
      vm:push(nil)
      assert.equal(0, vm:collect().live)
    end)

    it("keeps what a named root holds", function()
      vm:set_root("a", vm:push_pair(1, nil))
      vm:set_root("b", vm:pop())
      vm:set_root("a", nil)
      assert.equal(2, vm:collect().live)
      vm:set_root("b", 3)
      vm:collect()
      assert.same({ 3 }, inspect.ids(vm))
    end)

    it("keeps every slot of records of every width", function()
      for _, size in ipairs { 0, 1, 2, 3, 15, 16, 17, 255, 1000, 1025, 20000 } do
        vm:push_record(size)
        vm:pop()
        local record = vm:push_record(size)
        for slot = size, 1, -(1 + size // 300) do
          vm:push_pair(record, slot)
          vm:set(record, slot, vm:pop())
        end
      end
      local before = inspect.graph(vm)
      vm:collect()
      assert.equal(0, vm:collect().freed)
      assert.is_true(before == inspect.graph(vm))
      vm:pop(vm:height())
      assert.equal(0, vm:collect().live)
    end)

    it("never lets a handle mean the next object in its cell", function()
      local old = vm:push_int(1)
      vm:pop()
      vm:collect()
      local new = vm:push_int(1)
      assert.not_equal(old, new)
      assert.same({ false, 1, 2 }, { vm:is_alive(old), vm:id(old), vm:id(new) })
      inspect.refuses("freed", vm, "push", old)
    end)

    it("is out of memory at max_heap, until something is popped", function()
      local small <close> = configuration:new_vm { max_heap = 5 }
      for i = 1, 5 do
        small:push_int(i)
      end
      inspect.refuses("out of memory", small, "push_int", 6)
      inspect.refuses("out of memory", small, "push_pair")
      inspect.refuses("out of memory", small, "churn", 1)
      small:pop()
      inspect.refuses("out of memory", small, "push_pair", 1, nil)
      inspect.refuses("out of memory", small, "build", "tree", 2)
      assert.equal(6, small:value(small:push_int(6)))
      assert.equal(5, small:stats().peak_objects)
    end)

    it("frees cycles to stay within max_heap", function()
      local small <close> = configuration:new_vm { max_heap = 20, policy = "manual" }
      for _ = 1, 200 do
        local pair = small:push_pair(nil, nil)
        small:set(pair, "left", small:pop())
      end
      assert.equal(20, small:stats().peak_objects)
    end)

    it("keeps the operands of a call through the collections that it starts", function()
      local stressed <close> = configuration:new_vm { stress = true }
      stressed:push_pair(1, 2)
      local pair = stressed:push_pair(stressed:pop(), 3)
      stressed:set(stressed:pop(), "right", 4)
      stressed:push(pair)
      stressed:push_int(5)
      stressed:push_pair()
      assert.equal("1 pair 2 3 pair 4 5 int=5 pair 6 7 int=4 int=1 int=2", inspect.graph(stressed))
    end)

    it("gives the same figures in every run", function()
      local function figures()
        local other <close> = configuration:new_vm { threshold = 50, nursery = 20, step = 30 }
        for i = 1, 60 do
          other:build("random", 20, i)
          other:set_root("root " .. i % 17, other:pop())
          other:churn(30)
        end
        local history = other:history()
        for _, record in ipairs(history) do
          record.start_ns, record.mark_ns, record.sweep_ns, record.pause_ns = nil, nil, nil, nil
        end
        return history
      end
      local first = figures()
      assert.is_true(#first > 0)
      assert.same(first, figures())
    end)
  end)
end
