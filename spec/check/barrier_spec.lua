local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"

local function finish_cycle(vm)
  repeat
    local _, finished = vm:step()
  until finished
end

-- Each hides an int from its collector, and returns it with the pause that would lose it.
local hide = {
  incremental = function(vm)
    local grey = vm:push_pair(7, nil)
    local int = vm:get(grey, "left")
    vm:step()
    local black = vm:push_pair(nil, nil)
    vm:set(black, "left", int)
    vm:set(grey, "left", nil)
    return int, finish_cycle
  end,
  generational = function(vm)
    local old = vm:push_pair(nil, nil)
    vm:collect()
    vm:set(old, "left", 7)
    return vm:get(old, "left"), vm.step
  end,
}

for collector, hide_int in pairs(hide) do
  describe(collector .. " with no barrier", function()
    local function new_vm(options)
      options.collector, options.step, options.policy = collector, 1, "manual"
      return gcsim.new(options)
    end

    it("reports the object that it would lose, even with verify off, and keeps it", function()
      local vm = new_vm { barrier = "none", verify = false }
      local int, pause = hide_int(vm)
      local before = inspect.graph(vm)
      local ok, message = pcall(pause, vm)
      assert.is_false(ok)
      assert.matches(("int %d unmarked, but it is reachable: stack"):format(vm:id(int)), message)
      assert.equal(before, inspect.graph(vm))
      vm:collect()
      assert.equal(7, vm:value(int))
    end)

    it("loses nothing once it has one", function()
      local vm = new_vm {}
      local int, pause = hide_int(vm)
      pause(vm)
      assert.equal(7, vm:value(int))
    end)

    it("never leaves a slot dangling, however many reports a script ignores #long", function()
      math.randomseed(6)
      local vm, reports = new_vm { barrier = "none" }, 0
      for _ = 1, 4 do
        vm:push_pair(nil, nil)
      end
      for _ = 1, 3000 do
        local objects = {}
        for obj in vm:objects() do -- garbage too
          objects[#objects + 1] = obj
          for slot = 1, vm:slots(obj) do
            assert(not vm:get(obj, slot) or vm:is_alive(vm:get(obj, slot)))
          end
        end
        local holder, value = objects[math.random(#objects)], objects[math.random(#objects)]
        if math.random(3) == 1 then
          vm:push_pair(nil, nil)
          value = vm:pop()
        end
        vm:set(holder, math.random(2), math.random(4) > 1 and value or nil)
        local before = inspect.graph(vm)
        local ok, message = pcall(vm.step, vm)
        if not ok then
          assert.matches("no write barrier.*reachable", message)
          reports = reports + 1
          vm:collect()
        end
        assert.equal(before, inspect.graph(vm))
      end
      assert.is_true(reports > 0)
    end)
  end)
end
