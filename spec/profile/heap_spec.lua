local dkjson = require "dkjson"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local support = require "spec.profile.support"

local SLOT_BYTES = _VERSION == "Lua 5.4" and 16 or 9
local LINK_BYTES = support.TABLE_BYTES + (_VERSION == "Lua 5.4" and 16 or 13) -- of `{ t }`

-- Each string is 500 bytes with its header, so a round allocates 1,500.
local RINGS = ([[
local near, far = {}, {}
for i = 1, 800 do near[i], far[i] = 0, 0 end
for round = 0, 11999 do
  local _ = #("a"):rep(475)
  near[round % 80 + 1] = ("b"):rep(475)
  far[round % 800 + 1] = ("c"):rep(475)
end
]]):gsub("475", 500 - support.STRING_BYTES)

describe("lifetimes", function()
  local profile
  setup(function()
    profile = support.profile(RINGS)
  end)

  it("are right to within a step", function()
    assert.is_true(profile.step_bytes < 26000)
    for line, lifetime in pairs { [4] = 0, [5] = 80 * 1500, [6] = 800 * 1500 } do
      assert.near(lifetime, support.site(profile, line, "string").lifetime_p50, profile.step_bytes)
    end
  end)

  it("are right to within a step for a block that is far larger than one", function()
    local found = support.profile [[
      local base, kept = ("x"):rep(1e6), nil
      for _ = 1, 20 do local _ = #(base .. "!") end
      for _ = 1, 20 do kept = base .. "!" end]]
    assert.near(0, support.site(found, 2, "string").lifetime_p50, found.step_bytes)
    assert.near(1e6, support.site(found, 3, "string").lifetime_p50, found.step_bytes)
  end)

  for name, start in pairs {
    ["has stopped the collector"] = "collectgarbage('stop') ",
    ["has a hook of its own"] = "debug.sethook(print, '', 1e9) ",
    ["has a hook on every line"] = "debug.sethook(type, 'l') ",
  } do
    it("are right in a program that " .. name, function()
      local found = support.profile(start .. RINGS:gsub("11999", "3999"))
      for line, lifetime in pairs { [4] = 0, [5] = 80 * 1500, [6] = 800 * 1500 } do
        assert.near(lifetime, support.site(found, line, "string").lifetime_p50, found.step_bytes)
      end
    end)
  end

  it("end with the program, whose locals count as live, and nothing else", function()
    for _, ending in ipairs { "", "return", "return first", "return 1, 2", "return print()" } do
      local found = support.profile([[
local function fill() local rows = {} for i = 1, 500 do rows[i] = {} end return rows end
local first = ("a"):rep(100)
local first = ("b"):rep(200)
select("#", 1, 2, 3, 4, 5, 6, fill())
]] .. ending)
      local left = {}
      for line, type in ipairs { "table", "string", "string" } do
        left[line] = support.site(found, line, type).surviving_bytes
      end
      assert.same({ 0, 100 + support.STRING_BYTES, 200 + support.STRING_BYTES }, left, ending)
    end
  end)

  it("give the live peak of each site, and of all", function()
    assert.near(800 * 500, support.site(profile, 6, "string").peak_live_bytes, 500)
    assert.equal(800 * 500, support.site(profile, 6, "string").surviving_bytes)
    assert.near(880 * 500 + 2 * 1024 * SLOT_BYTES, profile.peak_live_bytes, 3000)
  end)

  it("give the survival curve", function()
    local shares = {}
    for _, point in ipairs(profile.survival) do
      shares[point.age] = point.share
    end
    assert.is_nil(shares[1 << 14], "below a step nothing is known")
    assert.near(2 / 3, shares[1 << 16], 0.01)
    assert.near(1 / 3, shares[1 << 19], 0.01)
    assert.near(880 / 36000, shares[1 << 21], 0.01)
  end)

  it("leave a timeline of bounded length that has the peak", function()
    local highest, before = 0, 0
    for _, point in ipairs(profile.timeline) do
      assert.is_true(point.bytes >= before)
      highest, before = math.max(highest, point.live_bytes), point.bytes
    end
    assert.is_true(profile.collections > 700 and #profile.timeline <= 257)
    assert.same({ profile.peak_live_bytes, profile.bytes }, { highest, before })
  end)
end)

describe("a leak", function()
  -- `work` runs for i from 1 to 8,000, on line 6, beside steady garbage.
  local function leaks_of(work, ending)
    local source = ([[
local function text(bytes) return ("x"):rep(bytes - %d) end
local function main()
  local t = {} math.randomseed(1)
  for i = 1, 8000 do
    local garbage = text(1000)
    %s
  end
end
main()
%s]]):format(support.STRING_BYTES, work, ending or "")
    return support.profile(source, "--frames 2").leaks
  end

  for name, case in pairs {
    ["that is steady"] = { "t[i] = text(100)", 800000 },
    ["that is slow"] = { "if i % 40 == 0 then t = { t } end", 200 * LINK_BYTES },
    ["that begins halfway"] = { "if i > 4000 then t = { t } end", 4000 * LINK_BYTES },
    ["that comes in bursts"] = { "if i % 1000 == 900 then t[i] = text(9025) end", 8 * 9025 },
    ["of numbers, in a table that doubles"] = { "t[i] = i", 8192 * SLOT_BYTES },
    ["that is gone before a last report"] = { "t = { t }", 8000 * LINK_BYTES, "text(200000)" },
    ["on a line that also fills a ring"] = {
      "t[i % 4 == 0 and -i or i % 20] = text(200)",
      2015 * 200,
    },
  } do
    it(name .. " is found within 5%", function()
      local leak = assert(leaks_of(case[1], case[3])[1])
      assert.equal(6, leak.line == 1 and leak.callers[1].line or leak.line)
      assert.near(case[2], leak.growth_bytes, 0.05 * case[2])
      assert.equal("local t", leak.held_by)
    end)
  end

  for name, work in pairs {
    ["data that is built first"] = "if i < 1500 then t[i] = text(500) end",
    ["a result that is built last"] = "if i > 7000 then t[i] = text(100) end",
    ["a ring"] = "t[i % 300 + 1] = text(500)",
    ["a ring that fills by halfway"] = "t[i % 4000 + 1] = text(100)",
    ["a ring of random sizes"] = "t[i % 50 + 1] = text(math.random(70, 1000))",
    ["a cache of random keys"] = "local k = math.random(1000) t[k] = t[k] or text(100)",
    ["batches"] = "if i % 2700 == 1 then t = {} end t[#t + 1] = text(100)",
    ["a weak table"] = "t[i] = setmetatable(t, { __mode = 'v' }) and {}",
  } do
    it("is not found in " .. name, function()
      assert.same({}, leaks_of(work))
    end)
  end

  for name, source in pairs {
    ["on two lines in turn"] = [[
      local log = ""
      for i = 1, 1000 do
        if i % 3 == 0 then log = log .. ("x"):rep(100)
        else log = log .. ("y"):rep(100) end
      end]],
    ["that begins late"] = [[
      local kept = {}
      for _ = 1, 4000 do local garbage = ("x"):rep(1000) end
      for i = 1, 900 do kept[i] = ("y"):rep(1000) end]],
    ["through a constructor that batches share"] = [[
      local function new() return ("x"):rep(1000) end
      local kept, batch = nil, {}
      for i = 1, 5000 do
        batch[#batch + 1] = new()
        if i % 500 == 0 then batch = {} end
        if i % 10 == 0 then kept = { new(), kept } end
      end]],
  } do
    it(name .. " gets a remark", function()
      local shown = support.run(source, "gcsim profile app.lua").stdout
      assert.matches("The live heap rises by [%d.]+ kB or more", shown)
      assert.is_nil(shown:find("No line's live bytes"))
    end)
  end

  it("gets no remark where batches only come and go", function()
    local source = "for _ = 1, 10 do local t = {} for i = 1, 300 do t[i] = ('x'):rep(1000) end end"
    assert.matches("No line's live bytes", support.run(source, "gcsim profile app.lua").stdout)
  end)

  local KEPT = "local kept\nfor _ = 1, 20000 do\n  kept = { next = kept }\nend"
  for name, case in pairs {
    ["after a load of a few large blocks"] = {
      "local data = {} for i = 1, 200 do data[i] = ('x'):rep(100000) end " .. KEPT,
    },
    ["of large blocks, after a load of many small ones"] = {
      "local data, kept = {}, {} for i = 1, 30000 do data[i] = {} end\nfor i = 1, 300 do\n"
        .. "kept[i] = ('x'):rep(100000) end",
    },
    ["in a program that has stopped the collector"] = { "collectgarbage 'stop' " .. KEPT },
    ["of a queue that another line began"] = {
      "local kept = { 0 }\nfor i = 1, 20000 do local _ = ('x'):rep(100) .. i\n"
        .. "kept[#kept + 1] = i end",
    },
    ["by sampling"] = { KEPT, "--sample 4096" },
  } do
    it("is found " .. name .. ", and nothing else is", function()
      local leaks = support.profile(case[1], case[2]).leaks
      assert.same({ 1, 3, "local kept" }, { #leaks, leaks[1].line, leaks[1].held_by })
    end)
  end

  it("is found beside a large heap from before the profile", function()
    local data, kept = ("x"):rep(10e6), nil
    local found = gcsim.profile(function()
      for _ = 1, 15000 do
        kept = { next = kept }
      end
    end)
    assert.same({ 1, 10e6 }, { #found.leaks, #data })
  end)

  for holder, source in pairs {
    ["_G.sessions > by_id"] = [[
      sessions = { by_id = {} }
      for i = 1, 5000 do sessions.by_id[i] = {} end]],
    ["_G.remember > seen"] = [[
      do local seen = {} function remember(i) seen[i] = ("s"):rep(99) end end
      for i = 1, 5000 do remember(i) end]],
    ["package.loaded.cache > [2]"] = [[
      package.loaded.cache = { {}, {} }
      for i = 1, 5000 do package.loaded.cache[i % 5 == 0 and 1 or 2][i] = { i } end]],
    ["_G.owner > deep > inside"] = [[
      watched = setmetatable({}, { __mode = "v" }) owner = { deep = { inside = {} } }
      for i = 1, 5000 do owner.deep.inside[i] = { i, i, i }
        watched[i % 100] = owner.deep.inside end]],
    ["_G.task > backlog"] = [[
      task = coroutine.create(function() local backlog = {}
        for i = 1, 5000 do backlog[i] = {} coroutine.yield() end end)
      for _ = 1, 5000 do coroutine.resume(task) end]],
  } do
    it("is held by " .. holder, function()
      assert.equal(holder, support.profile(source).leaks[1].held_by)
    end)
  end

  it("is not denied when there was too little to judge", function()
    local source = "kept = {} for i = 1, 100 do kept[i] = {} end"
    local shown = support.run(source, "gcsim profile app.lua").stdout
    assert.matches("too little to judge", shown)
    assert.is_nil(shown:find("No line's"))
    assert.is_false(support.profile(source).leaks_judged)
  end)
end)

describe("--trace", function()
  local profile, result
  setup(function()
    profile, result = support.profile((RINGS:gsub("11999", "2999")), "--trace app.trace")
  end)

  it("replays to the same live heap, with each site as a class", function()
    local vm <close> = gcsim.new()
    vm:replay(result.folder .. "/app.trace")
    local trace = files.read(result.folder .. "/app.trace")
    local padding = vm:collect().live_bytes - profile.timeline[#profile.timeline].live_bytes
    assert.is_true(padding >= 0 and padding < 16 * select(2, trace:gsub(" S16 ", "")))
    local class = trace:match("%% (C%d+) is app.lua:5, string\n")
    assert.equal(3000, select(2, trace:gsub("S500 N0 " .. class .. "\n", "")))
  end)

  it("gives each object the 16 bytes that GarCoSim writes into it", function()
    local smallest = math.huge
    for bytes in files.read(result.folder .. "/app.trace"):gmatch(" S(%d+) ") do
      smallest = math.min(smallest, tonumber(bytes))
    end
    assert.equal(16, smallest)
  end)

  for _, command in ipairs { "run", "compare --repeat 1 --collector all", "minheap" } do
    it("makes " .. command .. " say what means nothing without edges", function()
      local replayed = process.run("gcsim " .. command .. " app.trace", { cwd = result.folder })
      assert.equal(0, replayed.status, replayed.stderr)
      assert.matches("has no edges.*Mark times.* mean nothing", replayed.stderr)
    end)
  end

  it("reports a full disk #long", function()
    if not files.exists("/dev/full") then
      return pending("there is no /dev/full")
    end
    local full = support.run(RINGS, "gcsim profile --trace /dev/full app.lua")
    assert.equal(1, full.status)
    assert.matches("cannot write /dev/full: No space", full.stderr)
    full = support.run(RINGS, "gcsim profile --snapshot /dev/full app.lua")
    assert.matches("^gcsim: /dev/full: cannot write the file: No space", full.stderr)
  end)
end)

describe("--snapshot", function()
  local function counts_by_label(folder, path)
    local inspected =
      process.run("gcsim inspect --by label --format json " .. path, { cwd = folder })
    local counts = {}
    for _, label in ipairs(dkjson.decode(inspected.stdout).labels) do
      counts[label.label] = label.count
    end
    return counts
  end

  it("has the heap near its peak, named by line, also where a coroutine holds it", function()
    local source = [[
local early = {}
for i = 1, 300 do early[i] = { i } end
coroutine.wrap(function()
  local spike = {}
  for i = 1, 2000 do spike[i] = ("s"):rep(475) end
end)()
for _ = 1, 20000 do local t = {} end      -- expect: table 20000
]]
    local profile, result = support.profile(source, "--snapshot app.heapsnapshot")
    support.assert_counts(source, profile)
    assert.equal(support.profile(source).sites[1].bytes, profile.sites[1].bytes)
    local counts = counts_by_label(result.folder, "app.heapsnapshot")
    assert.equal(300, counts["app.lua:2"])
    assert.is_true(counts["app.lua:5"] > 2000 * 0.85)
    assert.is_true(profile.snapshot_live_bytes * 1.1 >= profile.peak_live_bytes)
  end)

  it("keeps the file's name and line in what inspect shows of a long path", function()
    local folder = ("long/"):rep(20)
    local line = "mkdir -p %s && mv app.lua %s && gcsim profile --snapshot s.heapsnapshot %sapp.lua"
    line = line:format(folder, folder, folder) .. " >out && gcsim inspect s.heapsnapshot --by label"
    local shown = support.run("kept = {}\nfor i = 1, 2000 do kept[i] = {} end", line).stdout
    assert.matches(" 2,000 +[%d.]+ kB +…/long/[long/]*app.lua:2\n", shown)
  end)

  it("says when it lacks much of what was live", function()
    local _, result = support.profile("kept = load(('x = 1 '):rep(50000))", "--snapshot s")
    assert.matches("s has [%d.]+ kB of the [%d.]+ kB that were live", result.stderr)
  end)

  it("is refused from Lua before the function runs, if it cannot be written", function()
    assert.error_matches(function()
      require("gcsim").profile(error, { snapshot = files.folder() .. "/absent/s" })
    end, "cannot write .*absent/s")
  end)

  for name, ending in pairs { ["to the end"] = "", ["and then drops"] = "kept = nil" } do
    it("has a leak that the program holds " .. name .. ", and not an earlier spike", function()
      local _, result = support.profile([[
do local spike = {} for i = 1, 2000 do spike[i] = ("s"):rep(900) end end
local function leak() kept = {}
  for i = 1, 9000 do kept[i] = {}
    local _ = ("g"):rep(900) end
end leak() ]] .. ending, "--snapshot s.heapsnapshot")
      local counts = counts_by_label(result.folder, "s.heapsnapshot")
      assert.is_nil(counts["app.lua:1"])
      assert.is_true(counts["app.lua:3"] > 7000)
    end)
  end

  it("is safe while Lua compiles a chunk from a reader", function()
    local _, result = support.profile(
      [[
local count = 0
kept = {}
assert(load(function()
  count = count + 1
  kept[count] = ("k"):rep(500)
  return count <= 1500 and ("do local function f() return 'c%d' end end "):format(count) or nil
end))()]],
      "--snapshot s.heapsnapshot --step 2000"
    )
    assert.equal(0, result.status, result.stderr)
    assert.is_true(counts_by_label(result.folder, "s.heapsnapshot")["app.lua:5"] > 1300)
  end)
end)
