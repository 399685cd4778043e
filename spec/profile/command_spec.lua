local dkjson = require "dkjson"
local files = require "spec.support.files"
local process = require "spec.support.process"
local support = require "spec.profile.support"

describe("a profiled program does just what it does under lua5.4 when it", function()
  for name, case in pairs {
    ["reads its arguments"] = {
      "print(arg[0], #arg, arg[-1] ~= nil, ...) print(table.unpack(arg))",
      [[--help --format=csv -5 '' 'a b' "it's" é -- '$HOME']],
    },
    ["reads standard input"] = { "for line in io.lines() do print(#line) end", "< app.lua" },
    ["has a BOM, a shebang and CRLF"] = {
      "\u{FEFF}#!/usr/bin/env lua\r\nprint(debug.getinfo(1).currentline)\r\n",
    },
    ["requires itself from beside it"] = { "print(...) if not ... then require 'app' end" },
    ["looks at its state"] = {
      "print(package.path, debug.gethook(), coroutine.isyieldable(), debug.traceback())\n"
        .. "print(collectgarbage('isrunning'), collectgarbage('incremental'))\n"
        .. "for name in pairs(package.loaded) do assert(not name:find('gcsim')) end",
    },
    ["steps the collector"] = {
      "local world, open, most = {}, 0, 0 for i = 1, 20000 do world[i] = { i } end\n"
        .. "local handle = { __gc = function() open = open - 1 end } collectgarbage()\n"
        .. "for _ = 1, 50 do open = open + 1 setmetatable({}, handle)\n"
        .. "collectgarbage('step') most = math.max(most, open) end\n"
        .. "print(most <= 2 or _VERSION ~= 'Lua 5.4') -- 5.5 may be amid a major collection",
    },
    ["hands its hook on"] = {
      "for _ = 1, 5000 do local t = {} assert(not debug.gethook())\n"
        .. "local co = coroutine.create(print) assert(not debug.gethook(co))\n"
        .. "debug.sethook(co, debug.gethook()) end",
    },
    ["counts its own hook's calls"] = {
      "for _, kind in ipairs { { 'l' }, { 'cr' }, { '', 7 }, { '', 9000 }, { 'crl', 3 } } do\n"
        .. "local calls = 0 local function hook() calls = calls + 1 end\n"
        .. "debug.sethook(hook, kind[1], kind[2])\n"
        .. "for _ = 1, 5000 do local t = { ('x'):rep(50) }\n"
        .. "assert(debug.gethook() == hook) end debug.sethook() print(calls) end",
    },
    ["allocates within __concat, after a deep call"] = {
      "local Rope = {} function Rope.__concat(a, b) return setmetatable({ a, b }, Rope) end\n"
        .. "local function deep(n) return n > 0 and 1 + deep(n - 1) or 0 end\n"
        .. "for _, depth in ipairs { 300, 700, 1500 } do collectgarbage() deep(depth)\n"
        .. "collectgarbage('stop') local rope = setmetatable({}, Rope) collectgarbage('restart')\n"
        .. "for _ = 1, 500 do rope = '(' .. rope .. ')' end end",
    },
    ["starts a child"] = { "io.write('a') io.flush() os.execute('echo b') print 'c'" },
    ["warns"] = { "warn('@on') warn('careful')" },
    ["raises an error"] = { "local function f() error('no') end\nf()" },
    ["raises a table"] = { "error({})" },
    ["raises objects"] = { "error(setmetatable({}, { __tostring = function() return 'x' end }))" },
    ["misuses what the profiler replaces"] = {
      "print(pcall(os.exit, {})) print(pcall(debug.sethook, 1)) collectgarbage('nonsense')",
    },
    ["exits from a coroutine, within pcall"] = {
      "local t <close> = setmetatable({}, { __close = function() print 'closed' end })\n"
        .. "io.write('unflushed') pcall(coroutine.wrap(os.exit), 9)",
    },
    ["exits and closes its state"] = {
      "KEPT = setmetatable({}, { __gc = function() print 'finalized' end }) os.exit(false, true)",
    },
    ["exits from its last finalizer"] = {
      "KEPT = setmetatable({}, { __gc = function() os.exit(4) end })",
    },
    ["exits from an early finalizer"] = {
      "setmetatable({}, { __gc = function() os.exit(5) end }) while true do local t = {} end",
    },
    ["wrecks its globals"] = { "local G = _G for name in pairs(G) do G[name] = nil end" },
    ["is empty"] = { "" },
  } do
    it(name, function()
      local source, rest = case[1], " app.lua " .. (case[2] or "")
      local alone = support.run(source, "lua5.4" .. rest)
      local profiled = support.run(source, "gcsim profile" .. rest)
      local printed, report = profiled.stdout:match("^(.-)\n(app.lua: [^\n]* allocated in .*)$")
      assert.same({ alone.status, alone.stdout }, { profiled.status, printed })
      assert.equal(alone.stderr, profiled.stderr)
      assert.matches("allocates most", report)
    end)
  end
end)

