-- The page for teachers shows that its starter files fail. These show that solutions pass.
local files = require "spec.support.files"
local process = require "spec.support.process"

local PAGE = files.read("docs/course.md")

local SOLUTIONS = {
  reversal = "spec/check/right/reversal.lua",
  sweep = "spec/check/collectors/sweeping.lua",
  cheney = "spec/check/collectors/semispaces.lua",
  counting = "spec/check/collectors/counting.lua",
  nursery = "spec/check/collectors/semispaces.lua",
}

local function grade(assignment, path)
  local before, after = PAGE:match(("%%$ (gcsim check [%%l -]-)%s( [%%l -]*)"):format(assignment))
  local flags = "--programs 0 --depth 1000 --output " .. files.folder()
  return process.run(before .. path .. after .. flags)
end

describe("the course", function()
  for assignment, solution in pairs(SOLUTIONS) do
    it("passes a solution of " .. assignment .. " #long", function()
      local result = grade(assignment, solution)
      assert.equal(0, result.status, result.stdout .. result.stderr)
    end)
  end

  it("saves its starter files with one command", function()
    local folder, command = files.folder(), PAGE:match("```sh\n(.-) docs/course.md\n")
    process.run(PAGE:match("%$ (mkdir [^\n]+)"), { cwd = folder })
    process.run(command, { cwd = folder, stdin = PAGE })
    for assignment in pairs(SOLUTIONS) do
      assert.is_function(dofile(("%s/%s/starter.lua"):format(folder, assignment)))
    end
  end)

  it("fails Cheney's collector with an empty minor as a generational one #long", function()
    local source = files.read(SOLUTIONS.cheney):gsub("return gc", "gc.minor = function() end %0")
    local result = grade("nursery", files.temp("mine.lua", source))
    assert.equal(1, result.status)
    assert.matches("must free the young garbage", result.stdout)
  end)
end)
