--- The map of one run's address space, at its worst.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local page = require "gcsim.format.page"
local stacked = require "gcsim.report.stacked"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local space = {}

local element = page.element

local HEIGHT, ROW = 140, 15 -- in pixels: the chart, and a row of names above it
local WIDE = 0.25 -- of the chart: a region that has room for its name, also on a phone

local TITLES = {
  collection = "The address space after a collection, at its worst",
  allocation = "The address space at its worst",
  ["end"] = "The address space at the end, with nothing collected",
  ["out-of-memory"] = "The address space when memory ran out",
}

--- From the bottom of the chart up. Holes are what the others leave of a bin.
local PARTS = { "live", "garbage", "padding", "reserve", "holes" }

---@param map gcsim.SpaceMap
---@return integer[] starts The first address of each bin.
---@return integer[] widths The last bin may be short.
local function bins(map)
  local starts, widths = {}, {}
  for bin = 1, #map.live do
    starts[bin] = (bin - 1) * map.bin_bytes
    widths[bin] = math.max(math.min(map.bin_bytes, map.size - starts[bin]), 1)
  end
  return starts, widths
end

--- The bytes of a bin that lie in any region, and the names of those.
---@param map gcsim.SpaceMap
---@param start integer
---@param width integer
---@return integer bytes
---@return string[] names
local function regions_in(map, start, width)
  local bytes, names = map.regions and 0 or width, {}
  for _, region in ipairs(map.regions or {}) do
    local shared = math.min(region.to, start + width) - math.max(region.from, start)
    if shared > 0 then
      bytes, names[#names + 1] = bytes + shared, region.name
    end
  end
  return math.min(bytes, width), names
end

--- Each part that the space has any of, in percent of each bin.
---@param map gcsim.SpaceMap
---@param starts integer[]
---@param widths integer[]
---@return gcsim.Layer[]
local function layers_of(map, starts, widths)
  local holes = {}
  for bin, width in ipairs(widths) do
    holes[bin] = regions_in(map, starts[bin], width)
  end
  return tables.map(PARTS, function(name)
    local list, shares, total = name == "holes" and holes or map[name], {}, 0
    for bin, width in ipairs(widths) do
      local bytes = math.min(list[bin] or 0, holes[bin])
      shares[bin], total, holes[bin] = bytes / width * 100, total + bytes, holes[bin] - bytes
    end
    local key = name .. ", " .. units.bytes(total)
    return total > 0 and { name = name, class = name, key = key, values = shares } or nil
  end)
end

--- A line at the end of each region, with its name to the left. That of a narrow one reaches over
--- its neighbours, so it goes a row higher.
---@param chart gcsim.Chart
---@param map gcsim.SpaceMap
local function name_regions(chart, map)
  local rows = 0
  for _, region in ipairs(map.regions) do
    local row = region.to - region.from >= WIDE * map.size and 1 or rows + 1
    local name = { x = -4, y = 10 - row * ROW, ["text-anchor"] = "end", region.name }
    local line = element("line", { y1 = -row * ROW, y2 = HEIGHT })
    chart:pin(region.to, 100, element("g", { class = "label region", line, element("text", name) }))
    rows = math.max(rows, row)
  end
  chart.headroom = (rows + 1) * ROW
end

---@param result gcsim.Result
---@param map gcsim.SpaceMap
---@return string
local function caption(result, map)
  local since = result.start_ns and map.start_ns - result.start_ns or 0
  local last = map.regions and map.regions[#map.regions]
  local has_lines = map.regions and map.regions[1].line_size
  return table.concat {
    map.free_bytes and ("%s were free. "):format(units.bytes(map.free_bytes)) or "",
    ("The largest block that fitted then was %s. "):format(units.bytes(map.largest_hole)),
    since > 0 and ("That was %s into the run. "):format(units.time(since)) or "",
    "Padding is what blocks hold beyond their objects.",
    has_lines and " The headroom and the rest of each marked line do not count as free." or "",
    last and last.name == "large" and " Large objects lie above the heap, but count against it."
      or "",
  }
end

---@param result gcsim.Result One with a `space_map`.
---@return gcsim.Markup
function space.figure(result)
  local map = assert(result.space_map)
  local starts, widths = bins(map)
  local has_regions = map.regions and #map.regions > 1
  local x = axes.linear("address", axes.BYTES.suffixes, map.size)
  local share = axes.linear("share of each " .. units.bytes(map.bin_bytes), { "%" }, 100)
  local chart = charts.new(x, share, HEIGHT)
  stacked.draw(chart, {
    xs = starts,
    stop = map.size,
    layers = layers_of(map, starts, widths),
    where = function(bin)
      local last = starts[bin] + widths[bin] - 1
      local _, names = regions_in(map, starts[bin], widths[bin])
      local within = has_regions and names[1] and ", in " .. table.concat(names, " and ") or ""
      return ("addresses %s to %s%s"):format(units.count(starts[bin]), units.count(last), within)
    end,
    show = function(percent, bin)
      return units.bytes(math.floor(percent / 100 * widths[bin] + 0.5))
    end,
  })
  if has_regions then
    name_regions(chart, map)
  end
  return chart:figure {
    class = "space wide",
    title = TITLES[map.moment] or "The address space at its fullest",
    text = caption(result, map),
  }
end

return space
