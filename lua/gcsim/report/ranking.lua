--- A bar for each of the fastest configurations, with a dot for each of its runs.
local charts = require "gcsim.report.chart"
local columns = require "gcsim.format.columns"
local page = require "gcsim.format.page"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local ranking = {}

local element = page.element

local MOST_BARS, MOST_DOTS = 16, 30
local FARTHEST_DOT = 1.5 -- times the longest bar, so that one outlier does not shrink them all

---@param group gcsim.Group
---@param result gcsim.Result
---@return integer[]
local function dots_of(group, result)
  local times = results.times(result.samples, group.measure)
  return #times > 1 and { table.unpack(times, 1, math.min(#times, MOST_DOTS)) } or {}
end

---@param group gcsim.Group
---@param result gcsim.Result
---@param highest number The time at the right edge.
---@return gcsim.Markup
local function row(group, result, highest)
  local standing, name = group.ranking.standings[result], group.names[result]
  local median = units.time(standing.median)
  local bar = { width = charts.percent(standing.median / highest), height = "100%", rx = 2 }
  local dots = tables.map(dots_of(group, result), function(time)
    local x = charts.percent(math.min(time / highest, 1))
    return element("circle", { class = time > highest and "beyond", cx = x, cy = "50%", r = 2.5 })
  end)
  local ratio = columns.BY_KEY.ratio.cell(result, standing)
  return element("li", {
    class = standing.verdict ~= "slower" and "strong",
    title = ("%s\n%s: %s\nvs best: %s"):format(
      name,
      columns.VIEWS[group.measure].name,
      median,
      ratio
    ),
    element("span", { name }),
    element("span", { class = "value", median }),
    element("svg", { width = "100%", height = 16, element("rect", bar), dots }),
  })
end

---@param group gcsim.Group
---@return gcsim.Markup
function ranking.figure(group)
  local shown, standings = { table.unpack(group.ran, 1, MOST_BARS) }, group.ranking.standings
  local longest, farthest, unsure = math.max(standings[shown[#shown]].median, 1), 0, false
  for _, result in ipairs(shown) do
    farthest = math.max(farthest, table.unpack(dots_of(group, result)))
    unsure = unsure or standings[result].verdict == "noise"
  end
  local highest = math.max(longest, math.min(farthest, longest * FARTHEST_DOT))
  local rows = tables.map(shown, function(result)
    return row(group, result, highest)
  end)
  local text = table.concat {
    #shown < #group.ran and ("The best %d of %s. "):format(#shown, units.count(#group.ran)) or "",
    farthest > 0 and "Bars are medians, and dots are single runs" or "Each bar is one run",
    farthest > highest and " (hollow if off the scale)." or ".",
    unsure and " Bold is the best, or within the noise of it." or "",
  }
  local title = "Ranked by " .. columns.VIEWS[group.measure].name
  local caption = { class = "ranking", title = title, text = text }
  return charts.figure(caption, element("ol", { class = "bars", rows }))
end

return ranking
