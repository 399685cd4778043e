local dkjson = require "dkjson"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local support = require "spec.profile.support"

local PROGRAMS = {
  ["every type, after lines that allocate nothing"] = [[
local function idle() end
for n = 1, 900 do
  idle()
  local empty = {}                          -- expect: table 900
  local n = n * 2
  local full = { n, x = n }                 -- expect: table 900
  local get = function() return empty end   -- expect: function 900
  local long = ("-"):rep(50)                -- expect: string 900
  long = long .. long                       -- expect: string 900
  local each = long:gmatch(".")             -- expect: userdata 900
end
local function fresh() return {} end        -- expect: table 250
local function by_tail_call() return fresh() end
for _ = 1, 250 do by_tail_call() end
]],
  ["closures, on the line where they begin"] = [[
for n = 1, 400 do
  local double = function()                 -- expect: function 400
    return 2 * n
  end
  local function half()                     -- expect: function 400
    return n / 2
  end
end
]],
  ["constructors that look alike"] = [[
local slots = { 0, 0 }
for n = 1, 900 do
  local made
  if n % 3 == 0 then
    made = {}                               -- expect: table 300
  elseif n % 3 == 1 then
    made = {}                               -- expect: table 300
  else
    made = {}                               -- expect: table 300
  end
  slots[1] = {}                             -- expect: table 900
  slots[2] = {}                             -- expect: table 900
end
]],
  ["coroutines that nest, fail and are closed"] = [[
local function inner()
  while true do
    coroutine.yield()
    local mine = {}                         -- expect: table 600
  end
end
local function outer()
  local step = coroutine.wrap(inner)        -- expect: thread 20
  for _ = 0, 30 do
    step()
    local between = {}                      -- expect: table 620
  end
  error({})                                 -- expect: table 20
end
for _ = 1, 20 do
  assert(not pcall(coroutine.wrap(outer)))  -- expect: thread 20
  collectgarbage()
  local after = {}                          -- expect: table 20
  local closer = { __close = function()
    local closing = {}                      -- expect: table 20
  end }
  local co = coroutine.create(function()
    local guard <close> = setmetatable({}, closer)
    coroutine.yield()
  end)
  coroutine.resume(co)
  coroutine.close(co)
  coroutine.wrap(string.rep)("c", 77)       -- expect: string 20
end
]],
  ["finalizers, also ones that resume a coroutine"] = [[
local count, ping = 0, coroutine.wrap(function()
  while true do coroutine.yield() end
end)
local class = { __gc = function()
  ping()
  count = count + 1
end }
local noisy = { __gc = function()
  local scrap = {}                          -- expect: table 800
end }
for _ = 1, 800 do
  setmetatable({}, class)                   -- expect: table 800
  setmetatable({}, noisy)                   -- expect: table 800
end
collectgarbage() collectgarbage()
assert(count == 800)
]],
  ["stacks that move, and overflow"] = [[
local function descend(depth)
  local here = {}                           -- expect: table 9003
  return depth > 0 and descend(depth - 1) + 1 or 0
end
descend(3000)
collectgarbage()
coroutine.wrap(descend)(3000)
descend(3000)
local function endless(a, b, c, d, e, f, g, h) return 1 + endless(a, b, c, d, e, f, g, h) end
assert(select(2, pcall(endless)):find("stack overflow"))
]],
  ["a collector that the program controls"] = [[
collectgarbage("stop")
local was_finalized = false
setmetatable({}, { __gc = function() was_finalized = true end })
for _ = 1, 9000 do local t = {} end         -- expect: table 9000
assert(not was_finalized and not collectgarbage("isrunning"))
collectgarbage("restart")
local mode = collectgarbage("generational")
for _ = 1, 9000 do local t = {} end         -- expect: table 9000
collectgarbage()
assert(was_finalized and collectgarbage(mode) == "generational")
]],
  ["a hook of the program's own"] = [[
local events = 0
debug.sethook(function() events = events + 1 end, "l")
for _ = 1, 60 do local t = {} end           -- expect: table 60
debug.sethook()
assert(events >= 60)
type({})
for _ = 1, 500 do
  events = events + 1
  local later = {}                          -- expect: table 500
end
]],
}

