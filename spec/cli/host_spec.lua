-- The command on a machine that is less than helpful.
local files = require "spec.support.files"
local process = require "spec.support.process"
local shell = require "gcsim.cli.shell"
local text = require "gcsim.format.text"

describe("a full device", function()
  for _, arguments in ipairs { "--help", "run --help", "--version" } do
    it("is an error for " .. arguments, function()
      if not files.exists("/dev/full") then
        return pending("needs /dev/full")
      end
      local run = process.run("gcsim " .. arguments .. " >/dev/full")
      assert.equal(1, run.status)
      assert.matches("cannot write to standard output", run.stderr)
    end)
  end
end)

describe("a scenario that asks for a decimal comma", function()
  it("changes no figure that the command writes #long", function()
    local folder = files.folder()
    if process.run("localedef -i de_DE -f ISO-8859-1 ./de_DE", { cwd = folder }).status ~= 0 then
      return pending("needs localedef and the source of de_DE")
    end
    local scenario = [[return function(vm)
      assert(os.setlocale("de_DE") and tostring(1.5) == "1,5")
      vm:churn(5000)
    end]]
    local options = { stdin = scenario, env = { LOCPATH = folder } }
    local line = "gcsim compare - --growth 1.5,2.5 --repeat 2"
    assert.matches(",1.5,", process.run(line .. " --format csv", options).stdout, 1, true)
    assert.matches("\n +1%.5 .* ±", process.run(line, options).stdout)
  end)
end)

describe("control characters in a file's name", function()
  local folder, name = files.folder(), "a\27[31m\r\nSECOND LINE\255"
  files.write(("%s/%s.lua"):format(folder, name), "return function(vm) vm:churn(50) end")
  files.write(("%s/%s.trace"):format(folder, name), "a T1 O1 S16 N0\n+ T1 O1\n")

  for _, line in ipairs {
    "run %s.lua",
    "compare %s.lua --repeat 1",
    "minheap %s.lua",
    "survival %s.lua",
    "show %s.lua --format text",
    "inspect %s.trace",
    "profile %s.lua",
    "check %s.lua",
    "report %s.lua --html page.html",
    "run %s.absent",
    "%s",
  } do
    it("reach no terminal from gcsim " .. line, function()
      local run = process.run("gcsim " .. line:format(process.quote(name)), { cwd = folder })
      assert.matches("SECOND", run.stdout .. run.stderr)
      assert.not_matches("[\27\r\255]", run.stdout .. run.stderr)
      assert.not_matches("\nSECOND", run.stdout)
    end)
  end

  it("survive in a command that gcsim suggests", function()
    local echo = "printf %s " .. shell.quote(name .. "'")
    assert.equal(name .. "'", process.run({ "bash", "-c", echo }).stdout)
  end)
end)

describe("a user's text", function()
  it("loses what XML or a terminal would not take", function()
    local replaced = "\u{FFFD}"
    assert.equal(replaced:rep(4), text.line("\u{FFFF}\u{FFFE}\u{FDD0}\u{10FFFF}"))
    assert.equal("a b é\u{FF21}\u{1F600}", text.line("a\u{9B}\27b\u{85}é\u{FF21}\u{1F600}"))
  end)

  it("is measured and shortened by its characters", function()
    assert.equal(3, text.width("1µs"))
    assert.equal("éèê", text.shorten("éèê", 3))
    assert.equal("é…", text.shorten("éèê", 2))
    assert.equal("abc…", text.shorten("abcde", 4))
  end)
end)
