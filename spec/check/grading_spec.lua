local dkjson = require "dkjson"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local guards = require "gcsim.run.guard"
local inspect = require "spec.support.inspect"
local process = require "spec.support.process"

local STACK = files.read("spec/check/right/stack.lua")
local FEW = { programs = 0, depth = 30 }

local function check(source, settings, options)
  return gcsim.check(files.temp("mine.lua", source), options, settings)
end

local function edited(name, old, new)
  local source, count = files.read(("spec/check/right/%s.lua"):format(name)):gsub(old, new)
  assert.is_true(count > 0)
  return source
end

describe("a marker that rescans the heap", function()
  it("still gets records wider than 255 #long", function()
    local source = edited("fixpoint", "and heap:slots%(obj%)", "and math.min(heap:slots(obj), 255)")
    assert.same({ "wide_record(vm, 256)", "vm:collect()" }, check(source, { programs = 0 }).program)
  end)

  it("gets larger graphs for as long as its time lasts #long", function()
    local source = files.read("spec/check/right/fixpoint.lua")
    local function longest(timeout)
      local verdict = check(source, { programs = 0, depth = 1000, timeout = timeout })
      return verdict.ok and tonumber(verdict.left_out[1]:match("^backward lists above size (%d+)$"))
    end
    assert.is_true(longest(2) > longest(0.8))
  end)

  it(
    "is not called endless if it marks only at the end, and is told what it missed #long",
    function()
      local verdict = check(
        [[return function(heap)
        local found = {}
        local function note(objects)
          for obj in objects do
            local i = 1
            while found[i] and found[i] ~= obj do i = i + 1 end
            found[i] = obj
          end
        end
        note(heap:roots())
        for _, obj in ipairs(found) do note(heap:children(obj)) end
        for _, obj in ipairs(found) do heap:mark(obj) end
      end]],
        { programs = 0, time = "linear", timeout = 2 }
      )
      assert.equal("time", verdict.fault, verdict.error)
      assert.matches("^deep lists above size %d", verdict.left_out[1])
      assert.near(100, verdict.growth.work.factor, 20)
    end
  )
end)

describe("the fault slow", function()
  it("ends a check at its timeout, with no scenario", function()
    local verdict = check(STACK, { timeout = 0.01 })
    assert.equal("slow", verdict.fault)
    assert.matches("0.01 s ran out after %d+ program", verdict.error)
    assert.same({ "all that would have followed" }, verdict.left_out)
    assert.is_nil(verdict.scenario)
  end)

  it("does not depend on the clocks", function()
    local core, settings = require "gcsim.core", { programs = 0, depth = 30, timeout = 0.01 }
    local idle, clock, now_ns = check(STACK, settings), os.clock, core.now_ns
    finally(function()
      rawset(os, "clock", clock)
      core.now_ns = now_ns
    end)
    rawset(os, "clock", function()
      return 0
    end)
    core.now_ns = os.clock
    assert.same(idle, check(STACK, settings))
  end)

  it("is given to a marker whose cost jumps beyond what was predicted #long", function()
    local delay = "local n = 0 for _ in heap:objects() do n = n + 1 end "
      .. "for _ = 1, n > 1000 and n * 12000 or 0 do end %0"
    local verdict = check(edited("stack", "local stack", delay), { programs = 0 })
    assert.equal("slow", verdict.fault, verdict.error)
    assert.matches("ends, but takes too long", verdict.error)
  end)
end)

