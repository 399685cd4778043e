--- The survival curve: the share of the bytes that are still reachable at each age, and what a
--- nursery of that size promotes.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local document = require "gcsim.report.document"
local scrolling_table = require "gcsim.report.scrolling_table"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"
local version = require "gcsim.version"

local survival = {}

local FEW = 0.1 -- a share that a nursery can afford to promote
local MOST = 0.5 -- a share above which generations have little to gain
local NEAR = 0.05 -- a saving that is not worth a larger nursery

--- Ages are in bytes allocated, in rising order, and shares from 0 to 1.
---@alias gcsim.SurvivalCurve { age: integer, share: number, promoted: number? }[]

local SERIES = {
  { field = "share", key = "still reachable at this age" },
  { field = "promoted", key = "promoted by a nursery of this size" },
}

---@param curve gcsim.SurvivalCurve
---@param field string
---@return gcsim.SurvivalCurve
local function points_with(curve, field)
  return tables.filter(curve, function(point)
    return point[field]
  end)
end

---@param curve gcsim.SurvivalCurve
---@return gcsim.Markup
function survival.figure(curve)
  local ages = tables.map(curve, function(point)
    return point.age
  end)
  local x = axes.logarithmic("age, in bytes allocated", axes.BYTES.suffixes, ages)
  local chart = charts.new(x, axes.linear("share of the bytes", { "%" }, 100))
  local has_nurseries = #points_with(curve, "promoted") > 0
  for number, series in ipairs(has_nurseries and SERIES or { SERIES[1] }) do
    local style = has_nurseries and number or nil
    local line = tables.map(points_with(curve, series.field), function(point)
      local share = point[series.field]
      local reading = ("%s of the bytes are %s"):format(units.percent(share), series.key)
      chart:pin(point.age, share * 100, charts.symbol(style))
      chart:tip(point.age, share * 100, { units.bytes(point.age), reading })
      return { point.age, share * 100 }
    end)
    chart:draw("line " .. charts.colour(style), line)
    if has_nurseries then
      chart:key(charts.symbol(style), series.key)
    end
  end
  local text = "The share of the bytes that is still reachable at each age. An object's age is the "
    .. "bytes allocated since its birth."
  return chart:figure { class = "survival wide", title = "Survival", text = text }
end

--- The smallest nursery that promotes little, or hardly more than the best one does.
---@param curve gcsim.SurvivalCurve
---@return string
function survival.advice(curve)
  local nurseries, least = points_with(curve, "promoted"), 1
  for _, point in ipairs(nurseries) do
    least = math.min(least, point.promoted)
  end
  if #nurseries == 0 then
    return "No nursery was measured: that takes a run which fills one twice."
  elseif least > MOST then
    return ("No nursery of up to %s pays: the best promotes %s of the bytes."):format(
      units.bytes(nurseries[#nurseries].age),
      units.percent(least)
    )
  end
  local chosen = tables.filter(nurseries, function(point)
    return point.promoted <= (least <= FEW and FEW or least + NEAR)
  end)[1] --[[@as table]]
  return ("Try a nursery of %s (--nursery-size %d), which promotes %s of the bytes."):format(
    units.bytes(chosen.age),
    chosen.age,
    units.percent(chosen.promoted)
  )
end

--- A page with the chart and its figures.
---@param curve gcsim.SurvivalCurve
---@param about { subject: string, command: string, note: string? } The subject is what ran.
---@return string html
function survival.page(curve, about)
  local rows = tables.map(curve, function(point)
    local promoted = point.promoted and units.percent(point.promoted) or "-"
    return { cells = { units.bytes(point.age), units.percent(point.share), promoted } }
  end)
  local headings = {
    { title = "age" },
    { title = "bytes still reachable" },
    { title = "promoted by a nursery of that size" },
  }
  local too_little = about.subject .. " allocated too little for a survival curve."
  local section = document.section {
    finding = #curve > 0 and survival.advice(curve) or too_little,
    subject = about.subject,
    content = {
      #curve > 0 and charts.row { survival.figure(curve) },
      #curve > 0 and scrolling_table.render("The figures", headings, rows),
      about.note and document.note(about.note),
    },
    commands = { about.command },
    version = version,
  }
  return document.render("survival in " .. about.subject, section)
end

return survival
