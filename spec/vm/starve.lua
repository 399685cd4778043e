-- lua5.4 starve.lua COLLECTOR STRATEGY PAIRS [verify | ALLOCATOR [OLD_SPACE]]
--
-- Runs one program again and again, and makes another of the core's allocations fail each time. The
-- call must raise "out of memory" or cope, and once it is repeated, the program must end as usual.
-- Prints how many calls raised.
local core = require "spec.support.starved"
local inspect = require "spec.support.inspect"

local starve = core.starve
local collector, strategy, size = arg[1], arg[2], math.tointeger(arg[3])
local raised = 0

local function program()
  local vm

  local function attempt(f, ...)
    local height, top = vm and vm:height(), vm and vm:height() > 0 and vm:peek()
    local ok, result = pcall(f, ...)
    if ok then
      return result
    end
    starve(0, 0)
    raised = raised + 1
    assert(result:find("out of memory"), result)
    assert(not vm or (vm:height() == height and (height == 0 or vm:peek() == top)))
    return f(...)
  end

  local function call(method, ...)
    return attempt(vm[method], vm, ...)
  end

  local options = { collector = collector, strategy = strategy, verify = arg[4] == "verify" }
  if arg[4] and not options.verify then
    options.heap_size, options.allocator = 1 << 20, arg[4]
  end
  if arg[5] then -- blocks and a nursery so small that objects are evacuated and promoted
    options.heap_size, options.old_space = 1 << 17, arg[5]
    options.block_size, options.line_size, options.nursery_size = 256, 256, 2048
  end
  options.threshold, options.nursery, options.step, options.threads = 100, 50, 100, 3
  vm = attempt(core.new, options)

  local finalized = 0
  local function finalizer()
    finalized = finalized + 1
  end

  local wide = call("push_record", 50)
  call("collect")
  for slot = 1, 50, 5 do
    local key = call("build", "shuffled", 9, slot)
    call("push_record", 20 * slot)
    call("push_ephemeron", key, call("push_pair", key, slot))
    call("push_weak", key)
    for offset = 4, 0, -1 do
      call("set", wide, slot + offset, call("pop"))
    end
    call("set_finalizer", call("push_pair", 1, wide), finalizer)
    call("set_root", "root " .. slot, slot)
    call("pop")
    call("step")
  end
  call("push_record", 0, 20000)
  call("pop")
  call("churn", 500)
  assert(#call("why", call("get", call("get", wide, 3), 2)) == 3)
  assert(call("is_reachable", wide))
  call("objects")
  call("history")
  call("mmu", 1000)
  call("build", "random", size)
  call("set_root", "large", call("pop"))
  call("collect", "minor")
  call("collect")
  call("collect")

  local requests = starve(0, 0)
  local outcome = ("%d %d %s"):format(finalized, vm:collect().live, inspect.graph(vm))
  outcome = outcome .. " " .. tostring(vm:stats().occupied_bytes)
  vm:close()
  return outcome, requests
end

starve(0, 0)
local wanted, requests = program()
for first = 1, requests do
  for _, last in ipairs { first, math.maxinteger } do
    starve(first, last)
    local ok, outcome = xpcall(program, debug.traceback)
    if outcome ~= wanted then
      error(
        ("refusing requests %d to %d: %s"):format(first, last, ok and "another heap" or outcome)
      )
    end
  end
end
print(raised)
