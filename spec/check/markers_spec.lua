local files = require "spec.support.files"
local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"
local wrong = require "spec.check.wrong"

local check = gcsim.check

-- Few random programs are enough here: the directed ones alone must find these bugs.
local QUICK = { programs = 20 }

local SHALLOW = { programs = 20, depth = 100 }

local GROWTH = {
  fixpoint = { "superlinear", "constant" },
  generator = { "linear", "growing" },
  recovering = { "superlinear", "constant" },
  recursive = { "linear", "growing" },
  reversal = { "linear", "constant" },
  stack = { "linear", "growing" },
}

local function without_position(message)
  return (message:gsub("^[^:]*:%d+: ", ""))
end

describe("the check passes", function()
  for _, path in ipairs(files.list("spec/check/right", "*.lua")) do
    it(path .. " #long", function()
      local name = path:match("(%a+)%.lua")
      local timeout = GROWTH[name][1] == "superlinear" and 2 or nil -- it would use it all
      local verdict =
        check(path, nil, { timeout = timeout, depth = name ~= "recursive" and 3000 or nil })
      assert.is_true(verdict.ok, verdict.scenario)
      assert.is_true(verdict.programs > 200)
      assert.same(GROWTH[name], { verdict.time, verdict.space })
      assert.equal(verdict.time == "superlinear", #verdict.left_out > 0)
    end)
  end

  for _, collector in ipairs { "generational", "mark-compact" } do
    it("a right marker under " .. collector, function()
      local verdict = check("spec/check/right/reversal.lua", { collector = collector }, SHALLOW)
      assert.is_true(verdict.ok, verdict.scenario)
    end)
  end
end)

describe("the check catches a marker that", function()
  for name, marker in pairs(wrong) do
    local is_quick = not marker.needs and marker.fault ~= "endless" and marker.fault ~= "overflow"
    it(name .. (is_quick and "" or " #long"), function()
      local path = files.temp("mine.lua", marker.source)
      local verdict = check(path, nil, QUICK)
      assert.equal(marker.fault, verdict.fault, verdict.error)
      assert.is_true(#verdict.program <= (marker.needs and 2 or 8), verdict.scenario)
      assert.matches(marker.needs or "", verdict.program[1])

      local scenario = files.temp("failure.lua", verdict.scenario)
      local ok, message = pcall(gcsim.run, scenario, { strategy = path })
      assert.is_false(ok)
      local expected = name == "yields" and "attempt to yield" -- Lua's further words vary
      assert.matches(expected or without_position(verdict.error), message, 1, true)
      assert.is_table(gcsim.run(scenario, { strategy = "spec/check/right/stack.lua" }).stats)
    end)
  end
end)

describe("the check", function()
  it("finds with random programs what no directed one has, alike in every run #long", function()
    local source = files.read("spec/check/right/recursive.lua"):gsub(
      "visit%(child%)",
      "if heap:slots(obj) ~= 6 or heap:kind(child) ~= 'pair' then visit(child) end"
    )
    local path = files.temp("mine.lua", source)
    assert.is_true(check(path, nil, { programs = 0, depth = 10 }).ok)
    for seed = 1, 5 do
      local verdict = check(path, nil, { seed = seed })
      assert.matches("random program %d+ of seed " .. seed, verdict.scenario)
      assert.is_true(#verdict.program <= 8, verdict.scenario)
      assert.same(verdict, check(path, nil, { seed = seed }))
    end
  end)

  it("gives an overflow the line of the recursive call #long", function()
    local path = files.temp("mine.lua", wrong["marks after its children"].source)
    assert.matches("mine.lua:5: stack overflow$", check(path).error)
  end)

  it("makes lists as deep as it is told, and no deeper #long", function()
    local path = files.temp("mine.lua", wrong["stops at a depth"].source)
    assert.is_true(check(path, nil, { programs = 0, depth = 4999 }).ok)
    assert.is_false(check(path, nil, { programs = 0, depth = 5001 }).ok)
  end)

  it("loads the file afresh for each program, and the modules that it requires", function()
    local folder = files.folder()
    files.write(folder .. "/state.lua", "return {}")
    local source = ([[
      package.path = %q
      local state = require "state"
      assert(not state.used and not used and not string.used)
      state.used, used, string.used = true, true, true
    ]]):format(folder .. "/?.lua") .. files.read("spec/check/right/stack.lua")
    local verdict = check(files.temp("mine.lua", source), nil, SHALLOW)
    assert.is_true(verdict.ok, verdict.error)
  end)

  it("refuses wrong settings and options at the caller's line", function()
    inspect.raises("unknown setting 'deep'", check, nil, nil, { deep = 1 })
    inspect.raises("depth must be an integer from 1 to 1000000", check, nil, nil, { depth = 0.5 })
    inspect.raises("settings must be a table", check, nil, nil, 5)
    inspect.raises({ "stak", "stack" }, check, "stak")
    inspect.raises("cannot use", check, print, { collector = "copying" })
    inspect.raises("policy with a name", check, nil, { policy = print })
  end)
end)

describe("the assertion correct_marker", function()
  require "gcsim.busted"

  it("passes a right marker, and its negation a wrong one", function()
    assert.is_correct_marker(dofile "spec/check/right/stack.lua", nil, SHALLOW)
    assert.is_not_correct_marker(function() end)
  end)

  it("shows the shrunk program when it fails", function()
    assert.error_matches(function()
      assert.is_correct_marker(function() end)
    end, "reachable.*vm:push_int%(1%)%s+vm:collect%(%)")
  end)

  it("refuses nil", function()
    assert.error_matches(function()
      assert.is_correct_marker(nil)
    end, "takes a function, a file or a name")
  end)
end)