describe("the counts by line are exact for", function()
  for name, source in pairs(PROGRAMS) do
    it(name .. ", as a script", function()
      local profile, result = support.profile(source)
      assert.equal(0, result.status, result.stderr)
      support.assert_counts(source, profile)
    end)

    it(name .. ", as a function #long", function()
      support.assert_counts(source, gcsim.profile(assert(load(source, "=app")), { step = 100000 }))
    end)
  end
end)

-- With a mean gap of two bytes, every block is sampled, but Lua does not save its pc for them.
describe("sampling finds the same lines for", function()
  for name, source in pairs(PROGRAMS) do
    if not name:find("alike") then
      it(name, function()
        local profile, result = support.profile(source, "--sample 2")
        assert.equal(0, result.status, result.stderr)
        support.assert_counts(source, profile)
      end)
    end
  end
end)

describe("a profile", function()
  it("counts the bytes that Lua itself counts, with growth on the line that caused it", function()
    local profile, result = support.profile [[
collectgarbage() collectgarbage("stop")
local before = collectgarbage("count")
local list = { false }
for i = 1, 5000 do list[i] = i % 2 == 0 and {} or ("x"):rep(50 + i % 100) end
local bytes = (collectgarbage("count") - before) * 1024
io.write(("%d\n"):format(bytes))
]]
    local all, objects, between = 0, 0, 0
    for _, site in ipairs(profile.sites) do
      all, objects = all + site.bytes, objects + site.objects
      between = between + ((site.line == 3 or site.line == 4) and site.surviving_bytes or 0)
    end
    assert.same({ profile.bytes, profile.allocations }, { all, objects })
    -- Each collection that is forced while the collector is stopped leaves one table.
    assert.equal(tonumber(result.stderr:match("%d+")) - support.TABLE_BYTES, between)
    assert.is_true(support.site(profile, 3, "other").bytes <= 16)
    assert.is_true(support.site(profile, 4, "other").surviving_bytes > 8190 * 9)
  end)

  it("does not count the stacks that its own collections shrink", function()
    local profile = support.profile [[
local function descend(n) return n > 0 and 1 + descend(n - 1) or 0 end
descend(5000)
for _ = 1, 9000 do local t = {} end]]
    assert.equal(0, support.site(profile, 3, "other").objects)
    assert.is_true(support.site(profile, 1, "other").surviving_bytes > 0)
  end)

  -- Its strings must not keep growing: the search for a leak's holder allocates, uncounted.
  it("counts what an allocator below it counts", function()
    local shown = support.hosted(support.with_library [[
library.wrap()
for _, sample in ipairs { 1, 4096 } do
  local blocks, bytes
  local profile = gcsim.profile(function()
    local blocks_before, bytes_before = library.counts()
    for i = 1, 3000 do
      local list = {}
      for j = 1, i % 20 do list[j] = { i .. j } end
      coroutine.wrap(table.concat)({ ("x"):rep(i % 1100), i })
    end
    blocks, bytes = library.counts()
    blocks, bytes = blocks - blocks_before, bytes - bytes_before
  end, { sample = sample, step = 1 << 30 })
  -- Lua 5.4.4 makes a new block for a stack that a forced collection shrinks.
  print(blocks - profile.allocations <= profile.collections, blocks >= profile.allocations)
  print(math.abs(profile.bytes - bytes) <= 8000, bytes > 1e7, blocks > 90000)
end
library.unwrap()]])
    assert.equal(("true\ttrue\ntrue\ttrue\ttrue\n"):rep(2), shown)
  end)

  it("keeps chunks apart whose names differ only at a long name's end", function()
    local folder = ("/a/long/path"):rep(8)
    for prefix, pattern in pairs { ["@"] = "^%s$", ["="] = "^%s$", [""] = '^%%[string "%s"%%]$' } do
      local body = "for _ = 1, ... do local t = {} end"
      local few, many = load(body, prefix .. folder .. "1"), load(body, prefix .. folder .. "2")
      local sites = gcsim.profile(function()
        few(100)
        many(300)
      end).sites
      assert.same({ 300, 100 }, { sites[1].objects, sites[2].objects })
      assert.matches(pattern:format(folder .. "2"), sites[1].source)
    end
  end)

  it("keeps the lines exact when recursion makes more stacks than it keeps #long", function()
    local source = [[
local function tree(depth)
  local node = {}                           -- expect: table 262143
  if depth > 0 then
    tree(depth - 1)
    tree(depth - 1)
  end
end
tree(17)]]
    support.assert_counts(source, (support.profile(source)))
  end)

  for garbage, statement in pairs {
    tables = "local t = { x = 1 }",
    closures = "local f = function() return is_gone end",
    strings = "local s = long .. long",
  } do
    it("lets go of what only a dead register holds, among " .. garbage, function()
      local source = [[
local is_gone, long, rounds = false, ("l"):rep(50), 0
type(0, 0, 0, 0, 0, 0, setmetatable({}, { __gc = function() is_gone = true end }))
repeat
  rounds = rounds + 1
  STATEMENT
until is_gone or rounds == 2000
assert(is_gone and #long == 50)
]]
      local _, result = support.profile((source:gsub("STATEMENT", statement)))
      assert.equal(0, result.status, result.stderr)
    end)
  end

  it("holds nothing of gcsim's own", function()
    local profile = support.profile "assert(not package.loaded.gcsim and not package.loaded.dkjson)"
    assert.is_true(profile.bytes < 4000)
    for _, site in ipairs(profile.sites) do
      assert.equal("app.lua", site.source)
    end
  end)

  it("tells the callers of one constructor apart", function()
    local source = [[
local function new() return {} end
local function point() local p = new() return p end
for _ = 1, 300 do point() end
for _ = 1, 200 do pcall(point) end
for _ = 1, 100 do new() end
]]
    local function counts(frames)
      local found = {}
      for _, site in ipairs(support.profile(source, "--frames " .. frames).sites) do
        if site.type == "table" and site.line == 1 then
          local lines = { 1 }
          for index, caller in ipairs(site.callers or {}) do
            lines[index + 1] = caller.line
          end
          found[table.concat(lines, "<")] = site.objects
        end
      end
      return found
    end
    assert.same({ ["1"] = 600 }, counts(1))
    assert.same({ ["1<2"] = 500, ["1<5"] = 100 }, counts(2))
    assert.same({ ["1<2<3"] = 300, ["1<2<4"] = 200, ["1<5"] = 100 }, counts(16))
  end)

  it("keeps chunks apart although one takes the memory of another", function()
    local profile = support.profile [[
for i = 1, 50 do
  load(("for _ = 1, %d do local t = {} end"):format(i), ("@chunk%02d"):format(i))()
  collectgarbage()
end
string.dump(load("return {}"), true)
load(string.dump(load("for _ = 1, 77 do local t = {} end"), true))()
]]
    local chunks = 0
    for _, site in ipairs(profile.sites) do
      if site.type == "table" and site.source ~= "app.lua" then
        chunks = chunks + 1
        assert.equal(site.source == "?" and 77 or tonumber(site.source:match("%d+")), site.objects)
      end
    end
    assert.equal(51, chunks)
  end)

  it("gathers the lines beyond its limit in one site #long", function()
    local result = support.run(
      "for i = 1, 41000 do load('return {}', '=' .. i)() end",
      "gcsim profile --format csv app.lua"
    )
    local further = tonumber(result.stdout:match("\n%(further lines%),0,table,(%d+)"))
    assert.equal(41000, further + select(2, result.stdout:gsub("\n%d+,1,table,1,", "")))
  end)

  it("says that the program stopped the collector, and has no note otherwise", function()
    local profile, result = support.profile(PROGRAMS["a collector that the program controls"])
    assert.near(9000 * support.TABLE_BYTES, profile.stopped_bytes, 2 * profile.step_bytes)
    assert.matches("stopped the collector", result.stderr)
    assert.equal("", select(2, support.profile(PROGRAMS["a hook of the program's own"])).stderr)
  end)
end)

describe("gcsim.profile", function()
  local function churn()
    for _ = 1, 1000 do
      local _ = {}
    end
  end

  it("returns the fields that the command writes", function()
    local function keys(t)
      return require("gcsim.tables").keys(t)
    end
    local called, written = gcsim.profile(churn), support.profile "local t = {}"
    assert.same(keys(written), keys(called))
    assert.same(keys(written.sites[1]), keys(called.sites[1]))
  end)

  it("counts only the function, and none of its callers", function()
    local profile = gcsim.profile(churn, { frames = 5 })
    assert.same(
      { 1000, 1000 * support.TABLE_BYTES },
      { profile.sites[1].objects, profile.sites[1].bytes }
    )
    assert.is_nil(profile.sites[1].callers)
    assert.equal(0, gcsim.profile(function() end).peak_live_bytes // 1000)
  end)

  it("follows a coroutine from before, and leaves no hook on one that outlives it", function()
    local function body()
      while true do
        coroutine.yield(churn())
      end
    end
    local wrapped, created, young = coroutine.wrap(body), coroutine.create(body), nil
    wrapped()
    local profile = gcsim.profile(function()
      wrapped()
      coroutine.resume(created)
      young = coroutine.create(body)
    end)
    assert.equal(2000, profile.sites[1].objects)
    assert.equal(debug.getinfo(churn, "S").linedefined + 2, profile.sites[1].line)
    assert(coroutine.resume(young))
    assert.is_nil(debug.gethook(young))
  end)

  it("counts only the growth of a block from before", function()
    local list = {}
    for i = 1, 1024 do
      list[i] = i
    end
    local profile = gcsim.profile(function()
      for i = 1025, 4096 do
        list[i] = i
      end
    end)
    local site = profile.sites[1]
    assert.same({ debug.getinfo(1, "l").currentline - 4, 4096 }, { site.line, #list })
    if _VERSION == "Lua 5.4" then -- Lua 5.5 makes a new array each time
      assert.same({ 0, 3072 * 16, 3072 * 16 }, { site.objects, site.bytes, site.peak_live_bytes })
    end
  end)

  for _, depth in ipairs { 50, 3000 } do
    it("finds nothing in a warm function that only recurses, to a depth of " .. depth, function()
      local source = [[
local function descend(n) return n > 0 and 1 + descend(n - 1) or 0 end
local function work() descend(DEPTH) end
collectgarbage("stop")
work()
io.write(gcsim.profile(work).allocations)]]
      assert.equal("0", support.hosted((source:gsub("DEPTH", depth))))
    end)
  end

  it("passes an error on, and puts back the hook that was there", function()
    local function hook() end
    debug.sethook(hook, "r", 5000)
    local problem = {}
    local ok, raised = pcall(gcsim.profile, function()
      error(problem)
    end)
    local restored = { debug.gethook() }
    debug.sethook()
    assert.is_true(not ok and raised == problem)
    assert.same({ hook, "r", 5000 }, restored)
    assert.equal(1000, gcsim.profile(churn).sites[1].objects)
  end)

  it("lets the function close the state with os.exit", function()
    local source = 'require("gcsim").profile(function() local t = {} os.exit(7, true) end)'
    assert.equal(7, support.run(source, "lua5.4 app.lua").status)
  end)

  it("works within a coroutine", function()
    assert.equal(1000, coroutine.wrap(gcsim.profile)(churn).sites[1].objects)
  end)

  it("writes a trace and a snapshot #long", function()
    local folder, kept = files.folder(), {}
    local profile = gcsim.profile(function()
      for i = 1, 100 do
        kept[i] = ("k"):rep(975)
      end
    end, { trace = folder .. "/t", snapshot = folder .. "/s" })
    local vm <close> = gcsim.new()
    vm:replay(folder .. "/t")
    assert.equal(profile.peak_live_bytes, vm:collect().live_bytes)
    local strings = dkjson.decode(files.read(folder .. "/s")).strings
    local name = profile.sites[1].source .. ":" .. profile.sites[1].line
    assert.is_true(#kept == 100 and require("gcsim.tables").contains(strings, name))
  end)

  for message, arguments in pairs {
    ["must be a function, not a string"] = { "app.lua" },
    ["frames must be an integer from 1 to 16, not 0"] = { churn, { frames = 0 } },
    ["unknown setting 'frame'"] = { churn, { frame = 2 } },
    ["cannot be sampled"] = { churn, { trace = "t", sample = 100 } },
    ["trace must be a path"] = { churn, { trace = true } },
    ["cannot write /no/such/folder"] = { churn, { trace = "/no/such/folder" } },
    ["already being taken"] = {
      function()
        gcsim.profile(churn)
      end,
    },
  } do
    it("refuses with: " .. message, function()
      assert.error_matches(function()
        gcsim.profile(table.unpack(arguments))
      end, message, 1, true)
    end)
  end
end)