describe("growth", function()
  local SMALL = { programs = 0, depth = 1000, time = "linear", space = "constant" }

  it("fails a stack for its space, and shows the figures", function()
    local verdict = check(STACK, SMALL)
    assert.same({ "space", "linear", "growing" }, { verdict.fault, verdict.time, verdict.space })
    local memory = verdict.growth.memory
    assert.equal(1000, memory.n)
    local entry = _VERSION == "Lua 5.4" and 16 or 9
    assert.near(entry * 16384, memory.to, 8000) -- a Lua array of 10,000 has room for 16,384
    assert.near(10, verdict.growth.work.factor, 1)
  end)

  it("is measured on whole graphs, however small the user's heap #long", function()
    for _, options in ipairs { { max_heap = 50 }, { heap_size = 1000 } } do
      assert.equal("space", check(STACK, SMALL, options).fault)
    end
  end)

  local FILLED = "local stack = {} for i = 1, 11000 do stack[i] = false end "
  local MARK = [[
    local top = 0
    local function push(obj) if heap:mark(obj) then top = top + 1 stack[top] = obj end end
    for root in heap:roots() do push(root) end
    while top > 0 do
      local obj = stack[top]
      stack[top], top = stack[top + 1] and false, top - 1
      for child in heap:children(obj) do push(child) end
    end
  end]]
  for name, start in pairs {
    ["as the file loads"] = FILLED .. "return function(heap)",
    ["in a global"] = FILLED:gsub("local ", "") .. "return function(heap)",
    ["in a class"] = FILLED
      .. "local Class = { stack = stack } Class.__index = Class "
      .. "local self = setmetatable({}, Class) return function(heap) local stack = self.stack ",
    ["as the marker starts"] = "return function(heap) " .. FILLED,
  } do
    it("counts a stack that is filled " .. name .. " #long", function()
      local verdict = check(start .. MARK, SMALL)
      assert.equal("space", verdict.fault, verdict.error)
      assert.matches("constant space is at most 80", verdict.error)
    end)
  end

  it("counts a stack that a function has kept from earlier programs #long", function()
    local marker = assert(load("local stack = {} return function(heap)" .. MARK))()
    assert.equal("space", gcsim.check(marker, nil, SMALL).fault)
  end)

  it("is not hidden by work that each call does #long", function()
    local delay = "local n = 0 for _ in heap:objects() do n = n + 1 end "
      .. "for _ = 1, 100000 + n * n // 400 do end %0"
    assert.equal("time", check(edited("reversal", "for root", delay), SMALL).fault)
  end)

  it("counts the call stack #long", function()
    assert.equal("space", check(files.read("spec/check/right/recursive.lua"), SMALL).fault)
  end)

  it("does not count garbage #long", function()
    local source = edited("reversal", "while obj do", "%0 local _ = { obj, parent, {} }")
    local verdict = check(source, SMALL)
    assert.is_true(verdict.ok, verdict.error)
  end)

  it("counts what a queue shifts #long", function()
    local source = edited("stack", "table.remove%(stack%)", "table.remove(stack, 1)")
    local settings = { programs = 0, depth = 1000, time = "linear", timeout = 2 }
    assert.equal("time", check(source, settings).fault)
  end)

  it("leaves Lua's collector as it was #long", function()
    local before = collectgarbage("incremental")
    check(STACK, SMALL)
    assert.equal("incremental", collectgarbage(before))
    assert.is_true(collectgarbage("isrunning"))
  end)

  it("is refused where it cannot be measured", function()
    inspect.raises("depth of at least 1000", check, STACK, { depth = 10, space = "constant" })
    inspect.raises("written in Lua", gcsim.check, "stack", nil, { time = "linear" })
    inspect.raises("any, linear", check, STACK, { time = "constant" })
    inspect.raises("for a collector", check, STACK, { leaks = "all" })
    inspect.raises("seconds above 0", check, STACK, { timeout = 0 })
  end)
end)

describe("the verdict", function()
  for name, statement in pairs {
    ["an assertion"] = "assert(false)",
    ["a message with no position"] = "error('no', 0)",
    ["a table"] = "error {}",
    ["a yield"] = "coroutine.yield()",
    ["os.exit"] = "os.exit(0)",
    ["a wrong call of the library"] = "table.insert(nil, 1)",
    ["a wrong call of the heap"] = "heap:mark(nil)",
  } do
    it("gives the file and the line of " .. name, function()
      local verdict = check(("return function(heap)\n\n%s\nend"):format(statement), FEW)
      assert.matches("^[^:]*mine.lua:3: [^:]", verdict.error)
    end)
  end

  it("gives the line of os.exit wherever in it the guard's tick falls", function()
    local exits = assert(load("for _ = 1, ... do end\nos.exit(0)", "@mine.lua"))
    for delay = 800, 1000 do
      local guard <close> = guards.new()
      local _, problem = pcall(guard.call, guard, { subject = "it" }, exits, delay)
      assert.equal("mine.lua:2: it called os.exit", problem)
    end
  end)

  it("says how many programs outgrew the heap", function()
    local left_out = gcsim.check(nil, { max_heap = 6 }, FEW).left_out
    assert.matches("^the end of %d+ programs that outgrew the heap$", left_out[1])
  end)

  it("does not take a marker's words for the core's, or for Ctrl-C", function()
    for _, words in ipairs { "left int 1 unmarked, but it is reachable", "interrupted!" } do
      assert.equal("error", check(("return function() error(%q) end"):format(words), FEW).fault)
    end
  end)
end)

