-- The faults of a collector written in Lua, and what else it may try.
-- luacheck: no max line length
local core = require "gcsim.core"
local support = require "spec.mirror.support"

require "gcsim" -- for vm:dot

local failure = support.failure

-- Words 1 to 3 hold pair 1 (leaf), 4 to 5 int 2, and 6 to 8 pair 3 (top), which holds both and is
-- the root 'x'. Words 9 and 10 hold int 4, which is garbage.
local function open(source)
  local vm, mem = support.open(support.bump_with(source), 64)
  local leaf = vm:push_pair(nil, nil)
  vm:set_label(leaf, "leaf")
  vm:push_int(7)
  vm:set_label(vm:push_pair(), "top")
  vm:set_root("x", vm:pop())
  vm:churn(1)
  return vm, mem
end

describe("a fault in a pause", function()
  local ROOT = "local root = mem:roots()() "
  -- stylua: ignore
  for _, case in ipairs {
    { "mem:free(1, 3)", "lost", 1, "freed pair 1 (leaf) at 1, but it is reachable: root 'x' -> pair 3 (top) .left -> pair 1 (leaf)" },
    { "mem:move(1, 20)", "stale", 1, "moved pair 1 (leaf) from 1 to 20, but after collect, slot 1 of pair 3 (top) (word 7) still holds 1" },
    { "mem:move(6, 20)", "stale", 3, "after collect, root 'x' (word -" },
    { "mem[7] = 0", "corrupt", 3, "slot 1 of pair 3 (top) (word 7) was left holding 0, and should hold 1" },
    { "mem[5] = 8", "corrupt", 2, "data word 1 of int 2 (word 5) was left holding 8, and should hold 7" },
    { ROOT .. "mem[root] = 1", "corrupt", 3, "was left holding 1, and should hold 6, the address of pair 3 (top)" },
    { "mem:move(1, 3)", "overlap", 1, "moved pair 1 (leaf), of 3 words, to 3, which overlaps int 2 at words 4 to 5; that is reachable" },
    { "mem:move(1, 10)", "overlap", 1, "overlaps int 4 at words 9 to 10; that is garbage, but no mem:free has covered it" },
    { "mem:move(1, 63)", "bounds", 1, "does not lie within the heap, words 1 to 64" },
    { "mem:move(1, math.maxinteger)", "bounds", 1, "does not lie within the heap" },
    { "mem:move(1, -1)", "bounds", 1, "does not lie within the heap" },
    { "mem[65] = 1", "bounds", nil, "address 65 is neither a root nor within the heap, words 1 to 64" },
    { "return mem[-100]", "bounds", nil, "address -100" },
    { "return mem[math.mininteger]", "bounds", nil, "is neither a root" },
    { "mem:free(60, 6)", "bounds", nil, "mem:free(60, 6) does not lie within the heap" },
    { "mem:free(9, math.maxinteger)", "bounds", nil, "does not lie within the heap" },
    { "mem:free(-1, 1)", "bounds", nil, "does not lie within the heap" },
    { "return mem[0]", "address", nil, "used address 0, which means nil" },
    { "mem:move(1, 0)", "address", 1, "to 0, which means nil" },
    { "mem:size(2)", "address", 1, "mem:size(2): no object starts there; it is inside pair 1 (leaf), which starts at 1" },
    { "mem:slots(30)", "address", nil, "it is free" },
    { ROOT .. "mem:size(root)", "address", 3, "it is a root" },
    { "mem:move(1, 20) mem:size(1)", "address", 1, "pair 1 (leaf) was there, and has moved to 20" },
    { "mem:free(9, 2) mem:move(9, 20)", "address", 4, "int 4 was there, and has been freed" },
    { "mem:free(9, 1)", "address", 4, "mem:free(9, 1) covers only part of int 4, words 9 to 10" },
    { "mem:free(10, 5)", "address", 4, "covers only part of int 4" },
    { "mem[1] = true", "protocol", nil, "a word holds an integer, not a boolean" },
    { "mem[1] = '1'", "protocol", nil, "not a string" },
    { "return mem[1.5]", "protocol", nil, "an address must be an integer, not 1.5" },
    { "mem:size()", "protocol", nil, "an address must be an integer, not nil" },
    { "mem:free(9)", "protocol", nil, "mem:free needs a count of words after the address, not nil" },
    { "mem:free(9, -2)", "protocol", nil, "not -2" },
    { "mem.top = 1", "protocol", nil, "mem holds only words; keep 'top' in a variable" },
    { "mem:copy(1, 2)", "protocol", nil, "mem has no method 'copy'" },
    { "mem.size(1)", "protocol", nil, "write mem:size(...), not mem.size(...)" },
    { "pcall(mem.free, mem, 1, 3) error 'later'", "lost", 1, "freed pair 1 (leaf)" },
    { "coroutine.wrap(function() pcall(mem.size, mem, 0) end)()", "address", nil, "used address 0" },
  } do
    local source, kind, id, text = table.unpack(case, 1, 4)
    it(("is %s for %s"):format(kind, source), function()
      local vm <close> = open("function gc.collect()\n" .. source .. "\nend")
      local message, details = failure(vm.collect, vm)
      assert.equal("mine.lua:3: ", message:sub(1, 12))
      assert.matches(text, message, 1, true)
      assert.same({ kind, id }, { details.kind, details.id })
    end)
  end

  it("is none if the words are right again, or belong to the collector", function()
    local vm <close> = open [[function gc.collect()
      mem[7], mem[1], mem[10], mem[64], mem[2.0] = 99, 99, 99, 99, 0.0
      mem[7] = 1
      mem:free(11, 54) mem:free(65, 0) mem:move(1, 1)
    end]]
    local record = vm:collect()
    assert.same({ 0, 0, 3, 9 }, { record.freed, record.moved, record.reads, record.writes })
  end)

  it("is final, and leaves the VM readable", function()
    local vm <close>, mem = open "function gc.collect() mem:free(1, 64) end"
    local message = failure(vm.collect, vm)
    for _, call in ipairs {
      { vm.collect, vm },
      { vm.push_int, vm, 1 },
      { vm.build, vm, "list", 5 },
      { mem.size, mem, 6 },
    } do
      local again, details = failure(table.unpack(call))
      assert.same({ message, "lost" }, { again, details.kind })
    end
    vm:push(vm:root("x"))
    assert.equal("leaf", vm:label(vm:get(vm:pop(), "left")))
    assert.matches("digraph", vm:dot())
  end)
end)

