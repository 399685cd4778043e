-- What cannot be recorded, and what stops a replay.
local core = require "gcsim.core"
local support = require "spec.tape.support"
local tapes = require "gcsim.run.tape"

local function why_not(program, max_bytes)
  local tape, why = tapes.record(program, max_bytes)
  assert.is_nil(tape)
  return why
end

local function pairs_and_pops(count)
  return function(vm)
    for _ = 1, count do
      vm:push_pair(nil, nil)
      vm:pop()
    end
  end
end

describe("a recording", function()
  it("refuses each method that the manual does not list, even if the error is caught", function()
    local manual <close> = assert(io.open("docs/tape.md"))
    local listed = assert(manual:read("a"):match("\nA tape holds ([^\n]*)"))
    for name in pairs(core.methods) do
      local _, why = tapes.record(function(vm)
        pcall(vm[name], vm)
      end)
      local is_refused = (why or ""):find(
        "^it calls vm:" .. name .. " %(.*recording_spec.lua:%d+%)$"
      )
      assert.equal(not listed:find("`" .. name .. "`"), is_refused ~= nil, name)
    end
  end)

  it("refuses what depends on the collector", function()
    assert.matches(
      "^it reads the record of vm:collect",
      why_not(function(vm)
        local _ = vm:collect().live
      end)
    )
    assert.matches(
      "^it calls vm:get on a weak reference",
      why_not(function(vm)
        vm:get(vm:push_weak(1), 1)
      end)
    )
    assert.equal(
      "it catches an error of vm:pop",
      why_not(function(vm)
        pcall(vm.pop, vm)
        vm:push_int(1)
      end)
    )
  end)

  it("takes a few bytes a call, and ends an endless program at its limit", function()
    local tape <close> = support.record(pairs_and_pops(10000))
    assert.is_true(tape:bytes() < 3 * 20000)
    assert.equal("its tape would pass 100 kB", why_not(pairs_and_pops(math.maxinteger), 100000))
  end)
end)

describe("a replay", function()
  it("needs a new VM and an open tape", function()
    local tape <close>, vm = support.record(pairs_and_pops(1)), core.new()
    tape:replay(vm)
    assert.error_matches(function()
      tape:replay(vm)
    end, "only in a new VM")
    tape:close()
    assert.error_matches(function()
      tape:replay(core.new())
    end, "the tape is closed")
  end)

  -- The interpreter answers Ctrl-C with such a hook.
  it("lets a hook stop it before the next pause", function()
    local tape <close> = support.record(pairs_and_pops(500))
    local vm <close> = core.new { stress = true }
    local ok, problem = coroutine.wrap(function()
      debug.sethook(function()
        if vm:stats().pauses == 3 then
          debug.sethook()
          error("interrupted", 0)
        end
      end, "c")
      return pcall(tape.replay, tape, vm)
    end)()
    assert.same({ false, "interrupted", 3 }, { ok, problem, vm:stats().pauses })
  end)
end)