describe("gcsim profile", function()
  local LEAK = "local t = {}\nfor i = 1, 3000 do t[i] = ('x'):rep(200) end\n"

  it("shows the sites, the live heap and the leaks, within 100 columns", function()
    local path = ("long folder, "):rep(8)
    local line = ("mkdir '%s' && mv app.lua '%s' && gcsim profile '%s/app.lua'"):gsub("%%s", path)
    local shown = support.run(LEAK, line).stdout:match("\n\n(.*)")
    assert.matches(
      "…[^\n]*/app.lua:2 +string[^\n]* 3,0%d%d +7%d%d kB +7%d%d kB +to the end\n",
      shown
    )
    assert.matches("live heap\n7%d%d kB +│ +▁", shown)
    assert.matches("a leak%? +growth +held by\n[^\n]*app.lua:2 +7%d%d kB +local t\n$", shown)
    for row in shown:gmatch("[^\n]+") do
      assert.is_true(utf8.len(row) <= 100, row)
    end
  end)

  it("shortens paths on its page as far as they stay apart", function()
    local sites = {}
    local sources = "a/x/util.lua b/x/util.lua lib/net/init.lua c/app.lua app.lua d/e/f.lua"
    for source in sources:gmatch("%S+") do
      table.insert(sites, { source = source })
    end
    assert.same(
      { ["lib/net/init.lua"] = "net/init.lua", ["d/e/f.lua"] = "f.lua" },
      require("gcsim.profile.findings").short_sources(sites)
    )
  end)

  it("sends all that the program prints to standard error, for JSON and CSV", function()
    local source = LEAK .. "print 'a' io.stdout:write 'b' io.flush() os.execute 'echo c'"
    assert.equal("a\nbc\n", select(2, support.profile(source)).stderr)
    local result = support.run(source, "gcsim profile --format csv app.lua")
    assert.matches(
      "^source,line,type,objects,bytes,[^\n]*\napp.lua,2,string,3000,"
        .. 3000 * (200 + support.STRING_BYTES),
      result.stdout
    )
  end)

  it("takes the script from standard input, and obeys LUA_INIT", function()
    local options = { stdin = "print(GIVEN, ...)", env = { LUA_INIT = "GIVEN = 5" } }
    assert.matches("^5\tx\n\n%-: ", process.run("gcsim profile - x", options).stdout)
  end)

  it("shows once what LUA_INIT prints, and survives its wrapping of os.exit", function()
    local init = "io.stderr:write 'ran' local exit = os.exit os.exit = function(...) exit(...) end"
    local line = "gcsim profile --format json app.lua"
    local result = support.run(LEAK .. "os.exit(3)", line, { env = { LUA_INIT = init } })
    assert.same({ 3, "ran" }, { result.status, result.stderr })
    assert.equal(2, dkjson.decode(result.stdout).leaks[1].line)
  end)

  it("gives the error of a program that failed, also on its page", function()
    local profile, result = support.profile(LEAK .. "error('<i>late')", "--html p")
    assert.matches("^app.lua:3: <i>late\nstack traceback:", profile.error)
    assert.matches("app.lua:3: &lt;i&gt;late", files.read(result.folder .. "/p"), 1, true)
    assert.is_nil(support.profile(LEAK).error)
  end)

  it("ranks a line by all its types together", function()
    local source =
      "for _ = 1, 900 do local _ = ('x'):rep(150)\nlocal _ = { ('y'):rep(100), 0, 0 } end"
    assert.equal(1, support.profile(source).sites[1].line)
    assert.matches("lifetime\napp.lua:2 ", support.run(source, "gcsim profile app.lua").stdout)
  end)

  it("leaves out the start with --after #long", function()
    local source = [[
for _ = 1, 1000 do local early = {} end
os.execute "sleep 1.2"
for _ = 1, 1000 do local late = {} end]]
    local profile = support.profile(source, "--after 1")
    assert.equal(0, support.site(profile, 1, "table").objects)
    assert.near(1000, support.site(profile, 3, "table").objects, 25)
    assert.matches("nothing was counted", select(2, support.profile(LEAK, "--after 100")).stderr)
  end)

  it("rewrites its files with --every, where it began, while the program runs", function()
    local source = [[
local lfs = require "lfs"
lfs.mkdir "elsewhere" lfs.chdir "elsewhere"
local function await(path)
  os.remove(path)
  repeat kept = { kept, ("x"):rep(200) } until lfs.attributes(path, "size")
end
for _ = 1, 2 do await "../p.html" await "../p.pprof" await "../s" end]]
    local _, result =
      support.profile(source, "--every 0.01 --html p.html --pprof p.pprof --snapshot s")
    assert.equal(0, result.status, result.stderr)
    assert.same({}, files.list(result.folder .. "/elsewhere", "*"))
  end)

  it("still prints its report if a file cannot be written #long", function()
    if not files.exists("/dev/full") then
      return pending("there is no /dev/full")
    end
    local result = support.run(LEAK, "gcsim profile --html /dev/full app.lua")
    assert.equal(1, result.status)
    assert.matches("held by", result.stdout)
  end)

  it("keeps an odd name as text in every output", function()
    local name, folder = '=<b>"a,\n\27[1m\255.lua', files.folder()
    files.write(folder .. "/" .. name, LEAK)
    local function run(...)
      local result = process.gcsim({ "profile", ... }, { cwd = folder })
      assert.equal(0, result.status, result.stderr)
      return result.stdout
    end
    assert.is_nil(run("--html=p", "--pprof=b", "--trace=t", "--snapshot=s", name):find("[\27\255]"))
    assert.is_nil(files.read(folder .. "/p"):find("<b>", 1, true))
    assert.equal(
      name:gsub("\255", "\u{FFFD}"),
      dkjson.decode(run("--format=json", name)).leaks[1].source
    )
    assert.matches('\n"\'=<b>""a,', run("--format=csv", name), 1, true)
    assert.equal(0, process.run("gcsim run t && gcsim inspect s", { cwd = folder }).status)
  end)

  it("writes its files where it was started, though the program moves", function()
    local result = support.run(
      LEAK .. "require('lfs').chdir('/')",
      "gcsim profile --html p --trace t --snapshot s app.lua"
    )
    assert.equal(0, result.status, result.stderr)
    assert.equal(4, #files.list(result.folder, "*"))
  end)

  it("gives no profile of a script that does not start, and keeps the old files", function()
    for script, message in pairs { ["app.lua"] = "app.lua:1:", ["none.lua"] = "cannot open" } do
      local result = support.run("x = = 1", "echo old > t; gcsim profile --trace t " .. script)
      assert.same({ 1, "" }, { result.status, result.stdout })
      assert.matches(message, result.stderr, 1, true)
      assert.equal("old\n", files.read(result.folder .. "/t"))
    end
  end)

  for flags, message in pairs {
    ["--frames 17 app.lua"] = "frames must be an integer from 1 to 16",
    ["--sample 0 app.lua"] = "sample must be an integer from 1",
    ["--sample 4kB --trace t app.lua"] = "cannot be sampled",
    ["--after soon app.lua"] = "--after takes a number of seconds",
    ["--every 0 --html p app.lua"] = "--every takes a number of seconds",
    ["--every 1 app.lua"] = "give one of them",
    ["--pprof app.lua app.lua"] = "would overwrite app.lua",
    ["--top 0 app.lua"] = "--top must be",
    ["--step much app.lua"] = "--step takes a number",
    ["--html app.lua app.lua"] = "would overwrite app.lua",
    ["--html same --trace ./same app.lua"] = "would overwrite",
    ["--frames 2"] = "missing argument 'script'",
  } do
    it("refuses " .. flags .. " before the program runs", function()
      local result = support.run("print 'ran'", "gcsim profile " .. flags)
      assert.same({ 2, "" }, { result.status, result.stdout })
      assert.matches(message, result.stderr, 1, true)
    end)
  end
end)

describe("a program that is stopped still gets its profile", function()
  -- The shell that io.popen starts is a child of the program, and signals it a moment later.
  local SIGNALLER = [[
local function signal(name) SH = io.popen("sleep 0.15; kill -" .. name .. " $PPID; cat", "w") end
local kept = {}
for i = 1, 500 do kept[i] = {} end        -- expect: table 500
local function spin() while true do end end
]]

  for name, case in pairs {
    ["by Ctrl-C"] = { "signal 'INT' spin()", 1, "interrupted!" },
    ["by Ctrl-C in a coroutine"] = {
      "signal 'INT' while true do coroutine.resume(coroutine.create(spin)) end",
      1,
      "interrupted!",
    },
    ["by Ctrl-C under its own hook"] = { "signal 'INT' debug.sethook(type, 'l') spin()", 1, "" },
    ["by a Ctrl-C it catches"] = { "signal 'INT' print(pcall(spin))", 0, "false.*interrupted" },
    ["by a second Ctrl-C"] = { "while true do signal 'INT' pcall(spin) end", 130, "^$" },
    ["by a signal that comes twice"] = { "signal 'TERM $PPID' spin()", 143, "^$" },
    ["by SIGTERM"] = { "signal 'TERM' while true do pcall(spin) end", 143, "^$" },
  } do
    it(name, function()
      local profile, result = support.profile(SIGNALLER .. case[1])
      assert.equal(case[2], result.status, result.stderr)
      assert.matches(case[3], result.stderr)
      support.assert_counts(SIGNALLER, profile)
      assert.equal(500 * support.TABLE_BYTES, support.site(profile, 3, "table").surviving_bytes)
    end)
  end

  it("by a lack of memory that the profiler meets first #long", function()
    local source = "local t while true do t = { t } end"
    local result = support.run(source, "gcsim profile app.lua", { ulimit = { v = 100000 } })
    assert.matches("not enough memory.*the profiler ran out of memory", result.stderr)
    assert.matches("held by\napp.lua:1 +[%d.]+ MB +local t\n", result.stdout)
  end)

  it("by a lack of memory #long", function()
    local source = "local t = {} for i = 1, math.huge do t[i] = ('x'):rep(4000000) end"
    local result = support.run(source, "gcsim profile app.lua", { ulimit = { v = 200000 } })
    assert.equal(1, result.status)
    assert.matches("not enough memory", result.stderr)
    assert.matches("app.lua:1 +%a+[^\n]* MB", result.stdout)
  end)
end)
