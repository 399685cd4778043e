--- What the charts over time share. A bucket of the timeline is one pause or, in a long run, many.
local axes = require "gcsim.report.axis"
local units = require "gcsim.format.units"

local timeline = {}

--- The run's own clock: a scenario that calls `reset_stats` starts it again.
---@param result gcsim.Result
---@return gcsim.Axis axis
---@return number start
---@return number stop
function timeline.axis(result)
  local start, last = result.start_ns or 0, result.timeline[#result.timeline]
  local stop = math.max(start + 0.0 + result.stats.elapsed_ns, last and last.stop_ns or 0)
  local from_zero = axes.linear("time since the start", axes.TIME.suffixes, stop - start)
  return axes.mapped(from_zero, 1, start), start, stop
end

---@param bucket gcsim.Bucket
---@param start number Of the run.
---@return string
function timeline.when(bucket, start)
  local from = units.time(bucket.start_ns - start)
  return bucket.pauses == 1 and "pause at " .. from
    or ("%s pauses from %s"):format(units.count(bucket.pauses), from)
end

---@param result gcsim.Result
---@return integer pauses In each bucket but the last.
function timeline.pauses_a_bucket(result)
  return result.timeline[1] and result.timeline[1].pauses or 1
end

return timeline
