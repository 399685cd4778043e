-- A trace of one thread is replayed many records at a time. The oracle is the same trace as text.
local configurations = require "spec.support.configurations"
local files = require "spec.support.files"
local support = require "spec.tape.support"
local union = require "spec.support.union"

local PLACES = 150

-- Records of all sizes hang from a rooted table and from each other, and replace one another.
local function mixed_trace(seed, births)
  math.randomseed(seed)
  local lines, held = { ("a T1 O1 S2000 N%d\n+ T1 O1"):format(PLACES) }, {}
  local function add(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  for id = 2, births do
    local slots = math.random(30) == 1 and math.random(20, 200) or math.random(0, 4)
    local bytes = math.random(100) == 1 and math.random(1500, 12000) or math.random(0, 300)
    local place, other = math.random(PLACES), held[math.random(PLACES)]
    add("a T1 O%d S%d N%d", id, bytes, slots)
    if other and slots > 0 and math.random(4) == 1 then
      add("w T1 P%d #%d O%d", id, math.random(slots) - 1, other)
    end
    if math.random(3) == 1 then
      add("w T1 P1 #%d O%d", place - 1, id)
      held[place] = id
    elseif math.random(20) == 1 then
      add("c T1 C7 F%d O%d", math.random(3), id)
    end
  end
  return files.temp("mixed.trace", table.concat(lines, "\n"))
end

local VARIANTS = {
  { threshold = 300, step = 200 },
  { threshold = 40000, unit = "bytes", nursery = 90, nursery_size = 4096 },
  { heap_size = 300000, block_size = 4096 },
  { heap_size = 200000, block_size = 8192, allocator = "next-fit", old_space = "mark-sweep" },
  { heap_size = 40000, block_size = 1024, alignment = 1 },
}

local function assert_equal_runs(seed, births, variants)
  local path, outcomes = mixed_trace(seed, births), {}
  local function program(vm)
    vm:push_pair(1, 2) -- so that the trace's ids do not start at 1
    vm:replay(path)
  end
  local tape <close> = support.record(program)
  for _, configuration in ipairs(configurations.collectors) do
    for index, variant in ipairs(variants) do
      local options =
        union(variant, { collector = configuration.collector, barrier = configuration.barrier })
      local expected = support.outcome(options, program)
      expected.error = expected.error and expected.error:gsub("^.*%.trace: line %d+: ", "")
      assert.same(expected, support.replayed(options, tape), configuration.name .. " " .. index)
      outcomes[expected.kind or "none"] = true
    end
  end
  return outcomes
end

describe("a plain trace from the tape", function()
  it("leaves what its text leaves", function()
    assert.same({ none = true }, assert_equal_runs(1, 800, { VARIANTS[1] }))
  end)

  it("does so in every kind of heap, and in one that is too small #long", function()
    assert.same({ none = true, ["out-of-memory"] = true }, assert_equal_runs(2, 4000, VARIANTS))
  end)

  for name, use in pairs { object = "w T1 P2 #0 O0", value = "w T1 P1 #0 O2", root = "+ T1 O2" } do
    it(
      ("is refused where the %s has been freed, though its cell is in use again"):format(name),
      function()
        local lines = { "a T1 O1 S8 N1", "+ T1 O1" }
        for id = 2, 40 do
          lines[#lines + 1] = ("a T1 O%d S8 N1"):format(id)
        end
        local path = files.temp("careless.trace", table.concat(lines, "\n") .. "\n" .. use)
        local tape <close> = support.record(function(vm)
          vm:replay(path)
        end)
        for _, configuration in ipairs(configurations.collectors) do
          local options =
            { collector = configuration.collector, barrier = configuration.barrier, threshold = 5 }
          assert.equal("freed", support.replayed(options, tape).kind, configuration.name)
        end
      end
    )
  end
end)
