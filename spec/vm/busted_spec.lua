local gcsim = require "gcsim"
require "gcsim.busted"

describe("gcsim.busted", function()
  local vm, kept, garbage, freed

  local function failure(assertion, ...)
    local ok, message = pcall(function(...)
      assert[assertion](...)
    end, ...)
    assert.is_false(ok)
    assert.matches("^spec/vm/busted_spec.lua:%d+: ", tostring(message))
    return tostring(message)
  end

  before_each(function()
    vm = gcsim.new()
    freed = vm:push_int(1)
    vm:pop()
    vm:collect()
    vm:set_root("100% cache", vm:push_pair(2, nil))
    kept = vm:get(vm:pop(), "left")
    garbage = vm:push_int(4)
    vm:pop()
  end)

  after_each(function()
    vm:close()
  end)

  it("tells the three states apart, and collects nothing", function()
    for obj, state in pairs {
      [kept] = { alive = true, reachable = true, collected = false },
      [garbage] = { alive = true, reachable = false, collected = false },
      [freed] = { alive = false, reachable = false, collected = true },
    } do
      for name, holds in pairs(state) do
        assert[(holds and "is_" or "is_not_") .. name](vm, obj)
        failure((holds and "is_not_" or "is_") .. name, vm, obj)
      end
    end
    assert.equal(1, vm:stats().collections)
  end)

  it("shows the chain that keeps an object", function()
    for _, assertion in ipairs { "is_collected", "is_not_alive", "is_not_reachable" } do
      local message = failure(assertion, vm, kept)
      assert.matches("object 2", message)
      assert.matches(tostring(vm:why(kept)), message, 1, true)
    end
  end)

  it("says when garbage waits for a collection, and when an object is freed", function()
    assert.matches("4 to be collected, but it is garbage", failure("is_collected", vm, garbage))
    assert.matches("1 to be alive, but it has been freed", failure("is_alive", vm, freed))
  end)

  it("names an object by its label", function()
    vm:set_label(kept, "the 100% answer")
    local message = failure("is_collected", vm, kept)
    assert.matches("Expected int 2 (the 100% answer) to be collected", message, 1, true)
  end)

  it("puts a message of the user's first", function()
    assert.matches("evicted\nExpected", failure("is_collected", vm, kept, "evicted"))
  end)

  it("fails either way round when an argument is missing", function()
    assert.matches("a VM and a handle", failure("is_alive", kept))
    assert.matches("a VM and a handle", failure("is_not_alive", vm, nil))
  end)
end)
