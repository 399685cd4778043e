-- Nothing knows a collector by its name: a copy under another, from renamed.c, fares the same.
local gcsim = require "gcsim"
local process = require "spec.support.process"

local library = os.getenv("GCSIM_RENAMED")

-- Runs Lua with the copy of the module that has every collector twice.
local function run_renamed(...)
  local preload = 'package.preload["gcsim.core"] = package.loadlib(%q, "luaopen_gcsim_core")'
  local result = process.run { "lua5.4", "-e", preload:format(library), ... }
  assert.equal(0, result.status, result.stdout .. result.stderr)
  return result.stdout
end

-- `outcome` is the body of a function of `collector`. The child prints those that differ.
local function assert_same_for_copies(outcome)
  local source = [[
    local gcsim = require "gcsim"
    local function outcome(collector) %s end
    local names = gcsim.collectors()
    for index = 1, #names // 2 do
      local copy = names[#names // 2 + index]
      print(outcome(names[index]) == outcome(copy) and copy or names[index] .. " differs")
    end
  ]]
  local expected = {}
  for index in ipairs(gcsim.collectors()) do
    expected[index] = "other-" .. index .. "\n"
  end
  assert.equal(table.concat(expected), run_renamed("-e", source:format(outcome)))
end

describe("a collector under another name", function()
  if not library then
    return pending("needs the module that make test builds")
  end

  it("gets the same steps in the viewer", function()
    assert_same_for_copies [[
      local run = require("spec.viewer.support").record("tour", { collector = collector })
      assert(#run.timeline.steps > 20)
      return require("gcsim.format.json").encode(run.timeline.steps)
    ]]
  end)

  it("gets the same verdicts, with its barrier and without #long", function()
    assert_same_for_copies [[
      local verdicts = {}
      for _, barrier in ipairs { "dijkstra", "none" } do
        local options = { collector = collector, barrier = barrier }
        local verdict = gcsim.check(nil, options, { programs = 5, depth = 100 })
        local program = table.concat(verdict.program or {}, "\n")
        local summary = ("%s %s %s"):format(verdict.ok, verdict.fault, verdict.programs)
        table.insert(verdicts, summary .. program)
      end
      return table.concat(verdicts, "\n")
    ]]
  end)

  it("passes the conformance suite #long", function()
    local report =
      run_renamed(arg[0], "--filter=other%-%d", "--exclude-tags=long", "spec/conformance")
    assert.is_true(tonumber(report:match("(%d+) successes / 0 failures / 0 errors")) > 500)
  end)
end)
