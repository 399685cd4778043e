-- The profiler beside C libraries that resume coroutines, use Lua's allocator, or fork.
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local support = require "spec.profile.support"

describe("tasks that C code resumes have their own lines", function()
  local SCHEDULER = [[
local function body() while true do
  local request = {}
  coroutine.wrap(function()
    local nested = { ("x"):rep(50) } end)()
  coroutine.yield() end end
local tasks = {}
local function spawn() for i = 1, COUNT do tasks[i] = library.spawn(body) end end
WHEN_OLDER
local profile = gcsim.profile(function()
  WHEN_NEWER
  for i = 1, 1000 do library.step(ORDER % COUNT + 1, tasks)
    local between = ("y"):rep(50) end
end)
local counts = {}
for _, site in ipairs(profile.sites) do counts[site.type .. site.line] = site.objects end
print(counts.table2, counts.table4, counts.string4, counts.string12)]]

  for name, words in pairs {
    ["when they are older than the profile"] = { COUNT = 3, WHEN_OLDER = "spawn()", ORDER = "i" },
    ["when they are newer"] = { COUNT = 3, WHEN_NEWER = "spawn()", ORDER = "i" },
    ["when many take turns"] = { COUNT = 500, WHEN_OLDER = "spawn()", ORDER = "i" },
    ["when many run in no order"] = { COUNT = 500, WHEN_NEWER = "spawn()", ORDER = "i * i * 31" },
  } do
    it(name, function()
      local source = SCHEDULER:gsub("%u[%u_]+", function(word)
        return words[word] or ""
      end)
      assert.equal("1000\t1000\t1000\t1000\n", support.hosted(support.with_library(source)))
    end)
  end
end)

describe("a library may wrap the allocator", function()
  local WORK = "local kept = {} for i = 1, 9000 do kept[i] = {} local _ = ('x'):rep(200) end "

  for name, ending in pairs { ["for a while"] = "library.unwrap()", ["for good"] = "" } do
    it(name .. ", within the profile", function()
      local profile, result =
        support.profile(support.with_library("library.wrap() " .. WORK .. ending))
      assert.equal(0, result.status, result.stderr)
      assert.equal(9001, support.site(profile, 1, "table").objects - 1)
      assert.equal("local kept", profile.leaks[1].held_by)
    end)
  end

  it("across the end of one profile and the start of others", function()
    local shown = support.hosted(support.with_library [[
local function work() for _ = 1, 500 do local t = {} end end
gcsim.profile(library.wrap)
local before = library.counts()
work()
print(library.counts() - before >= 500, gcsim.profile(work).sites[1].objects)
library.unwrap()
print(gcsim.profile(work).sites[1].objects, gcsim.profile(work).sites[1].objects)]])
    assert.equal("true\t500\n500\t500\n", shown)
  end)
end)

it("a library may use the allocator after the profile, and after the state is closed", function()
  support.hosted(support.with_library "gcsim.profile(library.keep_allocator)")
  support.hosted(support.with_library "gcsim.profiler() library.keep_allocator()")
end)

describe("system threads that share the allocator", function()
  local SOURCE = [[
library.start_workers()
for _ = 1, 50000 do local t = {} end        -- expect: table 50000
library.join_workers()]]

  it("are not counted, but what they free is #long", function()
    local source = support.with_library(SOURCE)
    for _ = 1, 4 do -- it is a race
      local profile, result = support.profile(source)
      assert.equal(0, result.status, result.stderr)
      support.assert_counts(source, profile)
      local given = support.site(profile, 1, "other")
      assert.is_true(given.bytes > 200000 and given.surviving_bytes < 2000)
      assert.is_true(profile.allocations < 51000)
      assert.matches("other system threads", result.stderr)
    end
  end)

  it("may outlast profiles that come and go", function()
    support.hosted(support.with_library [[
gcsim.profile(library.start_workers)
for i = 1, 20 do gcsim.profile(function() local t = {} end, { sample = i % 2 * 100 + 1 }) end
library.join_workers()]])
  end)
end)

describe("a child that the program forks", function()
  for name, case in pairs {
    ["exits"] = { "os.exit(7)", 7 },
    ["returns"] = { "return", 0 },
    ["fails"] = { "error('in the child')", 1 },
  } do
    it("writes no report and no file when it " .. name, function()
      local source = support.with_library([[
local kept = {}
for i = 1, 500 do kept[i] = {} end          -- expect: table 500
local status = library.split()
if not status then for i = 1, 5000 do kept[i] = { i } end ]] .. case[1] .. [[ end
io.write("status ", status)]])
      local profile, result = support.profile(source, "--trace t")
      assert.equal(1, select(2, result.stdout:gsub("\n", "")))
      assert.matches("status " .. case[2] .. "$", result.stderr)
      support.assert_counts(source, profile)
      local vm <close> = gcsim.new()
      vm:replay(result.folder .. "/t")
      assert.is_nil(files.read(result.folder .. "/t"):find("app.lua:4", 1, true))
    end)
  end

  it("goes on with a profiler of the host's, as a daemon needs", function()
    local shown = support.hosted(support.with_library [[
local profiler = gcsim.profiler { sample = 1 }
if library.split() then return end
for _ = 1, 700 do local t = {} end
print(profiler:stop().sites[1].objects)]])
    assert.equal("700\n", shown)
  end)
end)

it("a page is saved after a move, though gcsim was found by a relative path", function()
  local page = files.folder() .. "/p.html"
  local source = [[
package.path = "lua/?.lua;lua/?/init.lua;" .. package.path
local profiler = require("gcsim").profiler()
package.path = require("lfs").chdir("/") and ""
profiler:stop():save(%q)]]
  local result = process.lua(source:format(page))
  assert.equal(0, result.status, result.stderr)
  assert.matches("<style>", files.read(page))
end)

it("gcsim.profile writes its files where it was called, though the function moves", function()
  local _, result = support.hosted [[
local lfs = require "lfs"
lfs.mkdir "elsewhere"
gcsim.profile(function() lfs.chdir "elsewhere" end, { snapshot = "s", trace = "t" })]]
  assert.same({}, files.list(result.folder .. "/elsewhere", "*"))
  assert.is_true(#files.read(result.folder .. "/s") > 1000 and files.exists(result.folder .. "/t"))
end)
