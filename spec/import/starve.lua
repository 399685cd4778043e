-- lua5.4 starve.lua SNAPSHOT TRACE
--
-- Makes each allocation of each import fail in turn. The call must raise "out of memory" or cope.
-- Prints how many calls raised.
local core = require "spec.support.starved"

local value =
  { { "text" }, setmetatable({ [arg] = {} }, { __mode = "k" }), coroutine.create(print) }
local raised = 0

local imports = {
  load = function(vm)
    vm:load(arg[1], { cut = "p1" })
  end,
  capture = function(vm)
    vm:capture(value)
  end,
  replay = function(vm)
    vm:replay(arg[2])
  end,
}

local function outcome(vm)
  vm:collect()
  local found, largest = vm:find(21), core.survey(vm, 1).retainers[1]
  vm:save(arg[1] .. ".saved")
  assert(#core.holders(vm, largest.object) > 0 and core.census(vm, 1)[1])
  return ("%s %d %d"):format(found and vm:label(found), largest.bytes, vm:collect().live_bytes)
end

local function attempt(name, request, wanted)
  local vm <close> = core.new { verify = true, threshold = 10 }
  core.starve(request, request)
  local imported, result = pcall(imports[name], vm)
  local ok = imported
  if imported then
    ok, result = pcall(outcome, vm)
  end
  local requests = core.starve(0, 0)
  if not ok then
    raised = raised + 1
    assert(result:find("out of memory"), result)
    vm:collect()
    if not imported and name == "replay" then
      return
    elseif not imported then
      assert(vm:stats().allocated == 0 and vm:height() == 0)
      imports[name](vm)
    end
    result = outcome(vm)
  end
  assert(result == (wanted or result), result)
  return result, requests
end

for name in pairs(imports) do
  local wanted, requests = attempt(name, 0)
  for request = 1, requests do
    attempt(name, request, wanted)
  end
end
print(raised)
