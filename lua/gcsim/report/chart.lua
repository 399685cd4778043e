--- Charts in plain SVG. Text and symbols are placed in percent and lines are stretched, so a chart
--- fits any width, with no script, and its text keeps its size.
local page = require "gcsim.format.page"
local tables = require "gcsim.tables"

local charts = {}

local element = page.element

local HEIGHT = 240

--- Series differ in shape as well as in colour.
local SHAPES = {
  "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
  "M-4-4h8v8h-8z",
  "M0-5.5L5.3 4H-5.3z",
  "M0-5.7L5.7 0L0 5.7L-5.7 0z",
  "M0 5.5L5.3-4H-5.3z",
  "M-2-5.5h4v3.5h3.5v4H2v3.5h-4V2h-3.5v-4H-2z",
  "M5.5 0L-4 5.3V-5.3z",
  "M-5.5 0L4 5.3V-5.3z",
  "M0-2.6L2.7-5.3L5.3-2.7L2.6 0L5.3 2.7L2.7 5.3L0 2.6L-2.7 5.3L-5.3 2.7L-2.6 0L-5.3-2.7L-2.7-5.3z",
  "M-5-5H5L1.2 0L5 5H-5L-1.2 0z",
}
local DOT = "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0"
charts.MOST_SERIES = #SHAPES

---@param fraction number
---@return string
function charts.percent(fraction)
  return ("%.2f%%"):format(fraction * 100)
end

local percent = charts.percent

---@param series? integer
---@return string class
function charts.colour(series)
  return series and "s" .. series or "plain"
end

--- Without a series it is a plain dot, which stands for nothing but a value.
---@param series? integer
---@return gcsim.Markup
function charts.symbol(series)
  return element("path", { class = "symbol " .. charts.colour(series), d = SHAPES[series] or DOT })
end

--- A sample of an area, for a legend.
---@param class string
---@return gcsim.Markup
function charts.patch(class)
  return element("path", { class = class, d = "M-8-6H8V6H-8z" })
end

--- A sample of a line.
---@param class string
---@return gcsim.Markup
function charts.stroke(class)
  return element("path", { class = class, d = "M-11 0H11" })
end

---@class gcsim.Chart
---@field x gcsim.Axis
---@field y gcsim.Axis
---@field height integer In pixels.
---@field headroom integer Pixels to leave above it.
---@field paths gcsim.Markup[]
---@field marks gcsim.Markup[]
---@field tips gcsim.Markup[]
---@field keys gcsim.Markup[]
local Chart = {}
Chart.__index = Chart

---@param x gcsim.Axis
---@param y gcsim.Axis
---@param height? integer
---@return gcsim.Chart
function charts.new(x, y, height)
  local chart = { x = x, y = y, height = height or HEIGHT, headroom = 0 }
  return setmetatable(tables.merge(chart, { paths = {}, marks = {}, tips = {}, keys = {} }), Chart)
end

--- Fractions of the chart's width and height, from its top left. What is too high stops at the top.
---@param x number
---@param y number
---@return number across
---@return number down
function Chart:place(x, y)
  return self.x.at(x), math.max(1 - self.y.at(y), 0)
end

---@param class string
---@param ... number[][] Lines, each a list of points `{ x, y }`.
function Chart:draw(class, ...)
  local steps = {}
  for _, line in ipairs { ... } do
    for index, point in ipairs(line) do
      local across, down = self:place(point[1], point[2])
      steps[#steps + 1] = ("%s%.1f %.1f"):format(
        index == 1 and "M" or "L",
        across * 1e3,
        down * 1e3
      )
    end
  end
  table.insert(self.paths, element("path", { class = class, d = table.concat(steps) }))
end

--- Draws the area between two lines, both from left to right.
---@param class string
---@param upper number[][]
---@param lower number[][]
function Chart:fill(class, upper, lower)
  local outline = tables.merge(upper)
  for index = #lower, 1, -1 do
    table.insert(outline, lower[index])
  end
  self:draw(class, outline)
