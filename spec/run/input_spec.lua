local files = require "spec.support.files"
local inputs = require "gcsim.run.input"
local process = require "spec.support.process"

local function format_of(name, text)
  local ok, input = pcall(inputs.open, files.temp(name, text))
  if not ok then
    return tostring(input)
  end
  input:close()
  return input.format
end

describe("an input", function()
  it("is known by its extension, in any case", function()
    assert.equal("snapshot", format_of("A.HeapSnapshot", ""))
    assert.equal("trace", format_of("a.TRACE", "{"))
    assert.equal("lua", format_of("a.trace.Lua", "{"))
  end)

  it("is otherwise known by its content", function()
    assert.equal("snapshot", format_of("a.json", '\u{FEFF}\r\n {"snapshot":'))
    assert.equal("trace", format_of("a", "\na\tT1 O1 S8 N0\n"))
    assert.equal("trace", format_of("a.txt", "% a comment\n"))
    assert.equal("lua", format_of("a", "a = 1 return function() end"))
  end)

  it("is refused with the cause", function()
    assert.matches(
      "a.trace.gz is not plain text; .*gzipped",
      format_of("a.trace.gz", "\x1f\x8b\8\0")
    )
    assert.matches("is empty", format_of("a", " \n"))
    assert.matches("not plain text", format_of("a.png", "\x89PNG\0"))
    assert.matches("UTF%-16", format_of("a.lua", "r\0e\0"))
    assert.matches(
      "cannot read .*directory",
      tostring(select(2, pcall(inputs.open, files.folder())))
    )
  end)

  local twice = [[
    local input <close> = require("gcsim.run.input").open(arg[1])
    io.write(input.format, " ", input:text(), input:text())]]
  local trace = ("a T1 O1 S8 N0\n"):rep(10000)
  for name, line in pairs {
    ["a pipe"] = "cat | lua5.4 twice.lua -",
    ["/dev/stdin"] = "cat | lua5.4 twice.lua /dev/stdin",
    ["a redirected file"] = "lua5.4 twice.lua -",
    ["a FIFO"] = "cat >in && mkfifo f.trace && { cat in >f.trace & lua5.4 twice.lua f.trace; }",
  } do
    it("can be read twice, without its byte-order mark, from " .. name, function()
      local folder = files.folder()
      files.write(folder .. "/twice.lua", twice)
      local run = process.run(line, { cwd = folder, stdin = "\u{FEFF}" .. trace })
      assert.equal("", run.stderr)
      assert.is_true(run.stdout == "trace " .. trace .. trace)
    end)
  end
end)
