--- A badge with its number for each point of a chart, clear of all points and other badges, and
--- joined to its point by a line. If there is room for every name, the badges have those too. They
--- are laid out for three widths of chart, and report.css shows the layout that fits.
local charts = require "gcsim.report.chart"
local page = require "gcsim.format.page"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"

local labels = {}

local element, percent = page.element, charts.percent

labels.MOST = 60 -- more would not fit a phone

local LEAST_WIDTHS = { narrow = 250, roomy = 420, broad = 800 }
local LETTER, BADGE, POINT = 6.6, 10, 6 -- in pixels: a letter's width, and two radii
local NEAREST, FARTHEST_DETOUR, FARTHEST = 19, 70, 400 -- from the point to its badge

--- Offsets from a point, in ever wider rings. Each starts at its sides, where a name reads best.
---@return { x: number, y: number, distance: number }[]
local function rings()
  local all = {}
  for distance = NEAREST, FARTHEST, BADGE do
    local steps = 2 * math.ceil(distance / BADGE / 2)
    for step = 0, steps do
      local angle = step / steps * math.pi / 2
      local x, y = distance * math.cos(angle), distance * math.sin(angle)
      for _, sign in ipairs { { 1, -1 }, { -1, -1 }, { 1, 1 }, { -1, 1 } } do
        table.insert(all, { x = sign[1] * x, y = sign[2] * y, distance = distance })
      end
    end
  end
  return all
end

local offsets -- made at first use, so that no other command holds their 600 kB

---@class gcsim.Labelled
---@field x number
---@field y number
---@field number integer
---@field name string
---@field tip? string[] Set before it is drawn.
---@field best? boolean Fills its badge.

---@alias gcsim.Box { left: number, right: number, top: number, bottom: number }
---@alias gcsim.Spot { x: number, y: number, leftwards: boolean? } In pixels.

---@param x number
---@param y number
---@param radius number
---@return gcsim.Box
local function square(x, y, radius)
  return { left = x - radius, right = x + radius, top = y - radius, bottom = y + radius }
end

---@param box gcsim.Box
---@param taken gcsim.Box[]
---@return boolean
local function is_clear(box, taken)
  for _, other in ipairs(taken) do
    local beside = box.right <= other.left or box.left >= other.right
    if not beside and box.bottom > other.top and box.top < other.bottom then
      return false
    end
  end
  return true
end

--- What a layout has used up so far.
---@class gcsim.Room
---@field frame gcsim.Box
---@field taken gcsim.Box[] Points, badges and lines, which a badge must not cover.
---@field badges gcsim.Box[] A line that passed behind one would seem to end there.

--- The line from a point to its badge, as a row of specks.
---@param point gcsim.Spot
---@param offset table
---@return gcsim.Box[]
local function line_to(point, offset)
  local specks = {}
  for along = BADGE, offset.distance - BADGE, POINT do
    local share = along / offset.distance
    table.insert(specks, square(point.x + offset.x * share, point.y + offset.y * share, 0))
  end
  return specks
end

---@param specks gcsim.Box[]
---@param badges gcsim.Box[]
---@return boolean
local function passes(specks, badges)
  for _, speck in ipairs(specks) do
    if not is_clear(speck, badges) then
      return false
    end
  end
  return true
end

--- Takes the nearest free room for a badge, with its name on the side away from the point.
---@param room gcsim.Room
---@param point gcsim.Spot
---@param length number Of the name, or 0.
---@param tidy boolean Whether its line must be short, and clear of the other badges.
---@return gcsim.Spot?
local function take_room(room, point, length, tidy)
  local frame = room.frame
  offsets = offsets or rings()
  for _, offset in ipairs(offsets) do
    if tidy and offset.distance > FARTHEST_DETOUR then
      return nil
    end
    local spot = { x = point.x + offset.x, y = point.y + offset.y, leftwards = offset.x < 0 }
    local box = square(spot.x, spot.y, BADGE)
    box.left = box.left - (spot.leftwards and length or 0)
    box.right = box.right + (spot.leftwards and 0 or length)
    local across = box.left >= frame.left and box.right <= frame.right
    local inside = across and box.top >= frame.top and box.bottom <= frame.bottom
    local line = inside and is_clear(box, room.taken) and (tidy and line_to(point, offset) or {})
    if line and passes(line, room.badges) then
      table.insert(room.badges, box)
      table.insert(room.taken, box)
      tables.append(room.taken, line)
      return spot
    end
  end
