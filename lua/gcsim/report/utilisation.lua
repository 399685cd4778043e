--- The chart of minimum mutator utilisation, for one result or a few.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local labels = require "gcsim.report.labels"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local utilisation = {}

local TEXT = "The least share of any window that the scenario had to itself. Higher and further "
  .. "left is better."
local BOUND = " A dashed curve is a lower bound, as its run outgrew the history."

---@param result gcsim.Result
---@return boolean
local function is_exact(result)
  for _, point in ipairs(result.utilisation) do
    if not point.exact then
      return false
    end
  end
  return true
end

---@param chart gcsim.Chart
---@param result gcsim.Result
---@param series? integer
---@param name? string
---@return table middle The point nearest to 50%, where curves lie farthest apart.
local function add_curve(chart, result, series, name)
  local line, middle = {}, nil
  for index, point in ipairs(result.utilisation) do
    local x, y = point.window_ns, point.mmu * 100
    local share = ("%s%.1f%%"):format(point.exact and "" or "at least ", y)
    local words = ("%s of any %s"):format(share, units.time(x))
    local tip = name and { name, words } or { words }
    line[index] = { x, y }
    chart:pin(x, y, charts.symbol(series))
    chart:tip(x, y, tip)
    if not middle or math.abs(y - 50) <= math.abs(middle.y - 50) then
      middle = { x = x, y = y, tip = tip }
    end
  end
  chart:draw("line " .. charts.colour(series) .. (is_exact(result) and "" or " dashed"), line)
  return middle
end

---@param list gcsim.Result[]
---@return gcsim.Chart
---@return gcsim.Caption
local function frame(list)
  local windows, text = {}, TEXT
  for _, result in ipairs(list) do
    text = is_exact(result) and text or TEXT .. BOUND
    for _, point in ipairs(result.utilisation) do
      table.insert(windows, point.window_ns)
    end
  end
  local x = axes.logarithmic("window", axes.TIME.suffixes, windows)
  local y = axes.linear("minimum mutator utilisation", { "%" }, 100)
  return charts.new(x, y), { class = "utilisation", title = "Utilisation", text = text }
end

---@param result gcsim.Result
---@return gcsim.Markup
function utilisation.of_run(result)
  local chart, caption = frame { result }
  add_curve(chart, result)
  return chart:figure(caption)
end

---@param group gcsim.Group
---@param symbols gcsim.Symbols
---@return gcsim.Markup
function utilisation.of_group(group, symbols)
  local chart, caption = frame(group.ran)
  local middles = tables.map(group.ran, function(result)
    local number, name = group.numbers[result], group.names[result]
    local middle = add_curve(chart, result, symbols.of[result], ("%d. %s"):format(number, name))
    return tables.merge(middle, { number = number, name = name })
  end)
  labels.add(chart, middles)
  symbols:explain(chart)
  return chart:figure(caption)
end

return utilisation
