--- The chart of the heap's size over one run, with its threshold.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local timeline = require "gcsim.report.timeline"
local units = require "gcsim.format.units"

local heap = {}

local FARTHEST_THRESHOLD = 4 -- times the peak; a higher one would flatten the heap's curve

--- The threshold in force, as steps, with a gap where there was none or it was above `ceiling`.
---@param result gcsim.Result
---@param start number
---@param stop number
---@param ceiling number
---@return number[][][] lines
---@return number highest
local function threshold_steps(result, start, stop, ceiling)
  local lines, line, highest, options = {}, nil, 0, result.options
  local function hold(level, from, to)
    if type(level) ~= "number" or level > ceiling then
      line = nil
      return
    elseif not line then
      line = {}
      table.insert(lines, line)
    end
    tables.append(line, { { from, level }, { to, level } })
    highest = math.max(highest, level)
  end
  -- After `reset_stats`, the first threshold is no longer the option's.
  local is_known = start == 0 and options.policy ~= "manual"
  local level, since = is_known and options.threshold or nil, start
  for _, bucket in ipairs(result.timeline) do
    -- A bucket of many pauses does not say when in it the threshold rose.
    local rose = bucket.pauses > 1
      and type(level) == "number"
      and (bucket.next_threshold or 0) > level
    hold(rose and bucket.next_threshold or level, since, bucket.stop_ns)
    level, since = bucket.next_threshold, bucket.stop_ns
  end
  hold(result.stats.next_threshold, since, stop)
  return lines, highest
end

--- The heap's upper and lower edge. They are one line, the sawtooth, while a bucket is one pause.
---@param result gcsim.Result
---@param unit "objects"|"bytes"
---@param start number
---@param stop number
---@return number[][] upper
---@return number[][] lower
local function heap_edges(result, unit, start, stop)
  local stats, merged = assert(result.stats), timeline.pauses_a_bucket(result) > 1
  local first = results.first_size(result) and { start, results.first_size(result) }
  local upper, lower = { first }, { first }
  for _, bucket in ipairs(result.timeline) do
    local most, least = bucket[unit .. "_max"], bucket[unit .. "_min"]
    table.insert(upper, { bucket.start_ns, most })
    table.insert(upper, { bucket.stop_ns, merged and most or least })
    table.insert(lower, { bucket.start_ns, least })
    table.insert(lower, { bucket.stop_ns, least })
  end
  table.insert(upper, { stop, stats[unit] })
  table.insert(lower, { stop, stats[unit] })
  return upper, merged and lower or { { upper[1][1], 0 }, { stop, 0 } }
end

---@param chart gcsim.Chart
---@param result gcsim.Result
---@param unit "objects"|"bytes"
---@param start number
local function add_heap_tips(chart, result, unit, start)
  local show = axes[unit:upper()].show
  for _, bucket in ipairs(result.timeline) do
    local most, least, one = bucket[unit .. "_max"], bucket[unit .. "_min"], bucket.pauses == 1
    local lines = {
      timeline.when(bucket, start),
      (one and "before: " or "most: ") .. show(most),
      (one and "after: " or "least: ") .. show(least),
      bucket.next_threshold and "next threshold: " .. show(bucket.next_threshold),
    }
    chart:tip(bucket.start_ns, most, lines)
    chart:tip(bucket.stop_ns, least, lines)
  end
end

---@param result gcsim.Result
---@return string
local function how_measured(result)
  local pauses = timeline.pauses_a_bucket(result)
  if #result.timeline == 0 then
    return "It is measured at pauses, and there were none, so only its start and its end are known."
  elseif pauses > 1 then
    local sentence = "The band spans its least and greatest size in every %s pauses."
    return sentence:format(units.count(pauses))
  end
  return "It is measured at each pause and at the end, and drawn straight in between."
end

---@param result gcsim.Result
---@return gcsim.Markup
function heap.figure(result)
  local unit, merged = results.unit(result), timeline.pauses_a_bucket(result) > 1
  local quantity, peak = axes[unit:upper()], result.stats["peak_" .. unit]
  local x, start, stop = timeline.axis(result)
  local steps, highest = threshold_steps(result, start, stop, (peak + 1.0) * FARTHEST_THRESHOLD)
  local title = unit == "bytes" and "heap, in simulated bytes" or "heap, in objects"
  local chart = charts.new(x, axes.above(title, quantity.suffixes, math.max(peak, highest)))

  local upper, lower = heap_edges(result, unit, start, stop)
  if #result.timeline == 0 then
    for _, point in ipairs(upper) do
      chart:pin(point[1], point[2], charts.symbol())
    end
    chart:key(charts.symbol(), "heap")
  elseif merged then
    chart:fill("band s1", upper, lower)
    chart:key(charts.stroke("band swatch s1"), "heap, least to most")
  else
    chart:fill("area s1", upper, lower)
    chart:draw("line thin s1", upper)
    chart:key(charts.stroke("line s1"), "heap")
  end
  if steps[1] then
    chart:draw("line threshold", table.unpack(steps))
    chart:key(charts.stroke("line threshold"), "threshold")
  end
  add_heap_tips(chart, result, unit, start)
  chart:tip(stop, result.stats[unit], { "at the end", quantity.show(result.stats[unit]) })

  local text = how_measured(result)
  if not steps[1] and result.stats.next_threshold then
    text = ("%s The threshold, %s, is far above it."):format(
      text,
      quantity.show(result.stats.next_threshold)
    )
  end
  return chart:figure { class = "heap wide", title = "The heap", text = text }
end

return heap
