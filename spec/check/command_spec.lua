local dkjson = require "dkjson"
local files = require "spec.support.files"
local process = require "spec.support.process"

local RIGHT = files.read("spec/check/right/stack.lua")
local WRONG = "return function() end"

describe("gcsim check", function()
  local folder
  before_each(function()
    folder = files.folder()
    files.write(folder .. "/right.lua", RIGHT)
    files.write(folder .. "/wrong.lua", WRONG)
  end)

  local function shell(line, status)
    local result = process.run(line, { cwd = folder })
    assert.equal(status, result.status, result.stdout .. result.stderr)
    return result
  end

  local function check(arguments, status)
    return shell("gcsim check --programs 5 --depth 50 " .. arguments, status)
  end

  local function rows(arguments, status)
    local result, list = check(arguments .. " --format json", status), {}
    assert.equal("", result.stderr)
    for line in result.stdout:gmatch("[^\n]+") do
      list[#list + 1] = assert(dkjson.decode(line), line)
    end
    return list
  end

  it("passes a right marker and writes nothing #long", function()
    assert.matches("^right.lua: passed %d+ programs\n", check("right.lua", 0).stdout)
    check("--strategy right.lua --output out.lua", 0)
    assert.equal("right.lua\nwrong.lua\n", shell("ls", 0).stdout)
  end)

  it("shows the shrunk program, and a command that fails in the same way #long", function()
    files.write(folder .. "/it's $x.lua", WRONG)
    for _, arguments in ipairs {
      "it*.lua",
      "wrong.lua --output out.lua",
      "wrong.lua --output new/folder/ --collector generational",
      "--collector incremental --barrier none --output .",
    } do
      local report = check(arguments, 1).stdout
      local message, again = report:match("vm:.*\n\n(.-reachable.-)\n\nTo see it again: (.*)")
      assert.matches(message, shell(again, 1).stderr, 1, true)
    end
  end)

  it("gives each of many files a row and a scenario of its own #long", function()
    shell("mkdir -p class/a class/b && cp wrong.lua class/a && cp wrong.lua class/b", 0)
    local found = rows("class/*/wrong.lua class/a/wrong.lua --output out", 1)
    for index, name in ipairs { "a-wrong", "b-wrong", "a-wrong-3" } do
      assert.equal(("out/%s-failure.lua"):format(name), found[index].scenario)
      assert.is_true(files.exists(folder .. "/" .. found[index].scenario))
      assert.same({ "vm:push_int(1)", "vm:collect()" }, found[index].program)
    end
    assert.matches("FAILED.*passed.*1 of 2 passed", check("wrong.lua right.lua", 1).stdout)
    assert.matches(
      "^marker,ok,programs,fault,operations,scenario,error,time,work_growth,space,memory_growth,"
        .. 'left_out\nright.lua,true,%d+,,,,,,,,,"growth, which needs a depth of 1,000"\n'
        .. 'wrong.lua,false,2,lost,2,gcsim%-failures/wrong%-failure.lua,"the strategy.*",,,,,\n$',
      check("right.lua wrong.lua --format csv", 1).stdout
    )
  end)

  it("takes a file with a byte-order mark and CRLF", function()
    files.write(folder .. "/MINE.LUA", "\u{FEFF}" .. RIGHT:gsub("\n", "\r\n"))
    check("MINE.LUA", 0)
  end)

  it("refuses wrong usage before it checks anything #long", function()
    for arguments, words in pairs {
      ["wrong.lua --output ./wrong.lua"] = "would overwrite",
      ["wrong.lua right.lua --output out.lua"] = "takes a folder",
      ["wrong.lua --strategy stack"] = "not both",
      ["wrong.lua --collector copying"] = "cannot use",
      ["wrong.lua --seed 1.5"] = "seed must be an integer",
      ["stack"] = "give --strategy stack",
      ["--collector nope"] = "nope",
    } do
      assert.matches(words, check(arguments, 2).stderr, 1, true)
    end
    assert.equal(WRONG, files.read(folder .. "/wrong.lua"))
  end)

  local LOOP = " while true do end "
  local function marker(body)
    return "return function(heap) " .. body .. " end"
  end
  local function forever(body)
    return marker("local s, t = 'x', {} while true do " .. body .. " end")
  end

  -- stylua: ignore
  for misdeed, case in pairs {
    ["loops"] = { marker(LOOP), "^mine.lua:1: .*loop for ever" },
    ["loops as it loads"] = { LOOP, "the file .*loop for ever" },
    ["loops around pcall"] = { forever("pcall(function()" .. LOOP .. "end)"), "loop for ever" },
    ["loops in coroutines"] = {
      forever("coroutine.resume(coroutine.create(function()" .. LOOP .. "end))"), "loop for ever" },
    ["loops in a coroutine from a local"] = {
      "local wrap = coroutine.wrap " .. marker("wrap(function()" .. LOOP .. "end)()"),
      "loop for ever" },
    ["removes the hook"] = { marker("debug.sethook()" .. LOOP), "loop for ever" },
    ["loops over a slow call"] = { forever("table.insert(t, 1, s)"), "loop for ever" },
    ["prints for ever"] = { forever("print(s) io.write(s)"), "^mine.lua:1: .*loop for ever" },
    ["fills a table"] = { forever("t[#t + 1] = { s, s, s, s }"), "was stopped" },
    ["doubles a string"] = { forever("s = s .. s"), "was stopped" },
    ["keeps long strings"] = { forever("t[#t + 1] = s:rep(10000)"), "allocates without end" },
    ["exits"] = { marker("pcall(os.exit, 0)"), "the marker called os.exit" },
    ["exits as it loads"] = { "os.exit(0) " .. RIGHT, "the file called os.exit" },
    ["raises a table"] = { marker("error {}"), "table value" },
    ["has a syntax error"] = { "\nreturn function(", "^mine.lua:2:" },
    ["returns no function"] = { "", "returns nil" },
    ["prints, reads and closes its output"] = {
      "print(1) io.write(2) io.stderr:write(3) io.read() io.stdout:close() " .. RIGHT },
    ["extends the library"] = { "function string.twice(s) return s .. s end "
      .. RIGHT:gsub("local stack", "assert(('a'):twice() == 'aa') %0") },
    ["breaks the library"] = { "table.remove = nil " .. RIGHT, "nil value" },
    ["forbids new globals"] = {
      "setmetatable(package.loaded._G, { __index = error }) " .. RIGHT },
  } do
    it("goes on unharmed after a marker that " .. misdeed .. " #long", function()
      files.write(folder .. "/mine.lua", case[1])
      local found = rows("mine.lua right.lua", case[2] and 1 or 0)
      assert.equal(2, #found)
      assert.matches(case[2] or "^passed$", found[1].error or "passed")
      assert.is_true(found[2].ok)
      if found[1].scenario then
        local again = "gcsim run --strategy mine.lua " .. found[1].scenario
        assert.matches(case[2], shell(again .. " >/dev/null", 1).stderr:match("^gcsim: (.*)"))
      end
    end)
  end

  it("writes a scenario that stops an endless marker, and shows what that prints #long", function()
    files.write(folder .. "/mine.lua", marker("print('here')" .. LOOP))
    check("mine.lua --output out.lua", 1)
    assert.equal("here\n", shell("gcsim run out.lua --strategy mine.lua", 1).stdout)
    shell("gcsim compare out.lua --strategy mine.lua,right.lua,stack", 0)
  end)

  it("gives a missing file a row like any other", function()
    local found = rows("missing.lua right.lua", 1)
    assert.same({ "load", true }, { found[1].fault, found[2].ok })
    assert.matches("cannot open missing.lua", found[1].error)
  end)
end)
