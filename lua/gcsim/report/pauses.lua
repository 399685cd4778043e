--- The chart of one run's pauses over time.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local labels = require "gcsim.report.labels"
local page = require "gcsim.format.page"
local tables = require "gcsim.tables"
local timeline = require "gcsim.report.timeline"
local units = require "gcsim.format.units"

local pauses = {}

local time = units.time

local SPECKS = {
  { name = "mean mark", shape = page.element("path", { class = "speck s1", d = "M-2.5 0h5" }) },
  { name = "mean sweep", shape = page.element("path", { class = "speck s2", d = "M0-2.5v5" }) },
  { name = "longest pause", shape = page.element("circle", { class = "longest", r = 1.8 }) },
}

--- A bar for each pause, with its sweep on top of its mark.
---@param result gcsim.Result
---@return gcsim.Chart
local function each_pause(result)
  local x, start = timeline.axis(result)
  local chart = charts.new(x, axes.above("pause", axes.TIME.suffixes, result.stats.pause_max_ns))
  local marks, sweeps, count = {}, {}, #result.timeline
  for index, bucket in ipairs(result.timeline) do
    local at, mark, whole = bucket.longest_start_ns, bucket.mark_ns, bucket.longest_ns
    marks[index], sweeps[index] = { { at, 0 }, { at, mark } }, { { at, mark }, { at, whole } }
    local phases = ("mark %s, sweep %s"):format(time(mark), time(bucket.sweep_ns))
    chart:bar_tip(at, whole, { timeline.when(bucket, start), time(whole), phases })
  end
  local weight = count <= 20 and " few" or count <= 200 and " some" or ""
  chart:draw("pause sweep" .. weight, table.unpack(sweeps))
  chart:draw("pause mark" .. weight, table.unpack(marks))
  chart:key(charts.stroke("pause few mark"), "mark (below)")
  chart:key(charts.stroke("pause few sweep"), "sweep (above)")
  return chart
end

--- The longest pause of each bucket, over the mean of each phase. They can be a million times
--- apart, so they are not stacked.
---@param result gcsim.Result
---@return gcsim.Chart
local function merged_pauses(result)
  local all = {}
  local times = tables.map(result.timeline, function(bucket)
    local count = math.max(bucket.pauses, 1)
    local three = { bucket.mark_ns // count, bucket.sweep_ns // count, bucket.longest_ns }
    for _, ns in ipairs(three) do
      all[#all + 1] = ns > 0 and ns or nil -- a slice that only marks has no sweep to draw
    end
    return three
  end)
  local x, start = timeline.axis(result)
  local chart = charts.new(x, axes.fit("pause", axes.TIME.suffixes, all))
  for index, bucket in ipairs(result.timeline) do
    local at, mark, sweep, longest = bucket.longest_start_ns, table.unpack(times[index])
    for kind, ns in ipairs(times[index]) do
      if ns > 0 then
        chart:pin(at, ns, SPECKS[kind].shape)
      end
    end
    chart:tip(at, longest, {
      timeline.when(bucket, start),
      ("longest: %s at %s"):format(time(longest), time(at - start)),
      ("mean: mark %s, sweep %s"):format(time(mark), time(sweep)),
    })
  end
  for _, speck in ipairs(SPECKS) do
    chart:key(page.element("g", { transform = "scale(1.6)", speck.shape }), speck.name)
  end
  return chart
end

---@param chart gcsim.Chart
---@param result gcsim.Result
---@return string sentence
local function label_longest(chart, result)
  local worst, passed, before = result.timeline[1], 0, 0
  for _, bucket in ipairs(result.timeline) do
    if bucket.longest_ns > worst.longest_ns then
      worst, before = bucket, passed
    end
    passed = passed + bucket.pauses
  end
  local at, length = worst.longest_start_ns, time(worst.longest_ns)
  local when = time(at - (result.start_ns or 0))
  chart:pin(at, worst.longest_ns, labels.above(length .. " at " .. when, chart.x.at(at) > 0.5))
  local which = ("pause %s of %s"):format(units.count(before + 1), units.count(passed))
  local sentence = " The longest took %s and began %s into the run%s."
  return sentence:format(length, when, worst.pauses == 1 and ", as " .. which or "")
end

---@param result gcsim.Result One that paused.
---@return gcsim.Markup
function pauses.figure(result)
  local count = timeline.pauses_a_bucket(result)
  local chart = (count > 1 and merged_pauses or each_pause)(result)
  local longest = label_longest(chart, result)
  local text = count == 1 and "Each bar is one pause."
    or ("Every %s pauses in a row show as their longest, and the means of their phases."):format(
      units.count(count)
    )
  return chart:figure { class = "pauses wide", title = "Pauses", text = text .. longest }
end

return pauses