describe("a fault outside a pause", function()
  -- stylua: ignore
  for _, case in ipairs {
    { "return 8", "overlap", 3, "mine.lua:3: alloc(2) returned 8, which overlaps pair 3 (top) at words 6 to 8" },
    { "return 64", "bounds", nil, "mine.lua:3: alloc(2) returned 64, so it does not lie within the heap" },
    { "return 0", "address", nil, "mine.lua:3: alloc(2) returned 0, which means nil" },
    { "return '20'", "protocol", nil, "mine.lua:3: alloc must return an address or nil, not a string" },
    { "return 20.5", "protocol", nil, "not 20.5" },
    { "mem:roots()", "protocol", nil, "mine.lua:4: mem:roots works only in a pause" },
    { "mem:move(1, 20)", "protocol", nil, "mine.lua:4: mem:move works only in a pause" },
    { "mem:free(1, 8) return 1", "lost", 3, "mine.lua:4: freed pair 3 (top) at 6, but it is reachable: root 'x' -> " },
    { "mem:free(1, 3) error 'an effect'", "lost", 1, "mine.lua:4: freed pair 1 (leaf)" },
    { "mem[8] = 0 return 20", "corrupt", 3, "mine.lua:4: slot 2 of pair 3 (top) (word 8) was left holding 0" },
  } do
    local source, kind, id, text = table.unpack(case, 1, 4)
    it(("is %s for an alloc of %s"):format(kind, source), function()
      local vm <close> = open(
        "local bump = gc.alloc\nfunction gc.alloc(n) if top < 11 then return bump(n) end\n" .. source .. "\nend"
      )
      local message, details = failure(vm.push_int, vm, 1)
      assert.matches(text, message, 1, true)
      assert.same({ kind, id }, { details.kind, details.id })
      assert.equal(0, vm:height())
    end)
  end

  it("is lost if write frees what a later store needs", function()
    local vm <close> = support.open(
      support.bump_with "function gc.write(obj, p, value) if value ~= 0 then mem:free(value, 2) end end",
      64
    )
    vm:push_int(1)
    vm:pop()
    local message, details = failure(vm.collect, vm)
    assert.equal("mine.lua:2: freed int 1 at 1 while the program was still using it", message)
    assert.equal("lost", details.kind)
  end)

  it("is none for garbage that other garbage points to", function()
    local vm <close>, mem = open()
    local top = vm:root("x")
    local leaf = vm:get(top, "left")
    vm:set_root("x", nil)
    mem:free(1, 3)
    mem[5] = 0
    vm:churn(3)
    assert.same({ true, false }, { vm:is_alive(top), vm:is_alive(leaf) })
    assert.is_nil((core.slot(vm, top, 1)))
    assert.matches("digraph", vm:dot())
  end)
end)

describe("a collector's table", function()
  for source, text in pairs {
    ["gc = nil"] = "a collector must return a table of its functions, got nil",
    ["gc.alloc = nil"] = "a collector's alloc must be a function, got nil",
    ["gc.minor = 1"] = "a collector's minor must be a function, got 1",
    ["function gc.colect() end"] = "mine.lua:2: unknown field 'colect'",
  } do
    it("is refused after " .. source, function()
      local message, details = failure(support.open, support.bump_with(source), 64)
      assert.matches(text, message, 1, true)
      assert.equal("load", details.kind)
    end)
  end

  it("is refused after a fault in setting up, even one that was caught", function()
    local source = "pcall(function() mem[size + 1] = 0 end)"
    assert.matches(
      "^mine.lua:2: address 65",
      (failure(support.open, support.bump_with(source), 64))
    )
  end)
end)

