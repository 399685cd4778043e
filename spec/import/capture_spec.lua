local configurations = require "spec.support.configurations"
local dkjson = require "dkjson"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"

-- A table whose label is `name`.
local function marker(name)
  return setmetatable({}, { __name = name })
end

local function by_label(vm)
  local objects = {}
  for object in vm:objects() do
    objects[vm:label(object)] = object
  end
  return objects
end

local function survivors(value)
  local vm <close> = gcsim.new { verify = true }
  vm:capture(value)
  vm:collect()
  return by_label(vm)
end

-- Lua source that has no way to the globals, so that little is captured.
local function isolated(source, ...)
  return assert(load(source, "=isolated", "t", {}))(...)
end

describe("vm:capture", function()
  it("makes a record for each object, with its size", function()
    local vm <close> = gcsim.new { stress = true }
    local value = { 1, 2, {}, name = "text" }
    value.self = value
    local root = vm:capture(value)
    assert.same({ root, 1, 1 }, { vm:peek(), vm:height(), vm:stats().collections })
    assert.same({ 5, 5 }, { vm:count(), vm:slots(root) })
    local table_and_array = _VERSION == "Lua 5.4" and 56 + 4 * 16 or 48 + 3 * 9 + 4
    assert.equal(table_and_array + 2 * 24, vm:bytes(root))
    assert.equal(25 + 4, vm:bytes(by_label(vm)['"text"']))
  end)

  it("estimates within a tenth of what Lua counts", function()
    collectgarbage()
    local before, value = collectgarbage("count"), {}
    for i = 1, 20000 do
      value[i] = {
        name = "item " .. i,
        list = { i, i },
        get = function()
          return i
        end,
      }
    end
    collectgarbage()
    local bytes = (collectgarbage("count") - before) * 1024
    local vm <close> = gcsim.new()
    vm:capture(value)
    assert.near(1, vm:stats().bytes / bytes, 0.1)
  end)

  it("charges each kind of object what Lua does, spare capacity included", function()
    local run = process.lua [[
      local function filled(count, step)
        local t = {}
        for i = 1, count do t[i * step] = true end
        return t
      end
      local function emptied(t) for key in pairs(t) do t[key] = nil end return t end
      local function dive(n) if n > 0 then dive(n - 1) end end
      local vm, text = require("gcsim").new(), "short"
      collectgarbage "stop"
      for _, make in ipairs {
        function() return {} end,
        function() return emptied(filled(1000, -1)) end,
        function() return emptied(filled(1000, 1)) end,
        function() return { 1, 2, 3, 4, 5, [9.5] = 6 } end,
        function() local t = filled(700, 1) return #t and t end,
        function() return { a = 1, b = 2, c = 3, d = 4 } end,
        function() return { a = 1, b = 2, c = 3, d = 4, e = 5 } end,
        function() text = text .. "x" return text end,
        function() return text .. "long enough that Lua keeps no table of such strings" end,
        function() local a, b = 1, 2 return function() return a, b end end,
        function() return io.tmpfile() end,
        function()
          local thread = coroutine.create(dive)
          coroutine.resume(thread, 5000)
          return thread
        end,
      } do
        make() -- so that this stack has grown
        local before = collectgarbage "count"
        local object = make()
        local bytes = (collectgarbage "count" - before) * 1024
        io.write(math.tointeger(vm:bytes(vm:capture(object)) - bytes), " ")
      end]]
    assert.same({ ("0 "):rep(12), "" }, { run.stdout, run.stderr })
  end)

  it("says how many of Lua's bytes it could not place", function()
    local run = process.lua [[
      local vm = require("gcsim").new()
      local function unplaced()
        collectgarbage()
        return select(2, vm:capture())
      end
      local first = unplaced()
      data = ("x"):rep(1e6)
      local second = unplaced()
      code = load(("return %q"):format(data), "=code") -- a constant, which no walk can reach
      print(math.abs(second - first) < 2e4, math.abs(unplaced() - second - 1e6) < 2e4)
      print(select("#", vm:capture {}))]]
    assert.same({ "true\ttrue\n1\n", "" }, { run.stdout, run.stderr })
  end)

  it("knows the bytes of strings that Lua does not count", function()
    local run = process.lua [[
      local uncounted = require("gcsim.core").uncounted_bytes
      local function held()
        collectgarbage()
        return collectgarbage("count") * 1024 + uncounted()
      end
      local before, strings = held(), { ("x"):rep(1e6), ("y"):rep(1e6) .. "z" }
      print(held() - before)]]
    assert.near(2e6, tonumber(run.stdout), 5e4)
  end)

  it("finds the same heap in each repeat of a scenario", function()
    local scenario = files.temp("a.lua", "return function(vm) vm:capture() end")
    local flags = { "--strategy", "stack,reversal", "--repeat", "3", "--format", "json" }
    local run, sizes = process.gcsim { "compare", scenario, table.unpack(flags) }, {}
    for line in run.stdout:gmatch("[^\n]+") do
      local stats = dkjson.decode(line).stats
      sizes[#sizes + 1] = { stats.allocated, stats.bytes }
    end
    assert.same({ sizes[1], sizes[1] }, sizes)

    local counts = process.lua [[
      local counts = {}
      local function scenario(vm) vm:capture() counts[vm:count()] = true end
      require("gcsim").compare(scenario, { strategy = { "stack", "queue" } }, nil, { repeats = 3 })
      print(next(counts, (next(counts))))]]
    assert.same({ "nil\n", "" }, { counts.stdout, counts.stderr })
  end)

  it("names the way through keys, values, metatables and upvalues", function()
    local closure =
      isolated("local held = ... return function() return held end", { [marker "goal"] = 1 })
    local vm <close> = gcsim.new()
    vm:capture { list = { 0, setmetatable({}, { [1.5] = closure }) } }
    local text = tostring(vm:why(by_label(vm).goal)):gsub(" %-> record %d+", "")
    assert.equal(
      "stack[1] (table) .list (table) [2] (table) (metatable) (table) [1.5] (function isolated:1)"
        .. " .held (table) (key) (goal)",
      text
    )
  end)

  it("goes through user values and the upvalues of C functions", function()
    local other <close> = gcsim.new()
    local held = marker "held"
    other:on_collect(function()
      return held
    end)
    assert.truthy(survivors(other).held)
    assert.truthy(survivors(("subject"):gmatch("."))['"subject"'])
  end)

  it("goes through the stacks of coroutines in every state", function()
    local body = isolated(
      [[local yield, error = ...
      local function inner(fail, ...) if fail then error() end yield() end
      return function(make, fail)
        local outer = make("local")
        return { make("temporary"), inner(fail, make("vararg")), outer }
      end]],
      coroutine.yield,
      error
    )
    for _, fail in ipairs { false, true } do
      local thread = coroutine.create(body)
      assert.truthy(survivors(thread)["function isolated:2"])
      coroutine.resume(thread, marker, fail)
      local found = survivors(thread)
      assert.truthy(found["local"] and found.temporary and found.vararg)
      assert.equal(not fail, (coroutine.resume(thread)))
    end
  end)

  it("takes everything by default, the callers' locals included", function()
    local run = process.lua [[
      local function marker(name) return setmetatable({}, { __name = name }) end
      local vm = require("gcsim").new()
      local mine = marker "local"
      _G.shared, debug.getregistry().mine = marker "global", marker "registry"
      debug.setmetatable(true, { marker "boolean" })
      marker "garbage"
      coroutine.wrap(function(argument) vm:capture() end)(marker "running")
      vm:collect()
      local found = {}
      for object in vm:objects() do found[vm:label(object)] = true end
      for name in ("local global registry boolean running garbage gcsim.capture"):gmatch "%S+" do
        io.write(found[name] and "+" or "-")
      end]]
    assert.same({ "+++++--", "" }, { run.stdout, run.stderr })
  end)

  it("makes one empty record of a value that is no object", function()
    local vm <close> = gcsim.new()
    for _, value in ipairs { 5, false, print } do
      local root = vm:capture(value)
      assert.same({ type(value), 0, 0 }, { vm:label(root), vm:slots(root), vm:bytes(root) })
    end
    assert.equal(3, vm:count())
  end)

  it("cuts a long string between characters", function()
    assert.truthy(survivors("x" .. ("é"):rep(1000))['"x' .. ("é"):rep(49) .. '..."'])
  end)

  it("needs no recursion for a long list or a deep stack #long", function()
    local list = {}
    for _ = 2, 200000 do
      list = { list }
    end
    local vm <close> = gcsim.new()
    vm:capture(list)
    assert.equal(200000, vm:count())

    local dive =
      "local yield = ... local function f(n) if n > 0 then f(n - 1) else yield() end end return f"
    local thread = coroutine.create(isolated(dive, coroutine.yield))
    assert(coroutine.resume(thread, 149999))
    assert.equal(150000, vm:slots(vm:capture(thread)))
  end)

  for form, chunk in pairs { source = "source", binary = "string.dump(load(source))" } do
    it("can run at each byte of a chunk that is being loaded from " .. form, function()
      local run = process.lua([[
        local source = "local a = ... return function() return a, print, '%s' end"
        source = source:format(("long"):rep(11))
        local chunk, at = ]] .. chunk .. [[, 0
        local vm = require("gcsim").new()
        local loaded = load(function()
          at = at + 1
          if at % 20 == 0 then vm:capture() end
          for i = 1, 9 do vm:capture(select(2, debug.getlocal(2, i)) or false) end
          return chunk:sub(at, at)
        end)
        print((loaded(7)()))]])
      assert.same({ "7\n", "" }, { run.stdout, run.stderr })
    end)
  end

  it("can run in a finalizer that interrupts the compiler", function()
    local run = process.lua [[
      local vm, interruptions = require("gcsim").new(), 0
      local function watch()
        if debug.getinfo(2, "f").func == load then
          interruptions = interruptions + 1
          vm:capture()
        end
        setmetatable({}, { __gc = watch })
      end
      setmetatable({}, { __gc = watch })
      local source = ("_ = '" .. ("x"):rep(500) .. "' "):rep(1000)
      while interruptions < 3 do load(source) end]]
    assert.same({ 0, "" }, { run.status, run.stderr })
  end)

  it("calls no metamethod", function()
    local traps = { __metatable = false }
    for _, name in ipairs { "index", "newindex", "pairs", "len", "tostring", "eq", "call" } do
      traps["__" .. name] = error
    end
    setmetatable(traps, { __index = error })
    local value = setmetatable({ marker "inside" }, traps)
    assert.truthy(survivors({ [value] = value }).inside)
  end)

  it("is not disturbed by __gc functions, and leaves Lua's collector as it was", function()
    local vm <close> = gcsim.new()
    local list, meddling, plain = {}, true, {}
    for i = 1, 20000 do
      list[i] = setmetatable({ {}, {}, {}, {} }, plain)
    end
    -- A walk that let this run would see another table at each end of the list.
    local function meddle()
      setmetatable({}, { __gc = meddling and meddle or nil })
      list[1][1] = {}
      list[#list][1] = list[1][1]
    end
    meddle()
    local mode = collectgarbage("generational", 1)
    for _ = 1, 5 do
      local root = vm:capture(list)
      assert.equal(vm:get(vm:get(root, 1), 1), vm:get(vm:get(root, #list), 1))
    end
    collectgarbage("generational", 20)
    collectgarbage(mode)
    meddling = false
    assert.is_true(collectgarbage("isrunning"))
    collectgarbage("stop")
    vm:capture {}
    local running = collectgarbage("isrunning")
    collectgarbage("restart")
    assert.is_false(running)
  end)

  it("leaves the VM as it was when it fails", function()
    local vm <close> = gcsim.new { max_heap = 3 }
    assert.error_matches(function()
      vm:capture { {}, {}, {} }
    end, "out of memory")
    assert.same({ 0, 0, 1 }, { vm:count(), vm:height(), vm:id(vm:push_int(1)) })
    assert.is_true(collectgarbage("isrunning"))
  end)
end)

describe("a captured heap keeps what Lua's own collector keeps", function()
  local MODES = { "", "k", "k", "v", "kv" }
  local closure_over = isolated "return function(held) return function() return held end end"

  -- Returns the root, and every table by its label in a table that keeps none of them.
  local function random_heap(count)
    local tables, watched = {}, setmetatable({}, { __mode = "v" })
    for i = 1, count do
      local mode = i > 1 and MODES[math.random(#MODES)] or nil
      tables[i] = setmetatable({}, { __name = "t" .. i, __mode = mode })
      watched["t" .. i] = tables[i]
    end
    local function any()
      local table = tables[math.random(count)]
      local others =
        { 1, "text", print, closure_over(table), coroutine.create(closure_over(table)) }
      return others[math.random(12)] or table
    end
    for i, table in ipairs(tables) do
      for _ = 1, i == 1 and 5 or math.random(6) do
        table[any()] = any()
      end
    end
    return tables[1], watched
  end

  for index, configuration in ipairs(configurations.collectors) do
    it((index > 1 and "#long under " or "under ") .. configuration.name, function()
      finally(function()
        collectgarbage("restart")
      end)
      math.randomseed(#configuration.name)
      local kept, lost = 0, 0
      for _ = 1, 15 do
        collectgarbage("stop")
        local root, watched = coroutine.wrap(random_heap)(40)
        local vm <close> = configuration:new_vm { verify = true, threshold = 1, step = 10 }
        vm:capture(root)
        local captured = by_label(vm)
        vm:churn(20)
        vm:collect()
        collectgarbage()
        for i = 1, 40 do
          local name = "t" .. i
          local alive = captured[name] ~= nil and vm:is_alive(captured[name])
          assert.equal(watched[name] ~= nil, alive, name)
          kept, lost = kept + (alive and 1 or 0), lost + (captured[name] and not alive and 1 or 0)
        end
      end
      assert.is_true(kept > 100 and lost > 50, kept .. " kept, " .. lost .. " lost")
    end)
  end
end)
