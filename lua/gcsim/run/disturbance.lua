--- Whether a run was preempted. The clock goes on while another process has the processor, so the
--- time lost is the clock's less the run's processor time.
local core = require "gcsim.core"

local disturbance = {}

local TOLERATED = 0.05
local RESOLUTION_NS = 20000 -- of the two clocks, read one after the other

local clock = os.clock

--- Calls `f`, and times it on both clocks.
---@param f function
---@return integer cpu_ns
---@return integer lost_ns
function disturbance.time(f)
  local began_cpu, began_ns = clock(), core.now_ns()
  f()
  local wall_ns = core.now_ns() - began_ns
  local cpu_ns = math.floor((clock() - began_cpu) * 1e9 + 0.5)
  return cpu_ns, math.max(wall_ns - cpu_ns, 0)
end

--- Whether the time lost may have changed a figure. A little is enough if it fell in a pause, and
--- the longest pause bounds how much of it one pause can hold. None of it is in `cpu_ns`.
---@param sample table<string, integer>
---@param measure string The time that matters.
---@return boolean
function disturbance.spoils(sample, measure)
  local lost_ns = sample.lost_ns
  local in_a_pause_ns = math.min(lost_ns, sample.pause_max_ns)
  return measure ~= "cpu_ns"
    and lost_ns > RESOLUTION_NS
    and (
      lost_ns > TOLERATED * (sample.cpu_ns + lost_ns)
      or in_a_pause_ns > TOLERATED * sample[measure]
    )
end

return disturbance
