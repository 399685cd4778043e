local configurations = require "spec.support.configurations"

for _, configuration in ipairs(configurations.conforming) do
  describe(configuration.name, function()
    local vm

    local function slots(obj)
      return { vm:get(obj, 1), vm:slots(obj) == 2 and vm:get(obj, 2) or nil }
    end

    before_each(function()
      vm = configuration:new_vm { verify = true }
    end)

    after_each(function()
      vm:close()
    end)

    it("clears a weak slot when, and only when, its target is freed", function()
      local weak = vm:push_weak(nil)
      local target = vm:push_int(1)
      vm:set(weak, 1, target)
      vm:collect()
      assert.same({ target }, slots(weak))
      vm:pop()
      assert.is_false(vm:is_reachable(target))
      assert.equal(1, vm:collect().freed)
      assert.same({}, slots(weak))
    end)

    it("keeps an ephemeron's value while its key is reachable", function()
      local ephemeron = vm:push_ephemeron(1, 2)
      local key, value = vm:push(vm:get(ephemeron, 1)), vm:get(ephemeron, 2)
      assert.equal(3, vm:collect().live)
      assert.same({ key, value }, slots(ephemeron))
      assert.is_true(vm:is_reachable(value))
      vm:pop()
      assert.equal(2, vm:collect().freed)
      assert.same({}, slots(ephemeron))
    end)

    it("does not let a value keep its own key", function()
      local key = vm:push_int(1)
      local value = vm:push_pair(vm:pop(), nil)
      local ephemeron = vm:push_ephemeron(key, vm:pop())
      assert.is_false(vm:is_reachable(value))
      assert.equal(2, vm:collect().freed)
      assert.same({}, slots(ephemeron))
    end)

    it("keeps no value for an ephemeron that is garbage itself, or has no key", function()
      vm:push_ephemeron(vm:push_int(1), 2)
      vm:pop()
      local keyless = vm:push_ephemeron(nil, 3)
      assert.equal(2, vm:collect().live)
      assert.same({}, slots(keyless))
    end)

    it("clears both slots even if the value lives on", function()
      local value = vm:push_int(1)
      local ephemeron = vm:push_ephemeron(2, value)
      assert.equal(1, vm:collect().freed)
      assert.same({}, slots(ephemeron))
    end)
  end)
end

-- Ephemeron i holds key i + 1. They are made and found in the order that `place` gives.
local function chain(vm, length, place)
  local ephemerons, keys = vm:push_record(length), vm:push_record(length + 1)
  for i = 1, length + 1 do
    vm:set(keys, i, i)
  end
  for slot = 1, length do
    local i = place(slot)
    vm:push_ephemeron(vm:get(keys, i), vm:get(keys, i + 1))
    vm:set(ephemerons, slot, vm:pop())
  end
  vm:set_root("first key", vm:get(vm:pop(), 1))
end

for _, configuration in ipairs(configurations.conforming) do
  describe(configuration.name .. " follows a chain of ephemerons in linear work", function()
    local LENGTH = 1000
    local orders = {
      forwards = function(slot)
        return slot
      end,
      backwards = function(slot)
        return LENGTH + 1 - slot
      end,
      scattered = function(slot)
        return slot * 7919 % LENGTH + 1
      end,
    }
    for name, place in pairs(orders) do
      it(name, function()
        local vm <close> = configuration:new_vm { policy = "manual" }
        chain(vm, LENGTH, place)
        local record = vm:collect()
        assert.equal(2 * LENGTH + 2, record.live)
        assert.is_true(record.work < 20 * LENGTH, record.work)
        vm:set_root("first key", nil)
        assert.equal(LENGTH + 1, vm:collect().live)
      end)
    end
  end)
end
