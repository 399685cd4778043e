local configurations = require "spec.support.configurations"
local core = require "gcsim.core"
local files = require "spec.support.files"
local gcsim = require "gcsim"

local check = gcsim.check

local QUICK = { programs = 40, depth = 300 }

local function assert_repeats(verdict)
  assert.is_false(verdict.ok)
  local ok, message = pcall(gcsim.run, files.temp("failure.lua", verdict.scenario))
  assert.is_false(ok)
  assert.matches(verdict.error, message, 1, true)
end

describe("the check of a built-in configuration", function()
  for _, each in ipairs(configurations.collectors) do
    it("passes " .. each.name, function()
      local verdict = check(nil, { collector = each.collector, barrier = each.barrier }, QUICK)
      assert.is_true(verdict.ok, verdict.scenario)
    end)
  end

  for name, options in pairs {
    ["stress"] = { stress = true, verify = true },
    ["a fixed threshold"] = { policy = "fixed", threshold = 0 },
    ["a small heap"] = { max_heap = 6 },
    ["a small heap in bytes"] = { max_heap = 200, unit = "bytes" },
  } do
    it("passes with " .. name .. " #long", function()
      local verdict = check(nil, options, QUICK)
      assert.is_true(verdict.ok, verdict.scenario)
    end)
  end

  for name, options in pairs {
    ["incremental"] = { collector = "incremental" },
    ["incremental with long slices"] = { collector = "incremental", step = 1000 },
    ["generational"] = { collector = "generational" },
    ["sticky-immix"] = { collector = "sticky-immix" },
    ["scavenger"] = { collector = "scavenger" },
  } do
    it(
      "finds the object that no barrier loses under " .. name .. (options.step and " #long" or ""),
      function()
        options.barrier = "none"
        local verdict = check(nil, options)
        assert.equal("lost", verdict.fault)
        assert.is_true(#verdict.program <= 12, verdict.scenario)
        assert_repeats(verdict)
      end
    )
  end

  it("finds how deep recursive can go", function()
    local verdict = check("recursive", { max_depth = 100 }, QUICK)
    assert.matches("list%(vm, 101", verdict.program[1])
    assert_repeats(verdict)
  end)
end)

-- Each breaks a method of every VM, in a way that `verify` cannot see.
describe("the model catches a VM that", function()
  local real = {}
  for name, method in pairs(core.methods) do
    real[name] = method
  end
  after_each(function()
    for name, method in pairs(real) do
      core.methods[name] = method
    end
  end)

  -- stylua: ignore
  for fault, case in pairs {
    ["keeps garbage"] = { "should leave 0 objects", "collect", function() end },
    ["frees a named root"] = { "is reachable, but it was freed", "set_root", function(vm, _, value)
      real.push(vm, value) real.pop(vm) end },
    ["mixes up its roots"] = { "the root x should hold int 1", "set_root", function(vm, name, value)
      real.set_root(vm, name:upper(), value) end },
    ["changes an int"] = { "the value of object 1 should be 1", "push_int", function(vm)
      return real.push_int(vm, 0) end },
    ["writes the wrong slot"] = { "slot 1 of %a+ 1 should hold", "set", function(vm, obj, _, value)
      real.set(vm, obj, 1, value) end },
    ["pushes twice"] = { "height should be 1", "push_int", function(vm, n)
      return real.push(vm, real.push_int(vm, n)) end },
    ["clears a weak slot early"] = { "slot 1 of weak 2 should hold", "push_weak", function(vm, obj)
      local weak = real.push_weak(vm, obj) real.set(vm, weak, 1, nil) return weak end },
  } do
    it(fault, function()
      core.methods[case[2]] = case[3]
      local verdict = check(nil, { verify = true }, QUICK)
      assert.equal("mismatch", verdict.fault)
      assert.matches(case[1], verdict.error)
      assert.is_true(#verdict.program <= 4, verdict.scenario)
      assert_repeats(verdict)
    end)
  end
end)