describe("a batch", function()
  local folder
  before_each(function()
    folder = files.folder()
    process.run("mkdir -p class/ada class/bob class/cy", { cwd = folder })
    for name, util in pairs { ada = STACK, bob = "return function() end" } do
      files.write(("%s/class/%s/mine.lua"):format(folder, name), "return require 'util'")
      files.write(("%s/class/%s/util.lua"):format(folder, name), util)
    end
    files.write(
      folder .. "/class/dee.lua",
      ("return function() error(%q) end"):format(("x"):rep(300))
    )
    files.write(folder .. "/class/eve.lua.txt", STACK)
  end)

  local function run(arguments)
    return process.run("gcsim check --programs 0 --depth 30 " .. arguments, { cwd = folder })
  end

  it("is found in a folder, with each student's own modules, in short rows", function()
    local result = run("class")
    local rows =
      "\nclass/ada/mine.lua +passed +left out: growth.-\nclass/bob/mine.lua +FAILED lost.-\n"
    assert.matches(rows .. "class/dee.lua +FAILED error +line 1: x+%.%.%.\n\n1 of 3", result.stdout)
    for line in result.stdout:gmatch("[^\n]+") do
      assert.is_true(#line <= 100, line)
    end
    for _, path in ipairs { "class/ada/util.lua", "class/cy", "class/eve.lua.txt" } do
      assert.matches(path .. " is not checked", result.stderr, 1, true)
    end
    assert.equal(2, run("class/cy").status)
  end)

  it("does not grade a module that is required through pcall", function()
    files.write(folder .. "/class/ada/mine.lua", "return select(2, pcall(require, 'util'))")
    local result = run("class/ada")
    assert.matches("class/ada/util.lua is not checked", result.stderr, 1, true)
    assert.equal(0, result.status)
  end)

  it("has each file's exact name in CSV", function()
    files.write(folder .. "/class/cy/a\1b.lua", STACK)
    assert.matches("class/cy/a\1b.lua,true,", run("class/cy --format csv").stdout, 1, true)
  end)

  it("takes its timeout in seconds, and does not read minutes as millions", function()
    assert.equal(0, run("class/ada --timeout 60s").status)
    for _, minutes in ipairs { "1m", "2min" } do
      assert.matches("takes seconds", run("class/ada --timeout " .. minutes).stderr)
    end
  end)

  it("names a folder that is too deep", function()
    process.run("mkdir class/cy/src", { cwd = folder })
    assert.matches("class/cy/src is not checked: it is a folder", run("class").stderr)
  end)

  it("may be in a folder that is named like a strategy", function()
    process.run("mv class/ada stack", { cwd = folder })
    assert.matches("^stack/mine.lua: passed", run("stack").stdout)
  end)

  it("keeps its verdicts when their folder cannot be made, and names the cause", function()
    local result = run("class/bob class/dee.lua --format json --output class/dee.lua/out/")
    assert.matches("cannot make the folder class/dee.lua/out/: Not a directory", result.stderr)
    local first, second = result.stdout:match("(.-)\n(.-)\n")
    assert.same({ "lost", "error" }, { dkjson.decode(first).fault, dkjson.decode(second).fault })
  end)

  it("keeps the rows that it had when it is interrupted", function()
    files.write(folder .. "/stop.lua", "io.popen('kill -INT $PPID'):close()")
    local result = run("class/dee.lua stop.lua class/bob --format csv")
    assert.equal(130, result.status)
    assert.matches("^marker,[^\n]*\nclass/dee.lua,false,[^\n]*\n$", result.stdout)
  end)
end)

describe("Ctrl-C in gcsim.check", function()
  for place, body in pairs {
    ["a marker that returns"] = "",
    ["a marker that catches errors"] = "while true do pcall(function() while true do end end) end",
  } do
    it("reaches the caller from " .. place .. ", with the globals as they were", function()
      local result = process.lua(([[
        local before, exit = print, os.exit
        local ok, problem = pcall(require("gcsim").check, function()
          io.popen("kill -INT $PPID"):close()
          %s
        end)
        print(ok, problem:match "interrupted!$", print == before, os.exit == exit)
      ]]):format(body))
      assert.equal("false\tinterrupted!\ttrue\ttrue\n", result.stdout, result.stderr)
    end)
  end
end)