end

--- Puts SVG that is measured in pixels with its origin at a point.
---@param x number
---@param y number
---@param content gcsim.Content
function Chart:pin(x, y, content)
  local across, down = self:place(x, y)
  table.insert(self.marks, element("svg", { x = percent(across), y = percent(down), content }))
end

--- Gives a point lines of text to show on hover.
---@param x number
---@param y number
---@param lines string[]
function Chart:tip(x, y, lines)
  local across, down = self:place(x, y)
  local title = element("title", { table.concat(lines, "\n") })
  local spot = { class = "tip", cx = percent(across), cy = percent(down), r = 7, title }
  table.insert(self.tips, element("circle", spot))
end

--- Gives a tip to the whole of a bar, from the base up to `y`.
---@param x number
---@param y number
---@param lines string[]
function Chart:bar_tip(x, y, lines)
  local across, down = self:place(x, y)
  local at, top = percent(across), percent(math.min(down, 0.999))
  local title = element("title", { table.concat(lines, "\n") })
  local bar = { class = "tip", x1 = at, x2 = at, y1 = top, y2 = "100%", title }
  table.insert(self.tips, element("line", bar))
end

--- Adds an entry to the legend.
---@param sample gcsim.Content SVG around the origin.
---@param text string
function Chart:key(sample, text)
  local swatch = element("svg", { viewBox = "-12 -10 24 20", width = 24, height = 20, sample })
  table.insert(self.keys, element("li", { swatch, text }))
end

---@return gcsim.Content
function Chart:grid()
  local columns = tables.map(self.x.ticks, function(tick)
    local x = percent(self.x.at(tick.value))
    return {
      element("line", { x1 = x, x2 = x, y2 = "100%" }),
      element("text", { class = "x", x = x, y = "100%", dy = 18, tick.text }),
    }
  end)
  local rows = tables.map(self.y.ticks, function(tick)
    local y = percent(1 - self.y.at(tick.value))
    return {
      element("line", { y1 = y, y2 = y, x2 = "100%" }),
      element("text", { class = "y", x = -9, y = y, dy = 4, tick.text }),
    }
  end)
  local base = element("line", { class = "base", x2 = "100%", y1 = "100%", y2 = "100%" })
  return element("g", { class = "grid", columns, rows, base })
end

---@class gcsim.Caption
---@field title string
---@field text string
---@field class string Names the figure. "wide" in it takes the whole row.

---@param caption gcsim.Caption
---@param content gcsim.Content
---@return gcsim.Markup
function charts.figure(caption, content)
  local words = { element("h3", { caption.title }), element("p", { caption.text }) }
  return element("figure", { class = caption.class, element("figcaption", words), content })
end

--- Figures side by side, as far as the page is wide enough.
---@param figures gcsim.Content[]
---@return gcsim.Markup
function charts.row(figures)
  return element("div", { class = "charts", figures })
end

---@param caption gcsim.Caption
---@return gcsim.Markup
function Chart:figure(caption)
  local lines = { viewBox = "0 0 1000 1000", preserveAspectRatio = "none", self.paths }
  local plot = element("svg", {
    width = "100%",
    height = self.height,
    style = self.headroom > 0 and ("margin-top: %dpx"):format(self.headroom),
    role = "img",
    ["aria-label"] = ("%s against %s"):format(self.y.title, self.x.title),
    self:grid(),
    element("svg", lines),
    self.marks,
    self.tips,
  })
  return charts.figure(
    caption,
    element("div", {
      class = "chart",
      element("p", { class = "y-title", self.y.title }),
      element("div", { class = "plot", plot }),
      element("p", { class = "x-title", self.x.title }),
      #self.keys > 0 and element("ul", { class = "legend", self.keys }),
    })
  )
end

return charts
