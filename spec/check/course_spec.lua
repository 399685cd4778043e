-- The page for teachers shows that its starter files fail. These show that solutions pass.
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"

local PAGE = files.read("docs/course.md")

local SOLUTIONS = {
  reversal = "spec/check/right/reversal.lua",
  sweep = "spec/check/collectors/sweeping.lua",
  cheney = "spec/check/collectors/semispaces.lua",
  counting = "spec/check/collectors/counting.lua",
  nursery = "spec/check/collectors/semispaces.lua",
}

describe("the course", function()
  for assignment, solution in pairs(SOLUTIONS) do
    it("passes a solution of " .. assignment .. " #long", function()
      local before, after =
        PAGE:match(("%%$ (gcsim check [%%l -]-)%s( [%%l -]*)"):format(assignment))
      local result = process.run(before .. solution .. after .. "--programs 20")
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
    assert.is_function(dofile(folder .. "/traits.lua").run)
  end)

  it("tells the algorithms apart", function()
    local traits = files.temp("traits.lua", PAGE:match("\n(%-%- traits%.lua.-)```"))
    for test, case in pairs {
      stays = { "sweep", "cheney", "moves objects" },
      counts = { "counting", "sweep", "only in a pause" },
      spares_the_old = { "nursery", "sweep", "reads the old" },
    } do
      gcsim.run(traits, { collector = SOLUTIONS[case[1]] }, { test = test })
      assert.error_matches(function()
        gcsim.run(traits, { collector = SOLUTIONS[case[2]] }, { test = test })
      end, case[3])
    end
  end)
end)
