local disturbance = require "gcsim.run.disturbance"

local MS = 1000000

-- A run of 100 ms, with 4 ms in pauses.
local function losing(lost_ns, pause_max_ns)
  return {
    cpu_ns = 100 * MS,
    elapsed_ns = 100 * MS + lost_ns,
    lost_ns = lost_ns,
    pause_ns = 4 * MS,
    pause_max_ns = pause_max_ns,
  }
end

describe("time lost", function()
  it("spoils a run from a twentieth of it on", function()
    assert.is_false(disturbance.spoils(losing(4 * MS, 1000), "elapsed_ns"))
    assert.is_true(disturbance.spoils(losing(6 * MS, 1000), "elapsed_ns"))
  end)

  it("spoils the pauses sooner, if one is long enough to hold it", function()
    assert.is_true(disturbance.spoils(losing(MS, MS), "pause_ns"))
    assert.is_false(disturbance.spoils(losing(MS, 1000), "pause_ns"))
    assert.is_false(disturbance.spoils(losing(MS, MS), "elapsed_ns"))
  end)

  it("never spoils the processor time", function()
    assert.is_false(disturbance.spoils(losing(500 * MS, MS), "cpu_ns"))
  end)
end)
