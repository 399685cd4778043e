--- The survival curve: the share of the bytes that are still reachable at each age.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local document = require "gcsim.report.document"
local scrolling_table = require "gcsim.report.scrolling_table"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"
local version = require "gcsim.version"

local survival = {}

local FEW = 0.1 -- a share that a nursery can afford to promote

--- Ages are in bytes allocated, in rising order, and shares from 0 to 1.
---@alias gcsim.SurvivalCurve { age: integer, share: number }[]

---@param curve gcsim.SurvivalCurve
---@return gcsim.Markup
function survival.figure(curve)
  local ages = tables.map(curve, function(point)
    return point.age
  end)
  local x = axes.logarithmic("age, in bytes allocated", axes.BYTES.suffixes, ages)
  local chart = charts.new(x, axes.linear("bytes still reachable", { "%" }, 100))
  local line = tables.map(curve, function(point)
    local reading = units.percent(point.share) .. " of the bytes are still reachable"
    chart:pin(point.age, point.share * 100, charts.symbol())
    chart:tip(point.age, point.share * 100, { "after " .. units.bytes(point.age), reading })
    return { point.age, point.share * 100 }
  end)
  chart:draw("line " .. charts.colour(), line)
  local text = "An object's age is the bytes allocated since its birth. The lower the curve is at "
    .. "a nursery's size, the less that nursery promotes."
  return chart:figure { class = "survival wide", title = "Survival", text = text }
end

--- The first age that few bytes reach, or else how many reach the last.
---@param subject string
---@param curve gcsim.SurvivalCurve
---@return string
local function finding(subject, curve)
  local chosen = curve[#curve]
  for index = #curve, 1, -1 do
    chosen = curve[index].share <= FEW and curve[index] or chosen
  end
  if not chosen then
    return ("%s allocated too little for a survival curve."):format(subject)
  end
  local sentence = "In %s, %s of the bytes are still reachable after another %s is allocated."
  return sentence:format(subject, units.percent(chosen.share), units.bytes(chosen.age))
end

--- A page with the chart and its figures.
---@param curve gcsim.SurvivalCurve
---@param about { subject: string, command: string, note: string? } The subject is what ran.
---@return string html
function survival.page(curve, about)
  local rows = tables.map(curve, function(point)
    return { cells = { units.bytes(point.age), units.percent(point.share) } }
  end)
  local headings = { { title = "age" }, { title = "bytes still reachable" } }
  local section = document.section {
    finding = finding(about.subject, curve),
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
