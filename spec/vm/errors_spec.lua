local core = require "gcsim.core"
local gcsim = require "gcsim"
local process = require "spec.support.process"

local function details(f, ...)
  local ok, message = pcall(f, ...)
  assert.is_false(ok)
  assert.is_string(message)
  local found = core.error_details(message)
  return found and { found.kind, found.id }
end

describe("an error", function()
  it("carries the freed object's id", function()
    local vm <close> = gcsim.new()
    vm:churn(4)
    vm:push_int(1)
    local freed = vm:pop()
    vm:collect()
    assert.same({ "freed", 5 }, details(vm.value, vm, freed))
    assert.same(
      { "freed", 5 },
      details(coroutine.wrap(function()
        vm:value(freed)
      end))
    )
  end)

  it("tells a full heap from deep recursion", function()
    local vm <close> = gcsim.new { max_heap = 20, strategy = "recursive", max_depth = 5 }
    assert.same({ "out-of-memory" }, details(vm.build, vm, "list", 21))
    vm:build("list", 10)
    assert.same({ "depth" }, details(vm.collect, vm))
  end)

  it("names the object that a marker lost, kept or left changed", function()
    local vm <close> = gcsim.new()
    local kept = vm:push_pair(nil, nil)
    vm:push_int(2)
    local garbage = vm:pop()
    local function fault(marker)
      vm:set_strategy(marker)
      return details(vm.collect, vm)
    end
    assert.same({ "lost", 1 }, fault(function() end))
    assert.same(
      { "garbage", 2 },
      fault(function(heap)
        heap:mark(kept)
        heap:mark(garbage)
      end)
    )
    assert.same(
      { "unrestored", 1 },
      fault(function(heap)
        heap:set(kept, 1, kept)
      end)
    )
  end)

  it("has no details if it is not the core's, whatever it says", function()
    local vm <close> = gcsim.new { max_heap = 1 }
    details(vm.build, vm, "list", 2)
    assert.is_nil(details(error, "out of memory"))
    assert.is_nil(core.error_details {})
  end)

  it("ends a run that thrashes, where that was asked for", function()
    local vm <close> = gcsim.new { max_heap = 1001, policy = "manual" }
    core.fail_when_thrashing(vm, 100)
    vm:build("tree", 1000)
    assert.same({ "thrashing" }, details(vm.churn, vm, 1000))
    -- In bytes, and one more for each object: the first n with 25000 n > 100 (25000 + 17 n).
    assert.equal(108, vm:stats().collections)
  end)
end)

describe("Ctrl-C", function()
  it("ends a churn that collects before every allocation, and leaves the VM usable", function()
    local result = process.lua [[
      local vm = require("gcsim").new { policy = "fixed" }
      vm:build("tree", 1e5)
      local interrupter = io.popen("sleep 0.1; kill -INT $PPID")
      print(pcall(vm.churn, vm, 1e6))
      interrupter:close()
      print(vm:stats().allocated < 2e5, vm:collect().live)
    ]]
    assert.matches("^false\t[^\n]*interrupted!\ntrue\t100000\n$", result.stdout)
  end)
end)