describe("a collector's own error", function()
  it("passes through, and is final", function()
    local token = {}
    local vm <close> = support.open(function()
      return {
        alloc = function()
          error(token)
        end,
      }
    end, 64)
    assert.equal(token, (failure(vm.push_int, vm, 1)))
    assert.equal(token, (failure(vm.collect, vm)))
  end)

  for source, pattern in pairs {
    ["assert(false)"] = "^mine.lua:2: assertion failed!$",
    ["error 'no'"] = "^mine.lua:2: no$",
    ["coroutine.yield()"] = "^mine.lua:2: attempt to yield",
    ["local function f() return 1 + f() end f()"] = "^mine.lua:2: stack overflow",
  } do
    it("has a line after " .. source, function()
      local vm <close> = open("function gc.collect() " .. source .. " end")
      assert.matches(pattern, coroutine.wrap(failure)(vm.collect, vm))
    end)
  end

  it("may come from a hook", function()
    local vm <close> = open "function gc.collect() while true do end end"
    local thread = coroutine.create(vm.collect)
    debug.sethook(thread, function()
      error(core.mirror(vm).running .. " is endless", 0)
    end, "", 1000)
    assert.matches("collect is endless", select(2, coroutine.resume(thread, vm)))
  end)
end)

describe("a collector that misbehaves", function()
  it("can read its VM, but not change or close it", function()
    local vm, seen
    vm = support.open(function(mem, size)
      local gc = support.collector("cheney")(mem, size)
      local collect = gc.collect
      function gc.collect()
        collect()
        seen = vm:count()
        for _, method in ipairs { "close", "collect", "pop", "reset_stats" } do
          assert.matches("may read the VM, but not change it", (failure(vm[method], vm)))
        end
      end
      return gc
    end, 64)
    vm:push_int(1)
    vm:churn(1)
    vm:collect()
    assert.equal(1, seen)
  end)

  it("cannot use mem, or an iterator, once the VM is closed", function()
    local iterator
    local vm, mem = support.open(function(mem, size)
      local gc = support.bump_with()(mem, size)
      function gc.collect()
        iterator = mem:roots()
      end
      return gc
    end, 64)
    vm:collect()
    assert.matches("works only in a pause", (failure(iterator)))
    vm:close()
    assert.matches("the VM is closed", (failure(iterator)))
    assert.matches("the VM is closed", (failure(mem.size, mem, 1)))
    assert.equal("gcsim.mem", getmetatable(mem))
  end)

  it("keeps the VM alive through mem, and lets both go", function()
    local vms, kept = setmetatable({}, { __mode = "v" }), {}
    vms[1], kept.mem = open()
    collectgarbage()
    assert.equal(7, kept.mem[5])
    kept.mem = nil
    collectgarbage()
    assert.is_nil(vms[1])
  end)

  it("cannot pass one VM's mem to another's method", function()
    local _, first = open()
    local _, second = open()
    assert.equal("protocol", select(2, failure(first.size, second, 1)).kind)
  end)

  it("cannot overflow the C stack with VMs inside VMs", function()
    local function nest()
      support
        .open(function()
          return { alloc = nest }
        end, 8)
        :push_int(1)
    end
    assert.matches("stack overflow", (failure(nest)))
  end)

  it("meets only errors when it uses mem at random, from anywhere", function()
    local kinds = {}
    for seed = 1, 150 do
      math.randomseed(seed)
      local vm, mem
      local function meddle()
        local a, b = math.random(-2, 40), math.random(0, 12)
        local method = ({ "move", "free", "free", "size" })[math.random(40)]
        if method then
          pcall(mem[method], mem, a, b)
        elseif math.random(30) == 1 then
          pcall(function()
            mem[a] = b
          end)
        end
      end
      vm, mem = support.open(function(...)
        local gc = support.collector(support.names[seed % #support.names + 1])(...)
        for name, f in pairs(gc) do
          gc[name] = function(...)
            meddle()
            return f(...)
          end
        end
        return gc
      end, 128)
      vm:on_collect(meddle)
      local thread = coroutine.create(function()
        for _ = 1, 30 do
          setmetatable({}, { __gc = meddle })
          vm:push_pair(vm:build("random", 3), 1)
          vm:collect(math.random(2) == 1 and "minor" or "full")
          vm:pop(2)
        end
      end)
      debug.sethook(thread, function()
        error "endless"
      end, "", 1000000)
      local _, message = coroutine.resume(thread)
      kinds[(core.error_details(message) or {}).kind or "none"] = true
      pcall(vm.dot, vm)
      vm:pop(vm:height())
      vm:close()
    end
    assert.is_true(kinds.lost and kinds.address and kinds.protocol and kinds.corrupt)
  end)
end)
