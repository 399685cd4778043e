-- Root names, labels and finalizers lie in Lua tables. Lua allocates whenever it rebuilds a table,
-- so their memory shows what they cost without any clock.
local gcsim = require "gcsim"

local function lua_kilobytes()
  collectgarbage()
  return collectgarbage("count")
end

local function user_tables(vm)
  local found = {}
  for index = 1, math.huge do
    local value, exists = debug.getuservalue(vm, index)
    if not exists then
      return found
    end
    found[#found + 1] = type(value) == "table" and value or nil
  end
end

local function entries(vm)
  local count = 0
  for _, found in ipairs(user_tables(vm)) do
    for _ in pairs(found) do
      count = count + 1
    end
  end
  return count
end

describe("a sliding window of 2^k", function()
  local WINDOW = 256
  for what, slide in pairs {
    ["named roots"] = function(vm, i)
      vm:set_root("r" .. i - WINDOW, nil)
      vm:set_root("r" .. i, i)
    end,
    finalizers = function(vm, i)
      local ring = vm:peek()
      if i > WINDOW then
        vm:set_finalizer(vm:get(ring, i % WINDOW + 1), nil)
      end
      vm:set(ring, i % WINDOW + 1, i)
      vm:set_finalizer(vm:get(ring, i % WINDOW + 1), print)
    end,
  } do
    -- A table that loses an entry for each that it gains is what Lua rebuilds every time.
    it(what .. " seldom removes an entry from a table, and stays small", function()
      local vm <close> = gcsim.new()
      vm:push_record(WINDOW)
      local count, removals = 0, 0
      for i = 1, 6 * WINDOW do
        slide(vm, i)
        local now = entries(vm)
        removals, count = removals + (now <= count and 1 or 0), now
      end
      assert.is_true(removals < 20, removals)
      assert.is_true(count < 6 * WINDOW, count)
    end)
  end
end)

describe("labels", function()
  it("give their table back once their objects have died", function()
    local vm <close> = gcsim.new()
    local counter, before = vm:push_int(0), lua_kilobytes()
    vm:build("list", 20000)
    for obj in vm:objects() do
      vm:set_label(obj, "node")
    end
    vm:pop()
    vm:collect()
    for _ = 1, 20000 do
      vm:set_label(counter, "tick")
    end
    assert.is_true(lua_kilobytes() - before < 20)
    assert.equal("tick", vm:label(counter))
  end)

  it("describe an object, with its kind and id", function()
    local vm <close> = gcsim.new()
    local pair = vm:push_pair(7, nil)
    local int = vm:get(pair, 1)
    vm:set_label(pair, "100% cache")
    assert.same({ "pair 2 (100% cache)", "int 1" }, { vm:describe(pair), vm:describe(int) })
    vm:pop()
    vm:collect()
    assert.equal("object 2 (freed)", vm:describe(pair))
  end)
end)