end

---@param chart gcsim.Chart
---@param points gcsim.Labelled[]
---@param width number
---@param named boolean
---@return gcsim.Spot[] spots For the first points, as far as there was room.
local function lay_out(chart, points, width, named)
  local frame = { left = 0, right = width + BADGE, top = -BADGE, bottom = chart.height }
  local room, centres, spots = { frame = frame, taken = {}, badges = {} }, {}, {}
  for index, point in ipairs(points) do
    local across, down = chart:place(point.x, point.y)
    centres[index] = { x = across * width, y = down * chart.height }
    room.taken[index] = square(centres[index].x, centres[index].y, POINT)
  end
  for index, point in ipairs(points) do
    local length = named and LETTER * (text.width(text.line(point.name)) + 1) or 0
    -- In a crowd, a badge whose line passes behind others is better than none.
    spots[index] = take_room(room, centres[index], length, true)
      or not named and take_room(room, centres[index], length, false)
      or nil
    if not spots[index] then
      break
    end
  end
  return spots
end

---@param point gcsim.Labelled
---@param name gcsim.Content
---@return gcsim.Markup
local function badge(point, name)
  local title = element("title", { table.concat(point.tip, "\n") })
  return element("g", {
    class = point.best and "badge filled" or "badge",
    element("circle", { class = "tip", r = BADGE - 1.5, title }),
    element("text", { class = "digits", y = 3.5, point.number }),
    name,
  })
end

--- A point at a side of the chart has the fewest places for its badge, so it chooses first.
---@param chart gcsim.Chart
---@param points gcsim.Labelled[]
---@return gcsim.Labelled[]
local function outermost_first(chart, points)
  local sorted = tables.merge(points)
  table.sort(sorted, function(a, b)
    local first, second = math.abs(chart.x.at(a.x) - 0.5), math.abs(chart.x.at(b.x) - 0.5)
    return first > second or first == second and a.number < b.number
  end)
  return sorted
end

--- Badges are placed in percent, like their points, so a wider chart only moves them apart.
---@param chart gcsim.Chart
---@param points gcsim.Labelled[] At most `labels.MOST`.
function labels.add(chart, points)
  points = outermost_first(chart, points)
  for _, layout in ipairs { "narrow", "roomy", "broad" } do
    local width, lines, badges = LEAST_WIDTHS[layout], {}, {}
    local spots = lay_out(chart, points, width, true)
    local named = #spots == #points
    for index, spot in ipairs(named and spots or lay_out(chart, points, width, false)) do
      local point, x, y = points[index], percent(spot.x / width), percent(spot.y / chart.height)
      local across, down = chart:place(point.x, point.y)
      local beside = spot.leftwards and -BADGE - 2 or BADGE + 2
      local name = { x = beside, y = 4, ["text-anchor"] = spot.leftwards and "end", point.name }
      lines[index] = element("line", { x1 = percent(across), y1 = percent(down), x2 = x, y2 = y })
      badges[index] =
        element("svg", { x = x, y = y, badge(point, named and element("text", name)) })
    end
    table.insert(chart.marks, 1, element("g", { class = "label layout " .. layout, lines }))
    table.insert(chart.marks, element("g", { class = "label layout " .. layout, badges }))
  end
end

--- A badge among text, as in a table.
---@param number integer
---@return gcsim.Markup
function labels.number(number)
  return element("span", { class = "number", number })
end

--- A label over its point, for charts that have room there.
---@param name string
---@param leftwards boolean
---@return gcsim.Markup
function labels.above(name, leftwards)
  local place = { x = leftwards and 10 or 2, y = -10, ["text-anchor"] = leftwards and "end", name }
  return element("g", { class = "label", element("text", place) })
end

return labels
