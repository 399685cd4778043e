-- gcsim.profiler, which runs beside its host, and the estimates that it gives.
local dkjson = require "dkjson"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local support = require "spec.profile.support"

local function churn(count)
  for _ = 1, count do
    local _ = {}
  end
end

describe("gcsim.profiler", function()
  it("reports at any time, goes on, and does not count its own reports", function()
    local page = files.folder() .. "/p.html"
    local profiler <close> = gcsim.profiler { sample = 1 }
    churn(1000)
    local first = profiler:report()
    first:save(page)
    local text = tostring(first)
    churn(500)
    local last = profiler:stop()
    assert.same({ 1000, 1500 }, { first.sites[1].objects, last.sites[1].objects })
    assert.is_true(last.allocations < 1600)
    assert.matches("allocates most.*profiler_spec.lua:%d+ +table +1,000", text)
  end)

  it("stops on close, gives the same profile after that, and lets another start", function()
    local first
    do
      local profiler <close> = gcsim.profiler()
      first = profiler
      assert.error_matches(gcsim.profiler, "already being taken")
    end
    churn(1000)
    assert.equal(4096, first:report().sample)
    assert.equal(first:report(), first:stop())
    assert.equal(
      1000,
      gcsim.profile(function()
        churn(1000)
      end).sites[1].objects
    )
  end)

  it("leaves the collector and the hooks as they are", function()
    local shown = support.hosted [[
for _, mode in ipairs { "incremental", "generational" } do
  for _, sample in ipairs { 1, 4096 } do
    collectgarbage(mode)
    local profiler, task = gcsim.profiler { sample = sample }, nil
    for _ = 1, 9000 do task = coroutine.create(print) assert(not debug.gethook(task)) end
    profiler:stop()
    assert(collectgarbage(mode) == mode and not debug.gethook() and not debug.gethook(task))
  end
end
collectgarbage("stop")
gcsim.profiler():stop()
io.write(tostring(collectgarbage("isrunning")))]]
    assert.equal("false", shown)
  end)

  it("names a server's leak and its holder while it runs, and none of the decoys", function()
    local shown = support.hosted [[
local profiler = gcsim.profiler()
local settings, ring, cache, weak = {}, {}, {}, setmetatable({}, { __mode = "v" })
sessions = { by_id = {} }
for i = 1, 3000 do settings[i] = ("s"):rep(500) end
local serve = coroutine.wrap(function()
  for id = 1, math.huge do
    ring[id % 300] = ("r"):rep(100 + id * 7919 % 801)
    cache[id % 5000] = cache[id % 5000] or ("c"):rep(200)
    weak[id % 500] = {}
    if id % 10 == 0 then sessions.by_id[id] = { id, id } end
    coroutine.yield()
  end
end)
print(profiler:report().leaks_judged)
for _ = 1, 2 do
  for _ = 1, 40000 do serve() end
  local leaks = profiler:report().leaks
  print(#leaks, leaks[1].line, leaks[1].held_by)
end]]
    assert.matches("^%a+\n" .. ("1\t10\t_G.sessions > by_id\n"):rep(2) .. "$", shown)
  end)

  it("may be started and stopped in different coroutines", function()
    local profiler = coroutine.wrap(gcsim.profiler) { sample = 1 }
    collectgarbage()
    churn(1000)
    assert.equal(1000, coroutine.wrap(profiler.stop)(profiler).sites[1].objects)
  end)

  it("refuses a second at the user's line, unless the host has lost the first", function()
    local shown = support.hosted [[
local first = gcsim.profiler()
print(pcall(function() local _ = gcsim.profiler() end))
print(pcall(gcsim.profile, function() end))
first = nil
local second = gcsim.profiler { sample = 1 }
for _ = 1, 5000 do local t = {} end
print(second:stop().sites[1].objects)]]
    local refusal = "false\t[^\n]*:%d+: a profile is already being taken\n"
    assert.matches("^" .. refusal:rep(2) .. "5000\n$", shown)
    assert.not_matches("init.lua", shown)
  end)

  it("refuses a finalizer, and goes on", function()
    local shown = support.hosted [[
local profiler = gcsim.profiler { sample = 1 }
setmetatable({}, { __gc = function() print(pcall(profiler.stop, profiler)) end })
for _ = 1, 5000 do local t = {} end
print(profiler:stop().sites[1].objects)]]
    assert.matches("^false\t.*a finalizer cannot use the profiler\n5000\n$", shown)
    assert.not_matches("init.lua", shown)
  end)

  it("blames the caller for a dot in place of the colon", function()
    local profiler <close> = gcsim.profiler()
    for _, method in ipairs { profiler.report, profiler.stop } do
      local _, problem = pcall(function()
        method()
      end)
      assert.matches("profiler_spec.lua:%d+: .* called with a colon", problem)
    end
  end)

  it("saves by the extension, and refuses another", function()
    local profile, folder = gcsim.profile(function()
      churn(1000)
    end), files.folder()
    profile:save(folder .. "/p.json")
    profile:save(folder .. "/p.HTML")
    assert.same(profile.sites, dkjson.decode(files.read(folder .. "/p.json")).sites)
    assert.matches("churn (profiler_spec.lua:", files.read(folder .. "/p.HTML"), 1, true)
    assert.error_matches(function()
      profile:save(folder .. "/p.txt")
    end, "save takes a path that ends in .html, .json or .pprof")
    assert.error_matches(function()
      profile:save(folder .. "/absent/p.json")
    end, "cannot write")
  end)

  it("refuses a wrong setting", function()
    assert.error_matches(function()
      gcsim.profiler { sample = 0 }
    end, "sample must be an integer from 1")
    assert.error_matches(function()
      gcsim.profiler { rate = 1 }
    end, "unknown setting 'rate'")
  end)
end)

describe("a sampled profile", function()
  local SOURCE = [[
local kept = {}
for i = 1, 60000 do
  local small = {}
  local medium = ("m"):rep(300)
  if i % 100 == 0 then local large = medium .. medium:rep(30) end
  local parts = { i, i, i, x = i }
  kept[i % 20000 + 1] = medium .. "k"
end]]

  it("has exact totals, and each line within four standard deviations #long", function()
    local exact, sampled = support.profile(SOURCE), support.profile(SOURCE, "--sample 4096")
    assert.near(exact.bytes, sampled.bytes, exact.bytes / 1000) -- collections shrink stacks
    assert.near(exact.allocations, sampled.allocations, exact.allocations / 1000)
    for index = 1, 6 do
      local right = exact.sites[index]
      local estimate = support.site(sampled, right.line, right.type)
      for _, field in ipairs { "bytes", "surviving_bytes" } do
        assert.near(right[field], estimate[field], 4 * math.sqrt((right[field] + 4096) * 4096))
      end
    end
  end)

  it("marks its estimates, and has lifetimes only with a step", function()
    local source = "for _ = 1, 20000 do local t = {} end"
    local shown = support.run(source, "gcsim profile --sample 4096 app.lua").stdout
    assert.matches("app.lua:1 +table +~[%d,]+ +~[%d.]+ %aB +~.*~ marks an estimate", shown)
    assert.matches("A leak of under 65.5 kB would not show", shown)
    assert.is_nil(support.profile(source, "--sample 4096").sites[1].lifetime_p50)
    assert.equal(0, support.profile(source, "--sample 4096 --step 50kB").sites[1].lifetime_p50)
  end)
end)

describe("pprof reads --pprof #long", function()
  local SOURCE = [[
local function new() return {} end
local function keep(list) list[#list + 1] = new() end
kept = { table.unpack({}, 1, 4000) }
local task = coroutine.wrap(function()
  for _ = 1, arg[1] do keep(kept) end
  for _ = 1, 500 do new() end
end)
task()]]
  local folder

  local function pprof(arguments)
    local result = process.run(os.getenv("GCSIM_PPROF") .. " " .. arguments, { cwd = folder })
    assert.equal(0, result.status, result.stderr)
    return result.stdout
  end

  local function with_pprof(name, test)
    it(name, function()
      if not os.getenv("GCSIM_PPROF") then
        return pending("GCSIM_PPROF does not name the command")
      end
      local line = "gcsim profile --pprof a app.lua 1000 && gcsim profile --pprof b app.lua 3000"
      folder = folder or support.run(SOURCE, line).folder
      test()
    end)
  end

  with_pprof("with all four values", function()
    local size = support.TABLE_BYTES
    for index, value in pairs {
      alloc_objects = "1500",
      alloc_space = 1500 * size .. "B",
      inuse_objects = "1000",
      inuse_space = 1000 * size .. "B",
    } do
      local unit = value:find("B") and "-unit=B" or ""
      local top = pprof(("-top -tagfocus=type=table -sample_index=%s %s a"):format(index, unit))
      assert.matches("\n +" .. value .. " [^\n]* app.lua:1\n", top)
    end
  end)

  with_pprof("with whole stacks, through a coroutine", function()
    local traces = pprof "-traces -lines -tagfocus=type=table -sample_index=inuse_objects a"
    assert.matches(
      "1000 +%S+ app.lua:1\n +%S+ app.lua:2\n +app.lua:4 app.lua:5\n +app.lua app.lua:8\n",
      traces
    )
  end)

  with_pprof("with the source, and the difference between two runs", function()
    local listing =
      pprof "-list=app.lua:1 -tagfocus=type=table -sample_index=alloc_objects -diff_base=a b"
    assert.matches("2000 +2000 +1:local function new%(%) return {} end", listing)
  end)
end)
