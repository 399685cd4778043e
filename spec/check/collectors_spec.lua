local dkjson = require "dkjson"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"
local process = require "spec.support.process"

local FEW = { programs = 0, depth = 20 }

local function own(name)
  return ("spec/check/collectors/%s.lua"):format(name)
end

local function check(path, settings, options)
  options = options or {}
  options.collector = path
  return gcsim.check(nil, options, settings)
end

-- A copy of a right collector, and of the module beside it, with one piece of text replaced.
local function broken(name, old, new)
  local folder, replaced = files.folder(), 0
  for file, path in pairs { ["mine.lua"] = own(name), ["blocks.lua"] = own("blocks") } do
    local source = files.read(path)
    local first, last = source:find(old, 1, true)
    replaced = replaced + (first and 1 or 0)
    source = first and source:sub(1, first - 1) .. new .. source:sub(last + 1) or source
    files.write(folder .. "/" .. file, source)
  end
  assert.equal(1, replaced)
  return folder .. "/mine.lua"
end

describe("the check passes the collector", function()
  for name, case in pairs {
    sweeping = { space = "growing" },
    semispaces = { space = "constant" },
    counting = { space = "growing", leaks = "cycles", left_out = "whether dead cycles are freed" },
  } do
    it(name .. " #long", function()
      local verdict = check(own(name), { leaks = case.leaks, depth = 1000, programs = 50 })
      assert.is_true(verdict.ok, verdict.scenario)
      assert.same({ "linear", case.space }, { verdict.time, verdict.space })
      assert.same({ case.left_out }, verdict.left_out)
    end)
  end

  it("that never frees, but only with leaks all #long", function()
    local path = broken("sweeping", ", collect = collect", "")
    assert.equal("garbage", check(path, { leaks = "cycles" }).fault)
    local verdict = check(path, { leaks = "all", programs = 5, depth = 20 })
    assert.is_true(verdict.ok, verdict.scenario)
    assert.equal("whether garbage is freed", verdict.left_out[#verdict.left_out])
  end)
end)

describe("the check catches a collector that", function()
  -- stylua: ignore
  for name, case in pairs {
    ["skips the first slot"] = { "lost", "sweeping", "slot = 1", "slot = 2" },
    ["keeps its marks"] = { "garbage", "sweeping", "        mem[at] = 0\n      end\n      at",
      "end at" },
    ["marks in a data word"] = { "corrupt", "sweeping", "mem[obj] = 1",
      "mem[obj], mem[obj + 1] = 1, 0" },
    ["sweeps a word too far"] = { "bounds", "sweeping", "local at = 1\n    while at <= size do",
      "local at = 1 while at <= size + 1 do" },
    ["takes nil for an object"] = { "address", "sweeping", "obj ~= 0 and ", "" },
    ["follows cycles #long"] = { "overflow", "sweeping", " and mem[obj] == 0", "" },
    ["never merges free blocks #long"] = { "full", "sweeping", "while mem[at] < 0", "while false" },
    ["sweeps on the spot #long"] = { "endless", "sweeping",
      "      at = at + blocks.length(at)\n    end\n  end\n\n  return", "end end return" },
    ["misspells collect"] = { "load", "sweeping", "collect = collect", "colect = collect" },
    ["indexes nil"] = { "error", "sweeping", "blocks.release(at)", "block.release(at)" },
    ["misuses the library"] = { "error", "semispaces", "dirty[#dirty + 1] = at",
      "table.insert(drity, at)" },
    ["misuses setmetatable"] = { "error", "semispaces", "dirty[#dirty + 1] = at",
      "setmetatable(mem, {})" },
    ["misuses a coroutine"] = { "error", "semispaces", "dirty[#dirty + 1] = at",
      "coroutine.wrap(nil)" },
    ["asserts"] = { "error", "semispaces", "dirty[#dirty + 1] = at", "assert(false)" },
    ["leaves a second pointer behind"] = { "stale", "semispaces",
      "        end\n        mem[holder] = mem[obj]",
      "mem[holder] = mem[obj] end" },
    ["has no barrier"] = { "lost", "semispaces", "dirty[#dirty + 1] = at", "" },
    ["remembers a value for its slot"] = { "lost", "semispaces", "dirty[#dirty + 1] = at",
      "dirty[#dirty + 1] = value" },
    ["leaves its roots as they were"] = { "stale", "semispaces", "fix(root)",
      "local was = mem[root] fix(root) mem[root] = was" },
    ["counts no roots"] = { "lost", "counting", "write(_, at, value)",
      "write(obj, at, value) if obj == 0 and value ~= 0 then mem[value] = 1 return end" },
    ["allocates a word too many"] = { "overlap", "semispaces", "start + room", "start + room + 2" },
    ["collects in alloc"] = { "protocol", "semispaces", "local at = top",
      "gc.collect() local at = top" },
    ["counts down before up"] = { "lost", "counting", "add(value, 1)\n    add(mem[at], -1)",
      "if value ~= mem[at] then add(mem[at], -1) add(value, 1) end" },
    ["frees no children"] = { "garbage", "counting", "add(mem[obj + slot], -1)", "" },
  } do
    it(name, function()
      local fault, right = case[1], case[2]
      local path = broken(table.unpack(case, 2))
      local leaks = right == "counting" and "cycles" or nil
      local verdict = check(path, { programs = 0, depth = 20, leaks = leaks })
      assert.equal(fault, verdict.fault, verdict.error)
      if fault ~= "garbage" and fault ~= "full" then
        assert.matches("^/.*%.lua:%d+: ", verdict.error)
      end
      if fault ~= "load" then
        assert.is_true(#verdict.program <= 8, verdict.scenario)
        local scenario = files.temp("failure.lua", verdict.scenario)
        assert.is_false(pcall(gcsim.run, scenario, { collector = path }))
        assert.is_table(gcsim.run(scenario, { collector = own(right) }).stats)
      end
    end)
  end

  it("leaks a cycle, and says which flag allows that", function()
    local verdict = check(own("counting"), FEW)
    assert.equal("garbage", verdict.fault)
    assert.matches("^pair 1 at 1 is garbage.*%-%-leaks cycles", verdict.error)
  end)

  it("searches from the start for each object, if time must be linear #long", function()
    local path = broken("sweeping", "search(cursor, words) or ", "")
    local verdict = check(path, { programs = 0, time = "linear", timeout = 3 })
    assert.equal("time", verdict.fault, verdict.error)
    assert.near(100, verdict.growth.work.factor, 20)
  end)

  it("makes room for the whole graph at once, if space must be constant #long", function()
    local spare = "local spare = {} for i = 1, 11000 do spare[i] = 0 end "
    local path = broken(
      "semispaces",
      "function gc.alloc(words)",
      spare .. "function gc.alloc(words) local _ = spare"
    )
    assert.equal("space", check(path, { programs = 0, depth = 1000, space = "constant" }).fault)
  end)

  it("goes wrong only in the heap that the user names #long", function()
    local path = broken("semispaces", "size // 2", "size == 1000 and 600 or size // 2")
    assert.is_true(check(path, FEW).ok)
    assert.matches("heap_size = 8000", check(path, FEW, { heap_size = 8000 }).scenario)
  end)
end)

describe("the check overruns", function()
  local REMEMBER = "dirty[#dirty + 1] = at"
  -- stylua: ignore
  for name, case in pairs {
    ["a remembered set of 64 slots"] = { 65, "if #dirty < 64 then " .. REMEMBER .. " end" },
    ["one of 1,024 that overwrites its oldest #long"] = { 1025,
      "if #dirty == 1024 then table.remove(dirty, 1) end " .. REMEMBER },
    ["one of 100,000 #long"] = { 110000,
      "if #dirty < 100000 then " .. REMEMBER .. " end", 5 },
  } do
    it(name, function()
      local path = broken("semispaces", REMEMBER, case[2])
      local verdict = check(path, { programs = 0, timeout = case[3] })
      assert.same({ ("adopters(vm, %d, 1)"):format(case[1]) }, verdict.program)
    end)
  end

  it("a count of one byte #long", function()
    local path = broken("counting", "mem[obj] + change", "(mem[obj] + change) % 256")
    assert.equal("lost", check(path, { programs = 0, leaks = "cycles" }).fault)
  end)
end)

describe("the check says that gcsim has no read barrier", function()
  -- stylua: ignore
  for name, case in pairs {
    ["asks for one"] = { "  return gc", "gc.read = print return gc" },
    ["copies as it allocates"] = { "local at = top",
      "if top > 1 then mem:move(1, top) end local at = top" },
    ["leaves some slots for later"] = { "fix(scan + slot)",
      "if mem[scan + slot] ~= 0 and mem[mem[scan + slot]] == 0 then fix(scan + slot) end" },
  } do
    it("to a collector that " .. name, function()
      local verdict = check(broken("semispaces", table.unpack(case)), FEW)
      assert.matches("gcsim has no read barrier", verdict.error)
    end)
  end
end)

describe("the setting kind", function()
  local function verdict_on(path, kind)
    local leaks = path:find("counting") and "cycles" or nil
    return check(path, { programs = 0, depth = 1, kind = kind, leaks = leaks })
  end

  for name, kinds in pairs {
    sweeping = { ["non-moving"] = true },
    semispaces = { copying = true, generational = true },
    counting = { ["non-moving"] = true, counting = true },
  } do
    it("knows what " .. name .. " is, and what it is not #long", function()
      for _, kind in ipairs { "non-moving", "copying", "counting", "generational" } do
        local verdict = verdict_on(own(name), kind)
        assert.equal(not kinds[kind] and "kind" or nil, verdict.fault, kind)
      end
    end)
  end

  it("fails a minor collection that is a full one, with a scenario that does too", function()
    local path = broken("semispaces", "  return gc", "gc.minor = gc.collect return gc")
    local verdict = verdict_on(path, "generational")
    assert.matches("must pass over the old objects", verdict.error)
    local scenario = files.temp("failure.lua", verdict.scenario)
    assert.matches("must pass over", select(2, pcall(gcsim.run, scenario, { collector = path })))
    assert.is_table(gcsim.run(scenario, { collector = own("semispaces") }).stats)
  end)

  it("is refused for a marker", function()
    inspect.raises("kind is for a collector", gcsim.check, print, nil, { kind = "copying" })
  end)
end)

describe("nothing hangs the check, not a collector that", function()
  local LOOP = "while true do end"
  -- stylua: ignore
  for name, case in pairs {
    ["loops as it is made"] = { "load", "local gc = {}", LOOP .. " local gc" },
    ["loops in alloc"] = { "endless", "local at = top", LOOP .. " local at" },
    ["loops in its barrier"] = { "endless", "dirty[#dirty + 1] = at", LOOP },
    ["loops around pcall"] = { "endless", "local scan = to",
      "while true do pcall(function() " .. LOOP .. " end) end local scan" },
    ["moves for ever"] = { "endless", "mem:move(obj, to)", "while true do mem:move(obj, obj) end" },
    ["fills a table"] = { "endless", "dirty[#dirty + 1] = at",
      "while true do dirty[#dirty + 1] = {} end" },
    ["exits"] = { "error", "local scan = to", "os.exit(0) local scan" },
    ["yields"] = { "error", "local scan = to", "coroutine.yield() local scan" },
    ["never has room"] = { "full", "at + words <= start + room", "false" },
  } do
    it(name .. " #long", function()
      local verdict = check(broken("semispaces", case[2], case[3]), FEW)
      assert.equal(case[1], verdict.fault, verdict.error)
    end)
  end
end)

describe("gcsim check --collector", function()
  it("writes a scenario, and suggests commands that show the fault again", function()
    local folder = broken("semispaces", "dirty[#dirty + 1] = at", ""):match("^(.*)/")
    local report = process.run("gcsim check --collector mine.lua", { cwd = folder })
    assert.equal(1, report.status)
    local message, show, run = report.stdout:match("\n\n(mine.lua:.-)\n\n.-: +(.-)\n.-: (.*)")
    assert.matches(message, process.run(show, { cwd = folder }).stderr, 1, true)
    assert.matches("<html", files.read(folder .. "/gcsim-failures/mine-failure.html"))
    assert.matches(message, process.run(run, { cwd = folder }).stderr, 1, true)
  end)

  it("takes a folder, a list, or the files that the shell has expanded", function()
    local a, b, c = own("counting"), own("semispaces"), own("sweeping")
    for _, arguments in ipairs { "spec/check/collectors", ("%s,%s %s"):format(a, b, c) } do
      local line = "gcsim check --programs 0 --depth 1 --timeout 0.01 --format json --collector "
      local names = {}
      for row in process.run(line .. arguments).stdout:gmatch("[^\n]+") do
        names[#names + 1] = dkjson.decode(row).collector
      end
      assert.same({ a, b, c }, names)
    end
  end)

  it("refuses a marker or a built-in collector beside one in Lua", function()
    for _, more in ipairs { "--collector copying", "--strategy spec/check/right/stack.lua" } do
      local result = process.run(("gcsim check --collector %s %s"):format(own("sweeping"), more))
      assert.same({ 2, "" }, { result.status, result.stdout }, result.stderr)
    end
    inspect.raises("cannot use", gcsim.check, print, { collector = own("sweeping") })
  end)

  it("refuses max_heap, under which any collector would seem to be full too soon", function()
    inspect.raises("no max_heap", check, own("sweeping"), FEW, { max_heap = 10 })
  end)

  it("is suggested for a collector that is given as a marker", function()
    local output = files.folder() .. "/"
    local result = process.gcsim { "check", own("semispaces"), "--output", output }
    assert.matches("check it with --collector", result.stderr, 1, true)
    result = process.gcsim { "check", "--collector", "spec/check/right/stack.lua" }
    assert.matches("check it without --collector", result.stderr, 1, true)
  end)

  it("gives the size of the heap, and explains each routine that the program calls", function()
    local path = broken("semispaces", "start + room", "start + room + 2")
    local report = process.gcsim { "check", "--collector", path, "--output", files.folder() }.stdout
    assert.matches("in a heap of 64 words\n\n    -- fill(vm, slots): records of", report, 1, true)
    local writer = require "gcsim.check.writer"
    for verb in pairs(require "gcsim.check.programs.routines") do
      local legend = writer.legend { operations = { { verb }, { "pop" }, { verb } } }
      assert.matches("^%-%- " .. verb .. "%(vm[%l, ]*%): %l[^\n]+$", table.concat(legend, "\n"))
    end
  end)
end)

describe("the assertion correct_collector", function()
  require "gcsim.busted"

  it("takes a function or a file, and shows the shrunk program when it fails #long", function()
    assert.is_correct_collector(dofile(own("semispaces")), nil, FEW)
    assert.error_matches(function()
      assert.is_correct_collector(own("counting"))
    end, "Expected the collector to be correct.*is garbage.*vm:set%(a, 1, a%)")
  end)

  it("does not take a missing file for a wrong collector", function()
    assert.error_matches(function()
      assert.is_not_correct_collector(own("misspelt"))
    end, "cannot open")
  end)

  it("blames its caller for a setting among the options", function()
    local ok, message = pcall(function()
      assert.is_correct_collector(own("counting"), { leaks = "cycles" })
    end)
    assert.is_false(ok)
    assert.matches("collectors_spec.lua:%d+: leaks is no option, but a setting", message)
  end)
end)
