--- A chart of areas stacked on one another, such as the parts of a heap over time.
local charts = require "gcsim.report.chart"
local tables = require "gcsim.tables"

local stacked = {}

---@class gcsim.Layer
---@field name string
---@field values number[] One for each x.
---@field class? string Its colour. The default is that of the nth series.
---@field key? string Its entry in the legend, if that says more than its name.

---@class gcsim.Stack
---@field xs number[] In rising order.
---@field layers gcsim.Layer[] From the bottom up; at most `charts.MOST_SERIES` without a class.
---@field where fun(index: integer): string The first line of the tip at `xs[index]`.
---@field show fun(value: number, index: integer): string A layer's value there.
---@field stop? number Makes steps: each value holds until the next x, and the last until this.

---@param stack gcsim.Stack
---@param heights number[]
---@return number[][]
local function edge(stack, heights)
  local points = {}
  for index, x in ipairs(stack.xs) do
    table.insert(points, { x, heights[index] })
    points[#points + 1] = stack.stop and { stack.xs[index + 1] or stack.stop, heights[index] }
  end
  return points
end

--- A tip lists the layers from the top down, as they lie.
---@param chart gcsim.Chart
---@param stack gcsim.Stack
---@param heights number[]
local function add_tips(chart, stack, heights)
  for index, x in ipairs(stack.xs) do
    local lines = { stack.where(index) }
    for _, layer in ipairs(stack.layers) do
      if layer.values[index] > 0 then
        table.insert(lines, 2, layer.name .. ": " .. stack.show(layer.values[index], index))
      end
    end
    local middle = stack.stop and (x + (stack.xs[index + 1] or stack.stop)) / 2 or x
    chart:bar_tip(middle, heights[index], lines)
  end
end

--- Draws the areas, with their tips and their legend.
---@param chart gcsim.Chart
---@param stack gcsim.Stack
function stacked.draw(chart, stack)
  local heights = tables.map(stack.xs, function()
    return 0
  end)
  for series, layer in ipairs(stack.layers) do
    local class, lower = layer.class or charts.colour(series), edge(stack, heights)
    for index, value in ipairs(layer.values) do
      heights[index] = heights[index] + value
    end
    chart:fill("layer " .. class, edge(stack, heights), lower)
    chart:key(charts.patch("layer " .. class), layer.key or layer.name)
  end
  add_tips(chart, stack, heights)
end

return stacked
