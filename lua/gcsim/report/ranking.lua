--- A bar for each of the fastest configurations, with a dot for each of its runs.
local charts = require "gcsim.report.chart"
local columns = require "gcsim.report.columns"
local labels = require "gcsim.report.labels"
local page = require "gcsim.format.page"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local ranking = {}

local element = page.element

local MOST_BARS, MOST_DOTS = 30, 30
local MOST_BESIDE = 12 -- bars that are no taller than a chart beside them
local FARTHEST_DOT = 1.5 -- times the longest bar, so that one outlier does not shrink them all

---@param group gcsim.Group
---@param result gcsim.Result
---@return integer[]
local function dots_of(group, result)
  local times = results.is_time(group.measure) and results.times(result.samples, group.measure)
    or {}
  return #times > 1 and { table.unpack(times, 1, math.min(#times, MOST_DOTS)) } or {}
end

--- Whether it is the best, or no test found it slower. A time of 0 is no win, but a lack of work.
---@param group gcsim.Group
---@param result gcsim.Result
---@return boolean
local function is_strong(group, result)
  local standing = assert(group.ranking.standings[result])
  local is_rated = standing.ratio ~= nil or group.ranking.winner ~= nil
  return is_rated and standing.verdict ~= "slower"
end

---@param group gcsim.Group
---@param result gcsim.Result
---@param highest number The time at the right edge.
---@return gcsim.Markup
local function row(group, result, highest)
  local standing, name = assert(group.ranking.standings[result]), group.names[result]
  local view, number = columns.view(group.measure), group.numbers[result]
  local median, ratio =
    columns.figure(group.measure, standing.median),
    columns.BY_KEY.ratio.cell(result, standing, group.measure)
  local tip = element(
    "title",
    { ("%d. %s\n%s: %s\nvs best: %s"):format(number, name, view.name, median, ratio) }
  )
  local bar = { width = charts.percent(standing.median / highest), height = "100%", rx = 2 }
  local whole = element("rect", { class = "tip", width = "100%", height = "100%", tip })
  local dots = tables.map(dots_of(group, result), function(time)
    local x = charts.percent(math.min(time / highest, 1))
    return element("circle", { class = time > highest and "beyond", cx = x, cy = "50%", r = 2.5 })
  end)
  return element("li", {
    class = is_strong(group, result) and "strong",
    element("span", { class = "name", labels.number(number), name }),
    element("span", { class = "value", median }),
    element("svg", { width = "100%", height = 16, element("rect", bar), dots, whole }),
  })
end

---@param group gcsim.Group
---@return gcsim.Markup
function ranking.figure(group)
  local shown, standings =
    { table.unpack(group.ranking.ranked, 1, MOST_BARS) }, group.ranking.standings
  local longest, farthest, unsure = math.max(standings[shown[#shown]].median, 1), 0, false
  for _, result in ipairs(shown) do
    farthest = math.max(farthest, table.unpack(dots_of(group, result)))
    unsure = unsure or result ~= shown[1] and is_strong(group, result)
  end
  local highest = math.max(longest, math.min(farthest, longest * FARTHEST_DOT))
  local rows = tables.map(shown, function(result)
    return row(group, result, highest)
  end)
  local text = table.concat {
    #shown < #group.ranking.ranked
        and ("The best %d of %s. "):format(#shown, units.count(#group.ranking.ranked))
      or "",
    farthest > 0 and "Bars are medians, and dots are single runs" or (results.is_time(
      group.measure
    ) and "Each bar is one run" or "A count is the same in every run"),
    farthest > highest and " (hollow if off the scale)." or ".",
    unsure and " Bold is the best, or not shown to be worse." or "",
  }
  local title = "Ranked by " .. columns.view(group.measure).name
  local caption =
    { class = #shown > MOST_BESIDE and "ranking wide" or "ranking", title = title, text = text }
  return charts.figure(caption, element("ol", { class = "bars", rows }))
end

return ranking
