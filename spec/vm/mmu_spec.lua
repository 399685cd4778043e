local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"
local shapes = require "spec.support.shapes"

local function paused_within(pauses, from, to)
  local paused = 0
  for _, pause in ipairs(pauses) do
    paused = paused + math.max(0, math.min(to, pause[2]) - math.max(from, pause[1]))
  end
  return paused
end

-- Tries every position of the window. With whole numbers, the worst is at a whole number.
local function brute_force(pauses, total, window)
  window = math.min(window, total)
  local worst = 0
  for from = 0, total - window do
    worst = math.max(worst, paused_within(pauses, from, from + window))
  end
  return 1 - worst / window
end

describe("gcsim.mmu", function()
  it("gives the worked example", function()
    for window, wanted in ipairs { 0, 1 / 2, 1 / 3, 1 / 2, 3 / 5, 3 / 5 } do
      assert.near(wanted, gcsim.mmu({ { 1, 2 }, { 3, 4 } }, 5, window), 1e-12)
    end
  end)

  it("is 1 with no pauses, and takes fractions", function()
    assert.equal(1, gcsim.mmu({}, 10, 3))
    assert.near(0.5, gcsim.mmu({ { 0.25, 0.5 } }, 1, 0.5), 1e-12)
  end)

  it("agrees with brute force #long", function()
    local draw = shapes.generator(1)
    for _ = 1, 300 do
      local pauses, clock = {}, 0
      for i = 1, draw(8) do
        local start = clock + draw(6)
        clock = start + draw(6)
        pauses[i] = { start, clock }
      end
      local total = math.max(1, clock + draw(4))
      for window = 1, total + 1, 1 + draw(3) do
        local error = gcsim.mmu(pauses, total, window) - brute_force(pauses, total, window)
        assert(math.abs(error) < 1e-9, window)
      end
    end
  end)

  it("refuses what is not a run", function()
    for _, window in ipairs { 0, -1, 0 / 0 } do
      inspect.raises("window", gcsim.mmu, {}, 5, window)
    end
    inspect.raises("total", gcsim.mmu, {}, -1, 1)
    for _, pauses in ipairs {
      { 1, 2 },
      { { 1 } },
      { { 2, 1 } },
      { { -1, 1 } },
      { { 4, 6 } },
      { { 0 / 0, 1 } },
      { { 1, 3 }, { 2, 4 } },
    } do
      inspect.raises("pause", gcsim.mmu, pauses, 5, 1)
    end
  end)
end)

describe("vm:mmu", function()
  -- Returns the VM and all its pauses.
  local function run(count)
    local vm, pauses = gcsim.new { stress = true }, {}
    vm:on_collect(function(record)
      pauses[#pauses + 1] = { record.start_ns, record.start_ns + record.pause_ns }
    end)
    vm:build("tree", 200)
    vm:churn(count - #pauses)
    return vm, pauses
  end

  it("is exact within the history", function()
    local vm <close>, pauses = run(500)
    local longest = vm:stats().pause_max_ns
    assert.same({ 0, true }, { vm:mmu(longest) })
    -- While the window is shorter than the run, time after the last pause changes nothing.
    for _, window in ipairs { longest + 100, (longest + pauses[500][2]) // 2 } do
      assert.near(gcsim.mmu(pauses, vm:stats().elapsed_ns, window), vm:mmu(window), 1e-9)
    end
    inspect.refuses("window", vm, "mmu", 0)
  end)

  it("is a flagged lower bound beyond it", function()
    local vm <close>, pauses = run(30000)
    for _, window in ipairs { 1000, 100000, 1000000, pauses[30000][2] // 2 } do
      local bound, exact = vm:mmu(window)
      assert.is_false(exact)
      assert.is_true(bound >= 0)
      assert.is_true(bound <= gcsim.mmu(pauses, vm:stats().elapsed_ns, window) + 1e-9)
    end
    assert.is_true(vm:mmu(1e15) > 0)
  end)
end)
