local dkjson = require "dkjson"
local files = require "spec.support.files"
local process = require "spec.support.process"
local tuning = require "gcsim.profile.tuning"
local view = require "gcsim.cli.views.tuning"

local IS_5_4 = _VERSION == "Lua 5.4"
local STANDARD = 10 -- settings

local function incremental(pause)
  local later = 'collectgarbage("incremental"); collectgarbage("param", "pause", %d)'
  return (IS_5_4 and 'collectgarbage("incremental", %d)' or later):format(pause)
end

local PAUSE_120, PAUSE_400 = incremental(120), incremental(400)
local SET_PAUSE = IS_5_4 and '"setpause"' or '"param", "pause"'

-- Runs a line of shell in a new folder, where the program is app.lua.
local function run(source, line, options)
  options = options or {}
  options.cwd = files.folder()
  files.write(options.cwd .. "/app.lua", source)
  local result = process.run(line, options)
  result.folder, result.prose = options.cwd, result.stdout:gsub("%s+", " ")
  return result
end

local COUNTS_RUNS = 'io.open("runs", "a"):write("x"):close()\n'

local function runs_of(result)
  return #files.read(result.folder .. "/runs")
end

-- It logs the peak that it sees itself. Another run is no oracle, as its cycles may fall elsewhere.
local STEADY = [[
local kept, highest = {}, 0
for i = 1, 8000 do kept[i] = {} end
for _ = 1, 40000 do
  local garbage = {}
  highest = math.max(highest, collectgarbage("count"))
end
io.open("seen", "a"):write(("%d\n"):format(highest * 1024)):close()
]]

-- The rows, in order and by their setting, and the command's result.
local function tune(source, line, options)
  local result = run(source, (line:gsub("TUNE", "gcsim tune --format json")), options)
  local rows = {}
  for text in result.stdout:gmatch("[^\n]+") do
    table.insert(rows, (assert(dkjson.decode(text))))
    rows[rows[#rows].setting] = rows[#rows]
  end
  assert.is_true(#rows >= STANDARD, result.stderr)
  return rows, result
end

describe("gcsim tune", function()
  it("finds the peak that the program itself sees", function()
    local rows, result = tune(STEADY, "TUNE --repeat 1 app.lua")
    local seen = io.lines(result.folder .. "/seen", "n")
    seen() -- the run that shows the output
    for _, row in ipairs(rows) do
      assert.near(seen(), row.peak_bytes, 0.01 * row.peak_bytes, row.setting)
    end
    assert.is_nil(seen())
  end)

  it("recommends the fastest whose worst peak fits", function()
    local rows, result = tune(STEADY, "TUNE --repeat 2 --max-heap 1MB app.lua")
    local fastest
    for _, row in ipairs(rows) do
      assert.equal(math.max(table.unpack(row.samples.peak_bytes)), row.peak_bytes)
      assert.equal(row.peak_bytes <= 1000000, row.fits)
      fastest = row.fits and (not fastest or row.cpu_ns < fastest.cpu_ns) and row or fastest
    end
    for _, row in ipairs(rows) do
      assert.equal(row == fastest, row.recommended)
    end
    assert.equal(0, result.status)
    assert.is_true(rows[PAUSE_120].fits and not rows[PAUSE_400].fits)
  end)

  it("tries the user's settings too, each once", function()
    local flags = [[--setting 'collectgarbage "stop"' --setting ']] .. PAUSE_120 .. "'"
    local rows = tune(STEADY, "TUNE --repeat 1 " .. flags .. " app.lua")
    assert.equal(STANDARD + 1, #rows)
    assert.is_true(rows['collectgarbage "stop"'].peak_bytes > 48000 * 48)
  end)

  it("really sets the pause and the step multiplier", function()
    local ask = IS_5_4 and 'collectgarbage("set" .. name, 0)' or 'collectgarbage("param", name)'
    local source = ([[
      local function ask(name) return %s end
      io.open("seen", "a"):write(ask "pause", "/", ask "stepmul", " "):close()]]):format(ask)
    -- Through this name the program asks Lua itself, and so has no setting of its own.
    local env = { LUA_INIT = "real = collectgarbage" }
    local _, result =
      tune(source:gsub("collectgarbage", "real"), "TUNE --repeat 1 app.lua", { env = env })
    local last = IS_5_4 and " 400/100 120/400 200/400 $" or " 400/200 1[12]%d/0 1[12]%d/1000 $"
    assert.matches(last, files.read(result.folder .. "/seen"))
  end)

  it("does not count an allocation that the system refused", function()
    local source = "assert(not pcall(io.read, 1 << 50)) for _ = 1, 1e4 do local _ = {} end"
    for _, row in ipairs((tune(source, "TUNE --repeat 1 app.lua"))) do
      assert.is_true(not row.error and row.peak_bytes < 1e6, row.setting)
    end
  end)

  it("gives advice that can be followed in a program with a #! line", function()
    local result =
      run("#!/usr/bin/env lua\n" .. STEADY, "gcsim tune --repeat 1 --max-heap 800kB app.lua")
    assert.matches("top of the program, below any #! line: collectgarbage", result.prose)
  end)

  it("runs the program as often as it says, shows it once, and ends with the line", function()
    local source = "print('hello', ...) io.open('runs', 'a'):write('x')"
    local result = run(source, "gcsim tune --repeat 2 app.lua --repeat")
    assert.matches("runs app.lua 21 times, side effects included", result.stderr)
    assert.equal(21, runs_of(result))
    assert.equal(1, select(2, result.stdout:gsub("hello\t%-%-repeat\n", "")))
    assert.matches('\n\ncollectgarbage%("[^\n]+%)\n$', result.stdout)
    assert.matches("mostly noise", result.stderr)
  end)

  for how, line in pairs {
    ["a file"] = "seq 30000 > in; TUNE --repeat 1 app.lua < in",
    ["a pipe"] = "seq 30000 | TUNE --repeat 1 app.lua",
    ["a pipe that never ends"] = "(seq 30000; yes) | TUNE --repeat 1 app.lua",
  } do
    it("gives every run the same input from " .. how, function()
      local rows, result = tune("for i = 1, 30000 do assert(io.read('n') == i) end", line)
      assert.is_nil(result.stderr:find("status"))
      for _, row in ipairs(rows) do
        assert.is_nil(row.error)
      end
    end)
  end

  it("exits with 1 if nothing fits", function()
    local rows, result = tune(STEADY, "TUNE --repeat 1 --max-heap 100kB app.lua")
    assert.equal(1, result.status)
    assert.matches("no setting fits in 100 kB: the lowest peak is %d+ kB", result.stderr)
    for _, row in ipairs(rows) do
      assert.is_false(row.fits or row.recommended)
    end
  end)

  it("says if the program fails", function()
    assert.matches("ends with status 3", select(2, tune("os.exit(3)", "TUNE app.lua")).stderr)
  end)

  it("makes a row of a setting that runs away or fails #long", function()
    local source = [[
local t = {}
while fault == "grows" do t[#t + 1] = ("x"):rep(1000):rep(1000) end
while fault == "loops" do end
assert(fault ~= "raises")
]]
    local flags = [[--setting 'fault="grows"' --setting 'fault="loops"' --setting 'fault="raises"']]
    local rows = tune(source, "TUNE --repeat 2 " .. flags .. " app.lua")
    local grows, loops, raises = table.unpack(rows, STANDARD + 1)
    assert.equal("ran away: stopped at 32.0 MB of memory", grows.error)
    assert.matches("ran away: stopped after .* of processor time", loops.error)
    assert.equal("ended in an error, unlike the first run", raises.error)
    assert.same({ false, 1 }, { grows.fits, #grows.samples.cpu_ns })
    assert.is_nil(rows[STANDARD].error)
  end)

  it("runs a program that raises an error only once", function()
    local result = run("io.open('runs', 'a'):write('x') error 'no'", "gcsim tune app.lua")
    assert.same({ 1, "x" }, { result.status, files.read(result.folder .. "/runs") })
    assert.matches("app.lua:1: no.*ended in an error", result.stderr)
  end)

  for line, outcome in pairs {
    ["none.lua"] = { 1, "cannot open none.lua.*nothing to tune" },
    ["--max-heap 0 app.lua"] = { 2, "%-%-max%-heap takes a size" },
    ["--setting 'collectgarbage(' app.lua"] = { 2, "near <eof>.*%-%-setting takes a statement" },
    ["--setting 'collectgarbage \"fast\"' app.lua"] = { 2, "invalid option 'fast'" },
    ["--setting '' app.lua"] = { 2, "%-%-setting takes a statement" },
    ["--repeat 0 app.lua"] = { 2, "%-%-repeat must be an integer" },
  } do
    it("refuses " .. line, function()
      local result = run("print 'ran'", "gcsim tune " .. line)
      assert.same({ outcome[1], "" }, { result.status, result.stdout })
      assert.matches(outcome[2], result.stderr)
    end)
  end
end)

describe("a program whose work changes from run to run", function()
  local WORK = "for _ = 1, 5000 do local _ = {} end"

  for how, source in pairs {
    ["uses up its input"] = "if os.remove('queue') then " .. WORK .. " end",
    ["fails without its input"] = "assert(os.remove('queue'))",
    ["ends with another status"] = "os.exit(os.remove('queue') and 0 or 1)",
    ["has more to do each time"] = "for _ = 1, io.open('runs'):seek('end') do " .. WORK .. " end",
  } do
    it("is stopped at the second run if it " .. how, function()
      local result = run(COUNTS_RUNS .. source, "touch queue; gcsim tune --max-heap 1MB app.lua")
      assert.same({ 1, 2, "" }, { result.status, runs_of(result), result.stdout })
      assert.matches("does not do the same work each time: .* run 2 ", result.stderr)
    end)
  end

  it("is stopped when its input runs out later", function()
    local source = COUNTS_RUNS .. "if io.open('runs'):seek('end') < 6 then " .. WORK .. " end"
    local result = run(source, "gcsim tune app.lua")
    assert.same({ 1, 7 }, { result.status, runs_of(result) })
  end)

  it("is tuned if the setting is the cause, as with a weak cache", function()
    local source = [[
      local cache = setmetatable({}, { __mode = "v" })
      for i = 1, 20000 do cache[i % 2000] = cache[i % 2000] or {} end]]
    local rows, result = tune(source, [[TUNE --repeat 1 --setting 'collectgarbage "stop"' app.lua]])
    assert.same({ 0, nil }, { result.status, rows[#rows].error })
  end)
end)

describe("a script from a pipe", function()
  for _, name in ipairs { "-", "/dev/stdin" } do
    it("is run whole each time as " .. name, function()
      local _, result = tune(COUNTS_RUNS, "cat app.lua | TUNE --repeat 1 " .. name)
      assert.equal(STANDARD + 1, runs_of(result))
    end)
  end

  for _, line in ipairs {
    "cat app.lua | gcsim tune /dev/fd/3 3<&0 </dev/null",
    "mkfifo once; cat app.lua >once & gcsim tune once",
  } do
    it("is refused after one run in: " .. line, function()
      local result = run(COUNTS_RUNS, line)
      assert.same({ 1, 1 }, { result.status, runs_of(result) })
      assert.matches("no file that can be read again", result.stderr)
    end)
  end
end)

describe("a program that sets the collector itself", function()
  local function peak_seen(source)
    return tonumber(files.read(run(source, "lua5.4 app.lua").folder .. "/seen"))
  end

  local WASTEFUL = 'collectgarbage "incremental"\npcall(collectgarbage, '
    .. SET_PAUSE
    .. ", 1000)\n"

  it("with several calls on a line has each kind of them in its default's name", function()
    local line = 'collectgarbage "incremental" for n = 110, 112 do collectgarbage(%s, n) end\n'
    local rows = tune(line:format(SET_PAUSE) .. STEADY, "TUNE --repeat 1 app.lua")
    local expected = 'collectgarbage("incremental"); collectgarbage(%s, 110)'
    assert.equal(expected:format(SET_PAUSE), rows[1].setting)
    assert.same({ "app.lua:1" }, rows[1].replaces)
  end)

  for how, case in pairs {
    ["on two lines"] = { WASTEFUL, { "app.lua:1", "app.lua:2" } },
    ["by stopping it"] = { "\ncollectgarbage 'stop'\n", { "app.lua:2" } },
    ["in a loop, and keeps the answer"] = {
      "for _ = 1, 3 do collectgarbage(collectgarbage 'incremental') end\n",
      { "app.lua:1" },
    },
  } do
    it(how .. " has that as its default, and the others in its place", function()
      local rows = tune(case[1] .. STEADY, "TUNE --repeat 1 app.lua")
      assert.same(case[2], rows[1].replaces)
      assert.near(1, rows[1].peak_bytes / peak_seen(case[1] .. STEADY), 0.25)
      assert.near(1, rows[PAUSE_120].peak_bytes / peak_seen(PAUSE_120 .. STEADY), 0.15)
    end)
  end

  it("gets each setting only when it reaches that line", function()
    local source = "assert(not marked)\ncollectgarbage 'incremental'\nos.exit(marked and 7 or 0)"
    local rows = tune(source, "TUNE --repeat 1 --setting marked=1 app.lua")
    assert.equal("ended with status 7, unlike the first run", rows["marked=1"].error)
  end)

  it("is told which lines to change", function()
    local result = run(WASTEFUL .. STEADY, "gcsim tune --repeat 1 --max-heap 800kB app.lua")
    local advice =
      "stop setting the collector at app.lua:2, and put it in place of the call at app.lua:1:"
    assert.matches(advice, result.prose, 1, true)
  end)

  it("is not one that only asks, collects, or stops it for a while", function()
    local source = ([[
      collectgarbage() collectgarbage "count" collectgarbage "step"
      assert(not pcall(collectgarbage, %q, "pause", 100))
      collectgarbage "stop" assert(not collectgarbage "isrunning") collectgarbage "restart"
    ]]):format(IS_5_4 and "param" or "setpause")
    for _, row in ipairs((tune(source, "TUNE --repeat 1 app.lua"))) do
      assert.same({}, { row.replaces, row.error })
    end
  end)
end)

describe("a program with a C library", function()
  local LIBRARY = [[
#include <lauxlib.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
char *volatile outside;
int hold_outside(lua_State *L) { outside = memset(malloc(60000000), 1, 60000000); return 0; }
static lua_Alloc allocate;
static void *data;
static void *churn(void *unused) {
    for (int i = 0; i < 50000; i++) allocate(data, allocate(data, NULL, 0, 1000), 1000, 0);
    return NULL;
}
int share_allocator(lua_State *L) {
    pthread_t threads[2];
    allocate = lua_getallocf(L, &data);
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, churn, NULL);
    churn(NULL);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    return 0;
}]]

  local function tune_call(name)
    local folder = files.folder()
    local build = "cc -shared -fPIC -pthread -I${LUA_INCDIR:-/usr/include/lua5.4} -x c - -o lib.so"
    assert.equal("", process.run(build, { cwd = folder, stdin = LIBRARY }).stderr)
    local source = ("assert(package.loadlib(%q, %q))()"):format(folder .. "/lib.so", name)
    return tune(source, "TUNE --repeat 1 app.lua", { plain = true })
  end

  it("has the process's peak beside Lua's #long", function()
    local rows, result = tune_call("hold_outside")
    assert.is_true(rows[1].peak_bytes < 1e5)
    assert.near(64e6, rows[1].process_peak_bytes, 4e6)
    assert.matches("most of the process's memory is not Lua's", result.stderr)
  end)

  it("is counted rightly when threads share the allocator #long", function()
    for _, row in ipairs((tune_call("share_allocator"))) do
      assert.is_true(not row.error and row.peak_bytes < 40000, row.setting)
    end
  end)
end)

describe("the advice", function()
  local function advise(...)
    local rows = {}
    for index, figures in ipairs { ... } do
      local cpu_ns, peak = table.unpack(figures)
      rows[index] = { setting = "s" .. index, cpu_ns = cpu_ns, peak_bytes = peak, fits = true }
      rows[index].process_peak_bytes = figures[3] or peak
      rows[index].samples = { cpu_ns = { cpu_ns }, peak_bytes = { peak } }
    end
    return (view.advice(rows, tuning.choose(rows, false)):gsub("%s+", " "))
  end

  it("is the smallest that is no slower", function()
    local advice = advise({ 100, 100 }, { 50, 200 }, { 90, 80 }, { 104, 70 }, { 130, 65 })
    assert.matches("its peak is %-30%%, and its time %+4%%, .* s4 $", advice)
  end)

  it("goes by the process's peak if most of that is not Lua's", function()
    local advice = advise({ 100, 4e6, 200e6 }, { 100, 1e6, 240e6 }, { 100, 5e6, 50e6 })
    assert.matches("its peak as a process is %-75%%.* s3 $", advice)
  end)

  it("says if the fastest that fits leads a default that fits only by noise", function()
    local rows = {}
    for index, times in ipairs { { 100, 90, 110 }, { 95, 89, 120 } } do
      rows[index] = { setting = "s" .. index, cpu_ns = times[1], peak_bytes = index, fits = true }
      rows[index].samples, rows[index].process_peak_bytes = { cpu_ns = times }, index
    end
    local advice = view.advice(rows, tuning.choose(rows, true), 5):gsub("%s+", " ")
    assert.matches("no setting is clearly better than the default.* s2 $", advice)
  end)

  it("comes with a warning if the times vary much", function()
    local function caveats(...)
      local row = { peak_bytes = 1, process_peak_bytes = 1, samples = { cpu_ns = { ... } } }
      return view.caveats({ row }, { status = 0, cpu_ns = 1e9 })
    end
    assert.same({}, caveats(95, 100, 105))
    assert.matches("vary by ±30%", caveats(80, 100, 140)[1], 1, true)
  end)

  it("is the default if none is better, with what a smaller one would cost", function()
    local advice = advise({ 100, 100 }, { 90, 97 }, { 110, 40 }, { 300, 30 })
    assert.matches("^No setting is better .* s3 changes the peak by %-60%% .* s1 $", advice)
  end)
end)
